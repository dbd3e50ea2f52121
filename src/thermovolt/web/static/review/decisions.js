// Accepting, dismissing and regrading.

import { message } from "../lib/language.js";
import { exclusively, versionsOf } from "./corrections.js";
import {
  indexOf,
  isSettled,
  open,
  pickFinding,
  refreshSurvey,
  relistAhead,
  selectedRows,
  showCurrent,
} from "./navigation.js";
import { saveNotes } from "./notes.js";
import { keyOf } from "./rows.js";
import { findingInHand, findingsInView, state } from "./state.js";
import { say } from "./toasts.js";

const undecidedIn = (images) =>
  state.survey.findings.filter(({ image, decision }) => images.includes(image) && !decision);

/** Those of the image on the stage, where each has its ring. */
export const undecidedInView = () => (isSettled() && indexOf(state.current) >= 0 ? undecidedIn([state.view.id]) : []);

/** As the survey lists them: those of a selection, or else the one in hand. A row that is filtered out has none. */
export function findingsToDecide() {
  if (!isSettled() || indexOf(state.current) < 0) return [];
  const rows = selectedRows();
  if (rows.length > 1 && state.list === "findings") return rows.map(({ item }) => item);
  if (rows.length > 1) return undecidedIn(rows.map(({ image }) => image));
  const { id, severity, review } = findingInHand() ?? {};
  if (!id || (state.current.finding ?? id) !== id) return [];
  return [{ image: state.view.id, finding: id, severity, ...review }];
}

/** Null where the finding stands as asked. Accepting one that was regraded or added leaves it so. */
function decisionOn(found, decision, severity) {
  const isUpheld = found.decision && found.decision !== "dismissed";
  if (
    decision === "accepted" ? isUpheld : found.decision === decision && (severity ?? found.severity) === found.severity
  ) {
    return null;
  }
  return [found.image, { finding: found.finding, decision, severity }];
}

/** Returns what goes on to the next finding that then awaits a decision, round to the top if need be. */
function wayOn(findings) {
  const at = indexOf(state.current);
  const decided = new Set(findings.map(({ image, finding }) => keyOf(image, finding)));
  const row = [...state.rows.slice(at + 1), ...state.rows.slice(0, at)].find(
    ({ key, finding, item }) => finding && !item.decision && !decided.has(key),
  );
  const sibling = findingsInView().find(({ id, review }) => !review && !decided.has(keyOf(state.view.id, id)));
  return async () => {
    await (row ? open(row) : showCurrent());
    if (!row && sibling) pickFinding(sibling.id);
  };
}

/** The lists take longer the larger the survey, so the next finding does not wait for them. */
function save(decisions, goOn) {
  const made = new Map(decisions.map(([image, decided]) => [keyOf(image, decided.finding), decided]));
  function asDecided(row) {
    const decided = made.get(keyOf(row.image, row.finding));
    return decided ? { ...row, decision: decided.decision, severity: decided.severity ?? row.severity } : row;
  }
  const versions = versionsOf(decisions.map(([image]) => image));
  return exclusively("decisions", { decisions, versions }, async (step) => {
    relistAhead(state.survey.findings.map(asDecided), step);
    await goOn();
    refreshSurvey();
  });
}

export async function decide(decision, severity = null, findings = findingsToDecide()) {
  const goOn = wayOn(findings);
  const decisions = findings.map((found) => decisionOn(found, decision, severity)).filter(Boolean);
  await Promise.all([saveNotes(), decisions.length ? save(decisions, goOn) : goOn()]);
  if (!decisions.length) say(message("Already decided, and left as it was"));
}

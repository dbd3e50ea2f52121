// Accepting, dismissing and regrading.

import { change } from "./corrections.js";
import { indexOf, isSettled, open, pickFinding, selectedRows, showCurrent } from "./navigation.js";
import { saveNotes } from "./notes.js";
import { findingInHand, findingsInView, state } from "./state.js";
import { say } from "./toasts.js";

/** As the survey lists them: those of a selection, or else the one in hand. A row that is filtered out has none. */
export function findingsToDecide() {
  if (!isSettled() || indexOf(state.current) < 0) return [];
  const rows = selectedRows();
  if (rows.length > 1 && state.list === "findings") return rows.map(({ item }) => item);
  if (rows.length > 1) {
    const images = new Set(rows.map(({ image }) => image));
    return state.survey.findings.filter(({ image, decision }) => images.has(image) && !decision);
  }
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

/** Returns what goes on to the next finding that awaits a decision, round to the top if need be. */
function wayOn() {
  const at = indexOf(state.current);
  const isRun = selectedRows().length > 1;
  const row = [...state.rows.slice(at + 1), ...state.rows.slice(0, at)].find(
    ({ key, finding, item }) => finding && !item.decision && !state.selected.has(key),
  );
  const sibling = !isRun && findingsInView().find(({ id, review }) => !review && id !== state.findingId);
  return async () => {
    await (row ? open(row) : showCurrent());
    if (!row && sibling) pickFinding(sibling.id);
  };
}

export async function decide(decision, severity = null) {
  const goOn = wayOn();
  const decisions = findingsToDecide()
    .map((found) => decisionOn(found, decision, severity))
    .filter(Boolean);
  const images = decisions.map(([image]) => image);
  const work = [saveNotes(), decisions.length ? change("decisions", { decisions }, images, goOn) : goOn()];
  await Promise.all(work);
  if (!decisions.length) say("Already decided, and left as it was");
}

// Moving through the survey, and keeping what is shown true to the server.

import { clamp } from "../lib/canvas.js";
import { message } from "../lib/language.js";
import { keptPlace } from "./place.js";
import { keyOf, rowsOf } from "./rows.js";
import { get } from "./server.js";
import { imageById, state, update } from "./state.js";
import { complain } from "./toasts.js";
import { displayOn } from "./viewer/display.js";
import { loadFrame } from "./viewer/frames.js";

const refreshes = { asked: 0, shown: 0 };
/** If nothing is touched from the first image of a run to its end, the page then goes to the worst finding. */
let isUntouched = false;
for (const type of ["keydown", "pointerdown"]) addEventListener(type, () => (isUntouched = false), true);
/** Counts requests for the stage, so that a slow answer never replaces a later one. */
let turn = 0;

export const indexOf = (row) => state.rows.findIndex(({ key }) => key === row?.key);

export const isSettled = () => state.view !== null && state.view.id === state.current?.image;

const relist = (changes) => update({ ...changes, rows: rowsOf({ ...state, ...changes }) });

export async function refreshSurvey() {
  const mine = ++refreshes.asked;
  const [survey, log] = await Promise.all([get("survey"), get("steps")]);
  if (mine < refreshes.shown) return;
  refreshes.shown = mine;
  if (survey.intake.error && survey.intake.error !== state.survey?.intake.error) complain(survey.intake.error);
  const hasEnded = state.survey?.intake.running && !survey.intake.running;
  const formerIndex = indexOf(state.current);
  relist({ survey, log });
  if (!state.current) await (returnTo(keptPlace()) ?? openFirst());
  else if (hasEnded && isUntouched) await openFirst();
  else if (!(imageById(state.current.image) || survey.intake.running)) {
    await (state.rows.length ? open(state.rows[clamp(formerIndex, 0, state.rows.length - 1)]) : openFirst());
  }
}

/** List what a saved step is known to have changed, ahead of the server's lists. Any on their way are older. */
export function relistAhead(findings, step) {
  refreshes.shown = ++refreshes.asked;
  relist({ survey: { ...state.survey, findings }, log: [step, ...state.log.filter(({ id }) => id !== step.id)] });
}

/** After a change to the whole survey, which may have no image yet. */
export async function refreshAll() {
  await refreshSurvey();
  if (state.current) await showCurrent();
}

function returnTo(place) {
  if (!place || !imageById(place.image)) return null;
  const { image, finding, ...listing } = place;
  relist(listing);
  return visit(image, finding);
}

async function openFirst() {
  relist({ list: state.survey.findings.length ? "findings" : "images", filter: "all" });
  isUntouched = true;
  await open(state.rows.find(({ item }) => !item.decision) ?? state.rows[0]);
}

/** Change the list, its filter or its search, staying on the same image if it is still listed. */
export async function setList(changes) {
  relist({ ...changes, selected: new Set() });
  // What is sought may lie in the other list.
  const other = { list: state.list === "findings" ? "images" : "findings", filter: "all" };
  if (changes.search && !state.rows.length && rowsOf({ ...state, ...other }).length) relist(other);
  const { rows } = state;
  const { image } = state.current ?? {};
  const sameFinding = rows.find(({ key }) => key === keyOf(image, state.findingId));
  await open(sameFinding ?? rows.find((row) => row.image === image) ?? rows[0]);
}

export async function open(row, selected = new Set([row?.key])) {
  if (!row) return;
  update({ current: row, selected });
  await showCurrent();
}

/** Go to an image, or one of its findings, whatever the list shows now. */
export async function visit(image, finding) {
  const find = () =>
    state.rows.find((row) => row.image === image && (!row.finding || !finding || row.finding === finding));
  if (!imageById(image)) throw new Error(message("That image is no longer in the survey."));
  if (!find()) relist({ list: "images", filter: "all", search: "" });
  await open(find());
  if (finding && state.view.findings[finding]) update({ findingId: finding });
}

export async function showCurrent() {
  const mine = ++turn;
  const { image, finding } = state.current;
  const fetched = await get(`images/${image}`);
  // What has not changed is not redrawn, so an open list or a drag is left alone.
  const view = JSON.stringify(fetched) === JSON.stringify(state.view) ? state.view : fetched;
  const frame = mine === turn && (await loadFrame(view));
  if (mine !== turn) return;
  const isSameImage = state.view?.id === image;
  const findingId = [finding, isSameImage && state.findingId, view.inspection.findings[0]?.id].find(
    (id) => view.findings[id],
  );
  const tab = finding && state.tab === "equipment" ? "finding" : state.tab;
  const afresh = { equipmentId: null, markIndex: null, tab };
  update({ view, frame, ...displayOn(view, frame), findingId: findingId ?? null, ...(isSameImage ? {} : afresh) });
  if (finding && findingId && finding !== findingId) pickFinding(findingId);
}

/** The rows from the far end of the selection to `row`. */
export function runTo(row) {
  const chosen = state.rows.flatMap(({ key }, index) => (state.selected.has(key) ? [index] : []));
  const anchor = (chosen[0] === indexOf(state.current) ? chosen.at(-1) : chosen[0]) ?? indexOf(row);
  const [first, last] = [anchor, indexOf(row)].sort((a, b) => a - b);
  return new Set(state.rows.slice(first, last + 1).map(({ key }) => key));
}

export async function step(by, { extend = false } = {}) {
  const row = state.rows[clamp(indexOf(state.current) + by, 0, state.rows.length - 1)];
  if (row) await open(row, extend ? runTo(row) : undefined);
}

export const selectAll = () => update({ selected: new Set(state.rows.map(({ key }) => key)) });

export const selectedRows = () => state.rows.filter(({ key }) => state.selected.has(key));

/** The images of the selected rows, or else the one in view. */
export function selectedImages() {
  const images = selectedRows().map(({ image }) => image);
  return images.length > 1 ? [...new Set(images)] : [state.view.id];
}

/** Make another of the image's findings the one in hand. */
export function pickFinding(finding) {
  const row = state.rows.find(({ key }) => key === keyOf(state.view.id, finding));
  const current = row ?? { ...state.current, finding: state.current.finding && finding };
  update({ findingId: finding, tab: "finding", current, ...(row ? { selected: new Set([row.key]) } : {}) });
}

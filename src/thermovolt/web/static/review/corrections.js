// Sending corrections. Each is saved before the page shows it.

import { message } from "../lib/language.js";
import { refreshSurvey, showCurrent, visit } from "./navigation.js";
import { post } from "./server.js";
import { imageById, state, update } from "./state.js";
import { say } from "./toasts.js";
import { imageCount, listed } from "./wording.js";

let [lastInLine, waiting] = [Promise.resolve(0), 0];
/** What this page's own changes made of each version of an image, so that they never count as someone else's. */
const successors = new Map();

/** The version of each image, as the page shows it now. */
export const versionsOf = (images) =>
  Object.fromEntries(images.map((id) => [id, (id === state.view?.id ? state.view : imageById(id)).version]));

const latest = (image, version) =>
  successors.has(`${image} ${version}`) ? latest(image, successors.get(`${image} ${version}`)) : version;

export const isSending = () => waiting > 0;

/** Changes reach the server in the order of their making. It refuses one whose `versions` are out of date. */
export function send(path, { versions = {}, ...order }) {
  waiting++;
  const sending = lastInLine.then(async () => {
    const seen = Object.entries(versions).map(([image, version]) => [image, latest(image, version)]);
    const done = await post(path, seen.length ? { ...order, versions: Object.fromEntries(seen) } : order);
    for (const [image, version] of seen) {
      if (done.versions[image] > version) successors.set(`${image} ${version}`, done.versions[image]);
    }
    return done;
  });
  lastInLine = Promise.allSettled([sending]).then(() => waiting--);
  return sending;
}

/** Run one change at a time, so that a second key press cannot land on a finding that was never seen. */
export async function exclusively(path, order, show, tell = (summary) => summary) {
  if (state.busy) throw new Error(message("The last change is still being saved."));
  update({ busy: true });
  try {
    const { step, remarks } = await send(path, order);
    await show(step);
    const summary = listed(step.words, step.images.length > 1 && imageCount(step.images.length));
    say([tell(summary), ...remarks].join("\n"));
  } finally {
    update({ busy: false });
  }
}

const onceRelisted = (show) => (step) => refreshSurvey().then(() => show(step));

/** Post an order about some images, and then show what it did. */
export const change = (path, order, images, showNext = () => showCurrent()) =>
  exclusively(path, { versions: versionsOf(images), ...order }, onceRelisted(showNext));

export const correct = (correction, images = [state.view.id]) => change("steps", { correction, images }, images);

/** Go to what a step of the log changed, unless that is in view. */
export function visitStep({ images, findings }) {
  const isInView = findings.length
    ? findings.some(([image, finding]) => image === state.view?.id && finding === state.findingId)
    : images.includes(state.view?.id);
  return isInView ? showCurrent() : visit(images[0], findings[0]?.[1]);
}

/** `verb` is "undo" or "redo". */
export const reverse = (verb, step = null) =>
  exclusively(verb, { step }, onceRelisted(visitStep), (summary) =>
    verb === "undo" ? message("Undone: {summary}", { summary }) : message("Redone: {summary}", { summary }),
  );

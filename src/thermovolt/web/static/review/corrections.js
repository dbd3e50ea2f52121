// Sending corrections. Each is saved before the page shows it.

import { nextUnreviewed, open, pickFinding, refreshSurvey, showCurrent, visit } from "./navigation.js";
import { post } from "./server.js";
import { findingsInView, state, update } from "./state.js";
import { say } from "./toasts.js";
import { forgetFrames } from "./viewer/frames.js";
import { counted, listed } from "./wording.js";

/** Run one change at a time, so that a second key press cannot land on a finding that was never seen. */
async function exclusively(change) {
  if (state.busy) throw new Error("The last change is still being saved.");
  update({ busy: true });
  try {
    return await change();
  } finally {
    update({ busy: false });
  }
}

const summary = ({ words, images }) => listed(words, images.length > 1 && counted(images.length, "image"));

export function correct(correction, images = [state.view.id], showNext = showCurrent) {
  return exclusively(async () => {
    const made = await post("steps", { correction, images });
    if (correction.type === "set_scene") forgetFrames();
    await refreshSurvey();
    await showNext();
    const left = images.length - made.images.length;
    say(listed(summary(made), left && `${counted(left, "file")} cannot be recomputed and stayed the same`));
  });
}

/** Decide on the finding in hand; then, unless told to `stay`, go on to the next that awaits a decision. */
export async function decide(decision, { severity = null, note, stay = false }) {
  const next = stay ? undefined : nextUnreviewed();
  const correction = { type: "decide", finding: state.findingId, decision, severity, note };
  const sibling = !stay && findingsInView().find(({ id, review }) => !review && id !== state.findingId);
  await correct(correction, [state.view.id], () => (next ? open(next) : showCurrent()));
  if (!next && sibling) pickFinding(sibling.id);
}

/** `verb` is "undo" or "redo". The page goes to what was changed. */
export function reverse(verb, step = null) {
  return exclusively(async () => {
    const made = await post(verb, { step });
    forgetFrames();
    await refreshSurvey();
    const isElsewhere = !made.images.includes(state.view?.id) || (made.finding && made.finding !== state.findingId);
    await (isElsewhere ? visit(made.images[0], made.finding) : showCurrent());
    say(`${verb === "undo" ? "Undone" : "Redone"}: ${summary(made)}`);
  });
}

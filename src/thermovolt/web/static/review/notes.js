// The note on the finding in hand, which is saved as soon as it is left.

import { controlById } from "../lib/dom.js";
import { message } from "../lib/language.js";
import { send, versionsOf } from "./corrections.js";
import { refreshAll } from "./navigation.js";
import { keyOf } from "./rows.js";
import { beforeLeaving } from "./server.js";
import { findingInHand, state, watch } from "./state.js";
import { say } from "./toasts.js";

/** What was typed and is not yet saved, by row key: {image, finding, note, versions, isSent}. */
const drafts = new Map();
const keyInHand = () => keyOf(state.view.id, state.findingId);

function savedNote() {
  const { review, undecided_note } = findingInHand() ?? {};
  return review?.note ?? undecided_note ?? "";
}

function showNote() {
  const [box, draft] = [controlById("note"), drafts.get(keyInHand())];
  const note = draft?.note ?? savedNote();
  if (box.value.trim() !== note) box.value = note;
  box.setAttribute("aria-invalid", String(Boolean(draft?.isRefused)));
}

function noteTyping() {
  const [key, note] = [keyInHand(), controlById("note").value.trim()];
  const { versions = versionsOf([state.view.id]), isSent = false } = drafts.get(key) ?? {};
  if (note === savedNote() && !isSent) drafts.delete(key);
  else drafts.set(key, { image: state.view.id, finding: state.findingId, note, versions });
}

async function save([key, draft]) {
  const { image, finding, note, versions } = draft;
  draft.isSent = true;
  try {
    await send("steps", { correction: { type: "write_note", finding, note }, images: [image], versions });
    if (!state.busy) say(note ? message("Saved the note") : message("Removed the note"));
    await refreshAll();
    if (drafts.get(key) === draft) drafts.delete(key);
  } catch (error) {
    // It stays in its box, and is sent again when the reviewer has been back to it.
    Object.assign(draft, { isRefused: true, versions: undefined });
    const advice = message("Your note is still in its box: click it and press Enter to save it.");
    throw new Error(`${error.message}\n${advice}`);
  } finally {
    showNote();
  }
}

export const saveNotes = () => Promise.all([...drafts].filter(([, { isSent }]) => !isSent).map(save));

export function mountNote() {
  const box = controlById("note");
  // Saving redraws the page, which would swallow the click that left the box.
  let isPressed = false;
  addEventListener("pointerdown", () => (isPressed = true), true);
  addEventListener("pointerup", () => {
    isPressed = false;
    if (document.activeElement !== box) setTimeout(saveNotes);
  });
  box.addEventListener("input", noteTyping);
  box.addEventListener("focus", () => drafts.get(keyInHand())?.isRefused && noteTyping());
  box.addEventListener("blur", () => isPressed || saveNotes());
  beforeLeaving(saveNotes);
  addEventListener("beforeunload", (event) => {
    if ([...drafts.values()].some(({ isRefused }) => isRefused)) event.preventDefault();
  });
  watch(["view", "findingId"], showNote);
}

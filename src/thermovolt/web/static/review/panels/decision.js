// The note that goes with a decision.

import { controlById } from "../../lib/dom.js";
import { decide } from "../corrections.js";
import { keyOf } from "../rows.js";
import { findingInHand, state, watch } from "../state.js";

/** Notes typed on findings that have no decision yet, by row key. */
const drafts = new Map();
const draftKey = () => keyOf(state.view.id, state.findingId);

export async function decideWithNote(decision, severity, stay = false) {
  const key = draftKey();
  await decide(decision, { severity, note: controlById("note").value.trim(), stay });
  drafts.delete(key);
}

/** Enter saves a changed note on a finding that is already decided. */
function saveNote({ key, shiftKey, isComposing, target }) {
  const { review, severity } = findingInHand();
  if (key !== "Enter" || shiftKey || isComposing || !review || review.note === target.value.trim()) return;
  const decision = review.decision === "added" ? "accepted" : review.decision;
  decideWithNote(decision, decision === "regraded" ? severity : null, true);
}

export function mountNote() {
  const note = controlById("note");
  note.addEventListener("input", () => drafts.set(draftKey(), note.value));
  note.addEventListener("keydown", saveNote);
  watch(["view", "findingId"], () => (note.value = drafts.get(draftKey()) ?? findingInHand()?.review?.note ?? ""));
}

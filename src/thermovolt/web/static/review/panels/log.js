// The latest corrections, each of which can be undone by itself.

import { button, el } from "../../lib/dom.js";
import { reverse } from "../corrections.js";
import { state } from "../state.js";
import { counted, listed } from "../wording.js";

export function logPanel() {
  const files = new Map(state.survey.images.map(({ id, file }) => [id, file]));
  const entry = ({ id, made, words, images, undone }) => {
    const when = new Date(made).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
    const where = images.length > 1 ? counted(images.length, "image") : files.get(images[0]);
    const action = button(undone ? "Redo" : "Undo", () => reverse(undone ? "redo" : "undo", id), { class: "quiet" });
    return el(
      undone ? "div.card.undone" : "div.card",
      {},
      el("div", {}, el("span", {}, words, el("small", {}, listed(where, when))), action),
    );
  };
  return state.log.length ? el("div", {}, state.log.map(entry)) : el("p.muted", {}, "Nothing has been corrected yet.");
}

// The latest corrections, each of which can be undone by itself.

import { button, el } from "../../lib/dom.js";
import { reverse, visitStep } from "../corrections.js";
import { keyOf } from "../rows.js";
import { state } from "../state.js";
import { counted, listed } from "../wording.js";

const MOST_NAMED = 3;

export function logPanel() {
  const files = new Map(state.survey.images.map(({ id, file }) => [id, file]));
  const rows = new Map(state.survey.findings.map((row) => [keyOf(row.image, row.finding), row]));
  function findingName([image, finding]) {
    const { number, headline = "A finding that is no longer listed" } = rows.get(keyOf(image, finding)) ?? {};
    return listed(number ? `No. ${number} ${headline}` : headline, files.get(image));
  }
  function subjects({ images, findings }) {
    const names = findings.length
      ? findings.map(findingName)
      : images.map((image) => files.get(image) ?? "A removed image");
    const more = names.length - MOST_NAMED;
    return [...names.slice(0, MOST_NAMED), more > 0 && `and ${counted(more, "other")}`].filter(Boolean);
  }
  function entry(step) {
    const { id, made, words, undone } = step;
    const when = new Date(made).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
    const lines = [...subjects(step), when].map((line) => el("small", {}, line));
    const action = button(undone ? "Redo" : "Undo", () => reverse(undone ? "redo" : "undo", id), { class: "quiet" });
    const link = el("span.step", { title: "Go to it", onclick: () => visitStep(step) }, words, lines);
    return el(undone ? "div.card.undone" : "div.card", {}, el("div", {}, link, action));
  }
  return state.log.length ? el("div", {}, state.log.map(entry)) : el("p.muted", {}, "Nothing has been corrected yet.");
}

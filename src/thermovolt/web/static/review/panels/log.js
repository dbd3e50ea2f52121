// The latest corrections, each of which can be undone by itself.

import { button, el } from "../../lib/dom.js";
import { message, moment, plural } from "../../lib/language.js";
import { reverse, visitStep } from "../corrections.js";
import { keyOf } from "../rows.js";
import { state } from "../state.js";
import { listed } from "../wording.js";

const MOST_NAMED = 3;

export function logPanel() {
  const files = new Map(state.survey.images.map(({ id, file }) => [id, file]));
  const rows = new Map(state.survey.findings.map((row) => [keyOf(row.image, row.finding), row]));
  function findingName([image, finding]) {
    const { number, headline = message("A finding that is no longer listed") } = rows.get(keyOf(image, finding)) ?? {};
    return listed(number ? message("No. {number} {headline}", { number, headline }) : headline, files.get(image));
  }
  function subjects({ images, findings }) {
    const names = findings.length
      ? findings.map(findingName)
      : images.map((image) => files.get(image) ?? message("A removed image"));
    const more = names.length - MOST_NAMED;
    return [
      ...names.slice(0, MOST_NAMED),
      more > 0 && plural("and {count:,} other", "and {count:,} others", more),
    ].filter(Boolean);
  }
  function entry(step) {
    const { id, made, words, undone } = step;
    const lines = [...subjects(step), moment(made)].map((line) => el("small", {}, line));
    const action = button(undone ? message("Redo") : message("Undo"), () => reverse(undone ? "redo" : "undo", id), {
      class: "quiet",
    });
    const link = el("span.step", { title: message("Go to it"), onclick: () => visitStep(step) }, words, lines);
    return el(undone ? "div.card.undone" : "div.card", {}, el("div", {}, link, action));
  }
  return state.log.length
    ? el("div", {}, state.log.map(entry))
    : el("p.muted", {}, message("Nothing has been corrected yet."));
}

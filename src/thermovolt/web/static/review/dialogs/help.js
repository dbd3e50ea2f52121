// The list of keys.

import { el } from "../../lib/dom.js";
import { message } from "../../lib/language.js";
import { section } from "../panels/blocks.js";
import { keyName } from "../wording.js";
import { showDialog } from "./dialog.js";

const TITLES = {
  move: message("Move about"),
  decide: message("Decide"),
  correct: message("Make corrections"),
  drawing: message("While drawing"),
  grid: message("In the grid"),
  look: message("Look"),
  scale: message("Level and span"),
  survey: message("Survey"),
};

export function showHelp(groups) {
  const line = ({ title, keys }) =>
    el(
      "p",
      {},
      el("span", {}, title),
      keys.slice(0, 2).map((key) => el("kbd", {}, keyName(key))),
    );
  const sections = Object.entries(groups).map(([name, commands]) =>
    section(TITLES[name], Object.values(commands).map(line)),
  );
  return showDialog({ title: message("Keys"), content: el("div.keys", {}, sections), isWide: true });
}

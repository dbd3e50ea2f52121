// The list of keys.

import { el } from "../../lib/dom.js";
import { section } from "../panels/blocks.js";
import { keyName } from "../wording.js";
import { showDialog } from "./dialog.js";

export function showHelp(groups) {
  const line = ({ title, keys }) =>
    el(
      "p",
      {},
      el("span", {}, title),
      keys.slice(0, 2).map((key) => el("kbd", {}, keyName(key))),
    );
  const sections = Object.entries(groups).map(([name, commands]) => section(name, Object.values(commands).map(line)));
  return showDialog({ title: "Keys", content: el("div.keys", {}, sections), isWide: true });
}

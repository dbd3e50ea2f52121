// The report's blocks, which the server sends with their text already final.

import { badge, el } from "../../lib/dom.js";

const cell = ({ text, detail, tone }) => [tone ? badge(text, tone) : text, detail && el("small", {}, detail)];

export const section = (title, ...content) => el("section.stack", {}, el("h3", {}, title), content);

/** `columns` are {title, numeric}, and `rows` are elements from `tableRow`. */
export const table = (columns, rows) =>
  el(
    "table",
    {},
    el(
      "tr",
      {},
      columns.map(({ title, numeric }) => el(numeric ? "th.numeric" : "th", {}, title)),
    ),
    rows,
  );

export const tableRow = (columns, cells, attributes = {}) =>
  el(
    "tr",
    attributes,
    cells.map((content, index) => el(columns[index].numeric ? "td.numeric" : "td", {}, content)),
  );

const factList = (facts) =>
  el(
    "dl.facts",
    {},
    facts.map(({ name, value }) => [el("dt", {}, name), el("dd", {}, value)]),
  );

/** A wide table's row, folded to fit the side panel: its first cell and badges, then its words, then its figures. */
function card(columns, row) {
  const [first, ...others] = row.map((content, index) => ({ ...columns[index], ...content }));
  const words = others.filter(({ tone, numeric }) => !tone && !numeric);
  const figures = others.filter(({ numeric }) => numeric);
  return el(
    "div.card",
    {},
    el("div", {}, el("span", {}, cell(first)), others.filter(({ tone }) => tone).map(cell)),
    factList(words.map((content) => ({ name: content.title, value: cell(content) }))),
    el(
      "div.figures",
      {},
      figures.map(({ title, text }) => el("p", {}, el("small", {}, title), text)),
    ),
  );
}

/** "T1 − T2" stays on one line. */
const unbroken = (name) => name.replaceAll(" − ", "\u00a0−\u00a0");

const BLOCKS = {
  Tiles: ({ tiles }) =>
    el(
      "div.tiles",
      {},
      tiles.map(({ name, value, tone }) =>
        el("div", {}, el("small", {}, unbroken(name)), el("b", { "data-tone": tone }, value)),
      ),
    ),
  Callout: ({ title, lines, tone }) =>
    el(
      "section.stack.callout",
      { "data-tone": tone },
      el("h3", {}, title),
      lines.map((line) => el("p", {}, line)),
    ),
  FactList: ({ title, facts }) => section(title, factList(facts)),
  Table: ({ title, note, columns, rows }, isNarrow) =>
    section(
      title,
      note && el("small", {}, note),
      isNarrow
        ? rows.map((row) => card(columns, row))
        : table(
            columns,
            rows.map((row) => tableRow(columns, row.map(cell))),
          ),
    ),
};

export const drawBlocks = (blocks, { isNarrow = true } = {}) =>
  blocks.map((block) => BLOCKS[block.type](block, isNarrow));

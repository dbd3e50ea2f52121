// The report's blocks, which the server sends with their text already final.

import { badge, el } from "../../lib/dom.js";

const cell = ({ text, detail, tone }) => [tone ? badge(text, tone) : text, detail && el("small", {}, detail)];

export const section = (title, ...content) => el("section.stack", {}, el("h3", {}, title), content);

/** `columns` are {title, numeric}, and `rows` are elements from `tableRow`. */
export const table = (columns, rows) =>
  el("table", {}, el("tr", {}, columns.map(({ title, numeric }) => el(numeric ? "th.numeric" : "th", {}, title))), rows);

export const tableRow = (columns, cells, attributes = {}) =>
  el("tr", attributes, cells.map((content, index) => el(columns[index].numeric ? "td.numeric" : "td", {}, content)));

/** A wide table's row, stacked to fit the side panel: its first cell and its badge, then the rest. */
function card(columns, [first, ...others]) {
  const line = (content, index) => !content.tone && el("p", {}, columns[index + 1].numeric || index === 0 ? el("span.muted", {}, `${columns[index + 1].title} `) : null, cell(content));
  return el("div.card", {}, el("div", {}, el("span", {}, cell(first)), others.filter(({ tone }) => tone).map(cell)), others.map(line));
}

const BLOCKS = {
  Tiles: ({ tiles }) =>
    el("div.tiles", {}, tiles.map(({ name, value, tone }) => el("div", {}, el("small", {}, name), el("b", { "data-tone": tone }, value)))),
  Callout: ({ title, lines, tone }) =>
    el("section.stack.callout", { "data-tone": tone }, el("h3", {}, title), lines.map((line) => el("p", {}, line))),
  FactList: ({ title, facts }) =>
    section(title, el("dl.facts", {}, facts.map(({ name, value }) => [el("dt", {}, name), el("dd", {}, value)]))),
  Table: ({ title, columns, rows }, isNarrow) =>
    section(title, isNarrow ? rows.map((row) => card(columns, row)) : table(columns, rows.map((row) => tableRow(columns, row.map(cell))))),
};

export const drawBlocks = (blocks, { isNarrow = true } = {}) => blocks.map((block) => BLOCKS[block.type](block, isNarrow));

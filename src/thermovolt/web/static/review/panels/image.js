// The image as a whole: its verdict, marks, conditions and history.

import { badge, el } from "../../lib/dom.js";
import { commandButton } from "../commands.js";
import { state, update } from "../state.js";
import { degreeSymbol, degrees, listed, standing } from "../wording.js";
import { drawBlocks, section, table, tableRow } from "./blocks.js";

/** A table of things that can be picked, each {name, isPicked, pick} with its highest, mean and lowest temperature. */
export function readingsTable(title, things) {
  const columns = [
    { title: `${title}, ${state.view.qualifier}${degreeSymbol()}` },
    ...["Max", "Mean", "Min"].map((name) => ({ title: name, numeric: true })),
  ];
  const row = ({ name, isPicked, pick, max_c, mean_c, min_c }) =>
    tableRow(columns, [name, ...[max_c, mean_c, min_c].map(degrees)], {
      class: "pick",
      tabindex: 0,
      "aria-selected": isPicked,
      onclick: pick,
      onkeydown: ({ key }) => key === "Enter" && pick(),
    });
  return table(columns, things.map(row));
}

function marks() {
  const things = state.view.inspection.marks.map((mark, markIndex) => ({
    ...mark,
    name: listed(`M${markIndex + 1} ${mark.shape}`, mark.label, mark.origin === "camera" && "camera’s"),
    isPicked: markIndex === state.markIndex,
    pick: () => update({ markIndex, equipmentId: null }),
  }));
  const removal = state.markIndex !== null && el("div", {}, commandButton("remove"));
  return things.length > 0 && section("Marks", readingsTable("Mark", things), removal);
}

export function imagePanel() {
  const { name, place, blocks, inspection } = state.view;
  const { text, tone } = standing({ ...inspection, severity: inspection.findings[0]?.severity });
  return [
    el(
      "header.stack",
      {},
      el("h2", {}, place || name),
      place && el("p.muted", {}, name),
      el("div", {}, badge(text, tone)),
    ),
    el(
      "div.group.wrap",
      {},
      ["assign", "emissivity"].map((command) => commandButton(command, { showKey: true })),
    ),
    marks(),
    drawBlocks(blocks),
  ];
}

// The image as a whole: its verdict, marks, conditions and history.

import { badge, button, el } from "../../lib/dom.js";
import { message } from "../../lib/language.js";
import { commandButton } from "../commands.js";
import { correct } from "../corrections.js";
import { askReading, removeFile, replaceFile } from "../dialogs/files.js";
import { state, update } from "../state.js";
import { forgetDisplay } from "../viewer/display.js";
import { degreeSymbol, degrees, listed, standing, withUnit, word } from "../wording.js";
import { drawBlocks, section, table, tableRow } from "./blocks.js";

/** A table of things that can be picked, each {name, isPicked, pick} with its highest, mean and lowest temperature. */
export function readingsTable(title, things) {
  const columns = [
    { title: withUnit(title, `${state.view.qualifier}${degreeSymbol()}`) },
    ...[message("Max"), message("Mean"), message("Min")].map((name) => ({ title: name, numeric: true })),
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
    name: listed(
      `M${markIndex + 1} ${word(mark.shape)}`,
      state.view.mark_labels[markIndex],
      mark.origin === "camera" && message("from the camera"),
    ),
    isPicked: markIndex === state.markIndex,
    pick: () => update({ markIndex, equipmentId: null }),
  }));
  const removal = state.markIndex !== null && el("div", {}, commandButton("remove"));
  return things.length > 0 && section(message("Marks"), readingsTable(message("Mark"), things), removal);
}

function regions() {
  const line = ({ outline, words }, index) =>
    el(
      "div.line",
      {},
      el("span", {}, `R${index + 1} ${words}`),
      button(message("Remove"), () => correct({ type: "remove_region", region: outline })),
    );
  return state.view.regions.length > 0 && section(message("Regions"), state.view.regions.map(line));
}

const keptView = () =>
  state.view.display &&
  el(
    "div.line",
    {},
    el("span.muted", {}, message("Reports use the view that you kept.")),
    button(message("Forget it"), forgetDisplay),
  );

function fileButtons() {
  const file = { id: state.view.file_id, name: state.view.inspection.file };
  return el(
    "div.group.wrap",
    {},
    state.view.inspection.source !== "radiometric" && button(message("Scale or unit"), () => askReading(file)),
    button(message("Replace file"), () => replaceFile(file)),
    button(message("Remove file"), () => removeFile(file)),
  );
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
    fileButtons(),
    marks(),
    regions(),
    keptView(),
    drawBlocks(blocks),
  ];
}

// The list on the left.

import { byId, controlById, el, fill, fillTabs, options } from "../lib/dom.js";
import { VirtualList } from "../lib/virtual-list.js";
import { commandButton } from "./commands.js";
import { indexOf, open, runTo, selectedImages, setList } from "./navigation.js";
import { FILTERS } from "./rows.js";
import { pictureAddress } from "./server.js";
import { state, update, watch } from "./state.js";
import { count, counted, label, labelled, standing } from "./wording.js";

const ROW_HEIGHT_PX = 63;

function describe({ key, image, finding, item, name, place }) {
  return {
    key,
    picture: item.error ? null : pictureAddress(image, "thumbnail"),
    title: finding ? item.headline : name,
    subtitle: finding ? place || name : item.error || place || "No asset",
    standing: standing(item),
    difference: item.difference,
    change: item.change,
    decision: item.decision,
    isSelected: state.selected.has(key),
    isCurrent: state.current?.key === key,
  };
}

function choose(key, { shiftKey, ctrlKey, metaKey }) {
  const row = state.rows.find((each) => each.key === key);
  if (!ctrlKey && !metaKey) return open(row, shiftKey ? runTo(row) : undefined);
  const selected = new Set(state.selected);
  if (!selected.delete(key)) selected.add(key);
  return update({ selected });
}

function drawRow(row) {
  const isDismissed = row.decision === "dismissed";
  const attributes = { role: "option", "aria-selected": row.isSelected, "aria-current": row.isCurrent };
  return el(
    isDismissed ? "div.row.dismissed" : "div.row",
    { ...attributes, "data-tone": row.standing.tone, onclick: (event) => choose(row.key, event) },
    row.picture ? el("img", { src: row.picture, alt: "", draggable: "false" }) : el("div.blank"),
    row.decision && el("span.decided", { title: label(row.decision) }, isDismissed ? "✕" : "✓"),
    el(
      "div.lines",
      {},
      el("span.title.clip", { title: row.title }, row.title),
      el("small.clip", { title: row.subtitle }, row.subtitle),
      el("span.figures", {}, el("b", {}, row.standing.text), row.difference, row.change && el("small", {}, row.change)),
    ),
  );
}

function drawControls() {
  const tab = (name) => [name, [label(name), el("small", {}, count(state.survey[name].length))]];
  fillTabs(byId("queue-tabs"), Object.keys(FILTERS).map(tab), state.list, (list) => setList({ list, filter: "all" }));
}

function drawFilters() {
  fill(byId("filter"), options(labelled(Object.keys(FILTERS[state.list])), state.filter));
  controlById("search").value = state.search;
}

function drawSelection() {
  const images = state.selected.size > 1 ? selectedImages().length : 0;
  byId("selection").hidden = images < 2;
  fill(byId("selected-count"), counted(images, "image"));
}

export function mountQueue() {
  const list = new VirtualList(byId("list"), ROW_HEIGHT_PX, drawRow);
  byId("search").addEventListener("input", () => setList({ search: controlById("search").value }));
  byId("filter").addEventListener("change", () => setList({ filter: controlById("filter").value }));
  fill(byId("selection"), el("span", { id: "selected-count" }), commandButton("assign"), commandButton("emissivity"));
  drawFilters();
  watch(["survey", "list"], drawControls);
  watch(["list", "filter", "search"], drawFilters);
  watch(["rows", "selected"], drawSelection);
  watch(["rows", "selected", "current"], () => list.show(state.rows, describe, `No ${state.list} to show`));
  watch(["current"], () => {
    const index = indexOf(state.current);
    if (index >= 0) list.reveal(index);
  });
}

// The list on the left.

import { byId, controlById, el, fill, fillTabs, icon, options, tail } from "../lib/dom.js";
import { VirtualList } from "../lib/virtual-list.js";
import { commandButton } from "./commands.js";
import { indexOf, open, runTo, selectedImages, selectedRows, setList } from "./navigation.js";
import { FILTERS, rowsOf } from "./rows.js";
import { pictureAddress } from "./server.js";
import { state, watch } from "./state.js";
import { count, counted, label, labelled, standing } from "./wording.js";

const ROW_HEIGHT_PX = 63;

function describe({ key, finding, item, shot, name, place }) {
  const wasRegraded = item.decision === "regraded" && item.software_severity !== item.severity;
  return {
    key,
    picture: item.error ? null : pictureAddress(shot, "thumbnail"),
    number: item.number,
    headline: item.headline,
    name,
    remark: finding ? place : (item.error && "Could not be read") || place || "No asset",
    standing: standing(item),
    difference: item.difference,
    aside: wasRegraded ? `was ${item.software_severity ?? "not found"}` : item.change,
    note: item.note,
    decision: item.decision ?? (item.seen && !item.severity ? "seen" : null),
    isSelected: state.selected.has(key),
    isCurrent: state.current?.key === key,
  };
}

/** The image on the stage is always among the selected, so that nothing is changed out of sight. */
function choose(key, { shiftKey, ctrlKey, metaKey }) {
  const row = state.rows.find((each) => each.key === key);
  if (!ctrlKey && !metaKey) return open(row, shiftKey ? runTo(row) : undefined);
  const selected = new Set(state.selected);
  if (!selected.delete(key)) return open(row, selected.add(key));
  const isStillSelected = (each) => selected.has(each.key);
  return open([state.current, ...state.rows].find(isStillSelected), selected);
}

function drawRow(row) {
  const isDismissed = row.decision === "dismissed";
  const attributes = { role: "option", "aria-selected": row.isSelected, "aria-current": row.isCurrent };
  const remark = row.remark && el("small.clip", { title: row.remark }, row.remark);
  const title = row.headline ? el("span.clip", { title: row.headline }, row.headline) : tail(row.name);
  return el(
    isDismissed ? "div.row.dismissed" : "div.row",
    { ...attributes, "data-tone": row.standing.tone, onclick: (event) => choose(row.key, event) },
    row.picture ? el("img", { src: row.picture, alt: "", draggable: "false" }) : el("div.blank"),
    row.decision && el("span.decided", { title: label(row.decision) }, isDismissed ? "✕" : "✓"),
    row.number && el("span.number", { title: "Its number in the report" }, row.number),
    el(
      "div.lines",
      {},
      el("span.title", {}, title, row.note && el("span.noted", { title: row.note }, icon("note"))),
      row.headline ? el("small.where", {}, remark, tail(row.name)) : remark,
      el(
        "span.figures",
        {},
        el("b", {}, row.standing.text),
        row.difference,
        row.aside && el("small.clip", { title: row.aside }, row.aside),
      ),
    ),
  );
}

function drawControls() {
  const found = (list) => (state.search ? rowsOf({ ...state, list, filter: "all" }) : state.survey[list]).length;
  const tab = (name) => [name, [label(name), el("small", {}, count(found(name)))]];
  fillTabs(byId("queue-tabs"), Object.keys(FILTERS).map(tab), state.list, (list) => setList({ list, filter: "all" }));
}

function drawFilters() {
  fill(byId("filter"), options(labelled(Object.keys(FILTERS[state.list])), state.filter));
  controlById("search").value = state.search;
}

function drawSelection() {
  const images = selectedRows().length > 1 ? selectedImages().length : 0;
  byId("selection").hidden = !images;
  fill(
    byId("selected-count"),
    state.list === "findings" ? counted(selectedRows().length, "finding") : counted(images, "image"),
  );
}

export function mountQueue() {
  const list = new VirtualList(byId("list"), ROW_HEIGHT_PX, drawRow);
  byId("search").addEventListener("input", () => setList({ search: controlById("search").value }));
  byId("filter").addEventListener("change", () => setList({ filter: controlById("filter").value }));
  fill(byId("selection"), el("span", { id: "selected-count" }), commandButton("assign"), commandButton("emissivity"));
  drawFilters();
  watch(["survey", "list", "search"], drawControls);
  watch(["list", "filter", "search"], drawFilters);
  watch(["rows", "selected"], drawSelection);
  watch(["rows", "selected", "current"], () => list.show(state.rows, describe, `No ${state.list} to show`));
  watch(["current"], () => {
    const index = indexOf(state.current);
    if (index >= 0) list.reveal(index);
  });
}

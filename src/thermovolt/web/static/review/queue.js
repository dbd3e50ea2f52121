// The list on the left.

import { byId, controlById, el, fill, fillTabs, icon, options, tail } from "../lib/dom.js";
import { count, language, message, plural } from "../lib/language.js";
import { VirtualList } from "../lib/virtual-list.js";
import { commandButton } from "./commands.js";
import { indexOf, open, runTo, selectedImages, selectedRows, setList } from "./navigation.js";
import { FILTERS, rowsOf } from "./rows.js";
import { pictureAddress } from "./server.js";
import { state, watch, whenWorded } from "./state.js";
import { imageCount, label, standing, word } from "./wording.js";

const ROW_HEIGHT_PX = 63;
const LISTS = {
  findings: { title: message("Findings"), ifEmpty: message("No findings to show") },
  images: { title: message("Images"), ifEmpty: message("No images to show") },
};
/** The other filters go by the words for their codes. */
const FILTER_NAMES = {
  all: message("All"),
  unreviewed: message("Unreviewed"),
  new_or_worse: message("New or worse"),
  with_findings: label("findings"),
  failed: message("Failed"),
  not_seen: message("Not seen"),
  no_asset: message("No asset"),
};

const wasGraded = (severity) =>
  severity ? message("was {severity}", { severity: word(severity) }) : message("was not found");

function describe({ key, finding, item, shot, name, place }) {
  const wasRegraded = item.decision === "regraded" && item.software_severity !== item.severity;
  return {
    key,
    language: language.code,
    picture: item.error ? null : pictureAddress(shot, "thumbnail"),
    number: item.number,
    headline: item.headline,
    name,
    remark: finding ? place : (item.error && message("Could not be read")) || place || message("No asset"),
    standing: standing(item),
    difference: item.difference,
    aside: wasRegraded ? wasGraded(item.software_severity) : item.change && word(item.change),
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
    row.number && el("span.number", { title: message("Its number in the report") }, row.number),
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
  const tab = (name) => [name, [LISTS[name].title, el("small", {}, count(found(name)))]];
  fillTabs(byId("queue-tabs"), Object.keys(FILTERS).map(tab), state.list, (list) => setList({ list, filter: "all" }));
}

function drawFilters() {
  const choices = Object.keys(FILTERS[state.list]).map((name) => [name, FILTER_NAMES[name] ?? label(name)]);
  fill(byId("filter"), options(choices, state.filter));
  controlById("search").value = state.search;
}

function drawSelection() {
  const images = selectedRows().length > 1 ? selectedImages().length : 0;
  byId("selection").hidden = !images;
  const findings = plural("{count:,} finding", "{count:,} findings", selectedRows().length);
  fill(byId("selected-count"), state.list === "findings" ? findings : imageCount(images));
}

export function mountQueue() {
  const list = new VirtualList(byId("list"), ROW_HEIGHT_PX, drawRow);
  byId("search").addEventListener("input", () => setList({ search: controlById("search").value }));
  byId("filter").addEventListener("change", () => setList({ filter: controlById("filter").value }));
  whenWorded(() => {
    fill(byId("selection"), el("span", { id: "selected-count" }), commandButton("assign"), commandButton("emissivity"));
    drawFilters();
  });
  watch(["survey", "list", "search"], drawControls);
  watch(["list", "filter", "search"], drawFilters);
  watch(["rows", "selected"], drawSelection);
  watch(["rows", "selected", "current"], () => list.show(state.rows, describe, LISTS[state.list].ifEmpty));
  watch(["current"], () => {
    const index = indexOf(state.current);
    if (index >= 0) list.reveal(index);
  });
}

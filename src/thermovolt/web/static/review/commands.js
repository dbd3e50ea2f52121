// Everything that a key or a button can do. The buttons, the keys and the help all come from this table.

import { byId, el, icon } from "../lib/dom.js";
import { correct, isSending, reverse } from "./corrections.js";
import { decide, findingsToDecide, undecidedInView } from "./decisions.js";
import { askContext } from "./dialogs/context.js";
import { askEmissivity } from "./dialogs/emissivity.js";
import { showFiles } from "./dialogs/files.js";
import { showHelp } from "./dialogs/help.js";
import { showOverview } from "./dialogs/overview.js";
import { showReport } from "./dialogs/report.js";
import { closeGrid, gridImages, markPageSeen, openGrid, turnPage } from "./grid.js";
import { isSettled, selectAll, setList, step } from "./navigation.js";
import { equipmentById, findingInHand, state, update, watch } from "./state.js";
import { hush } from "./toasts.js";
import { addChosen } from "./uploads.js";
import { fit, zoomBy, zoomToFinding } from "./viewer/camera.js";
import { keepDisplay, reportedRange } from "./viewer/display.js";
import { narrowToEquipment, scaleSpan, shiftLevel } from "./viewer/range.js";
import { beginMoving, closeOutline, takeBackPoint } from "./viewer/tools.js";
import { keyName, label } from "./wording.js";

const PAGE_ROWS = 10;
const ZOOM_STEP = 1.4;
const SPAN_STEP = 1.25;
const LEVEL_STEP = 0.08;
const BLENDS = [0, 0.5, 1];

const isIdle = () => !state.busy;
const hasImage = () => isSettled() && isIdle();
const hasPixels = () => Boolean(state.frame?.values);
const canDraw = () => hasImage() && hasPixels();
const hasFinding = () => hasImage() && Boolean(findingInHand());
const canDecide = () => isIdle() && findingsToDecide().length > 0;
const lastStep = () => state.log.find(({ undone }) => !undone);
const mode = () => (state.gridPage !== null ? "grid" : state.tool === "select" ? null : "drawing");
const after = (items, item) => items[(items.indexOf(item) + 1) % items.length];

const tool = (name, key, title, when = canDraw) => ({
  keys: [key],
  title,
  icon: name,
  when,
  isOn: () => state.tool === name,
  run: () => update({ tool: name }),
});
const toggle = (name, key, title, when) => ({
  keys: [key],
  title,
  quiet: true,
  when,
  isOn: () => state[name],
  run: () => update({ [name]: !state[name] }),
});
const forImage = (decision, key, title) => ({
  keys: [key],
  title,
  movesOn: true,
  when: () => isIdle() && undecidedInView().length > 0,
  run: () => decide(decision, null, undecidedInView()),
});
const regrade = (severity, key) => ({
  keys: [key],
  title: `Regrade as ${severity}`,
  text: label(severity),
  tone: severity,
  when: canDecide,
  movesOn: true,
  run: () => decide("regraded", severity),
});

/**
 * A command with `repeats` goes on while its key is held. One that `movesOn` ignores the second half of a double click.
 * One with a `mode` takes its keys over while that mode lasts.
 */
const GROUPS = {
  Move: {
    next: { keys: ["J", "ArrowDown"], title: "Next", repeats: true, run: () => step(1) },
    previous: { keys: ["K", "ArrowUp"], title: "Previous", repeats: true, run: () => step(-1) },
    pageDown: { keys: ["PageDown"], title: "Ten on", repeats: true, run: () => step(PAGE_ROWS) },
    pageUp: { keys: ["PageUp"], title: "Ten back", repeats: true, run: () => step(-PAGE_ROWS) },
    extendDown: {
      keys: ["Shift+J", "Shift+ArrowDown"],
      title: "Select on",
      repeats: true,
      run: () => step(1, { extend: true }),
    },
    extendUp: {
      keys: ["Shift+K", "Shift+ArrowUp"],
      title: "Select back",
      repeats: true,
      run: () => step(-1, { extend: true }),
    },
    selectAll: { keys: ["Ctrl+A"], title: "Select all", run: selectAll },
    list: {
      keys: ["I"],
      title: "Findings or images",
      run: () => setList({ list: after(["findings", "images"], state.list), filter: "all" }),
    },
    grid: {
      keys: ["Shift+I"],
      title: "Grid of the other images",
      text: "Grid",
      quiet: true,
      when: () => gridImages().length > 0,
      run: openGrid,
    },
    log: { keys: ["Shift+L"], title: "The log", run: () => update({ tab: state.tab === "log" ? "finding" : "log" }) },
    search: { keys: ["/"], title: "Search", run: () => byId("search").focus() },
  },
  Decide: {
    accept: {
      keys: ["A"],
      title: "Accept",
      primary: true,
      movesOn: true,
      when: canDecide,
      run: () => decide("accepted"),
    },
    dismiss: { keys: ["D"], title: "Dismiss", movesOn: true, when: canDecide, run: () => decide("dismissed") },
    acceptImage: { ...forImage("accepted", "Shift+A", "Accept all in the image"), text: "Accept all" },
    dismissImage: forImage("dismissed", "Shift+D", "Dismiss all in the image"),
    minor: regrade("minor", "1"),
    serious: regrade("serious", "2"),
    critical: regrade("critical", "3"),
    undetermined: regrade("undetermined", "4"),
    note: { keys: ["N"], title: "Write a note", when: hasFinding, run: focusNote },
    undo: {
      keys: ["Z", "Ctrl+Z"],
      title: "Undo",
      icon: "undo",
      when: () => isIdle() && Boolean(lastStep()),
      run: undo,
    },
    redo: {
      keys: ["Y", "Ctrl+Y", "Ctrl+Shift+Z"],
      title: "Redo",
      icon: "redo",
      when: () => isIdle() && state.log.some(({ undone }) => undone),
      run: () => reverse("redo"),
    },
  },
  Correct: {
    select: { ...tool("select", "Escape", "Select and pan", () => true), run: cancel },
    spot: tool("spot", "S", "Add a spot"),
    box: tool("box", "B", "Add a box"),
    line: tool("line", "L", "Add a line"),
    finding: tool("finding", "F", "Add a missed finding"),
    reference: { ...tool("reference", "R", "Move the reference", () => canDraw() && hasFinding()), run: takeReference },
    outline: tool("outline", "G", "Outline equipment"),
    region: tool("region", "Shift+E", "Emissivity of a region"),
    emissivity: {
      keys: ["E"],
      title: "Emissivity of images",
      text: "Emissivity",
      when: () => hasImage() && (hasPixels() || state.selected.size > 1),
      run: () => askEmissivity(),
    },
    assign: { keys: ["T"], title: "Assign asset and load", text: "Assign", when: hasImage, run: askContext },
    remove: {
      keys: ["Delete", "Backspace"],
      title: "Remove",
      when: () => canDraw() && Boolean(removal()),
      run: remove,
    },
  },
  "While drawing": {
    takeBack: {
      keys: ["Backspace", "Ctrl+Z", "Delete", "Z"],
      title: "Take back a point",
      mode: "drawing",
      run: takeBackPoint,
    },
    close: { keys: ["Enter"], title: "Close the outline", mode: "drawing", when: isIdle, run: closeOutline },
  },
  "In the grid": {
    seen: {
      keys: ["A"],
      title: "All seen; go on",
      primary: true,
      movesOn: true,
      mode: "grid",
      when: isIdle,
      run: markPageSeen,
    },
    nextPage: { keys: ["J", "ArrowDown", "PageDown"], title: "Next", mode: "grid", run: () => turnPage(1) },
    previousPage: { keys: ["K", "ArrowUp", "PageUp"], title: "Back", mode: "grid", run: () => turnPage(-1) },
    closeGrid: { keys: ["Escape", "Shift+I"], title: "Close", mode: "grid", run: closeGrid },
  },
  Look: {
    outlines: toggle("showOutlines", "O", "Outlines"),
    heating: toggle("showHeating", "H", "Heating map", hasPixels),
    photo: {
      keys: ["P"],
      title: "Photo",
      quiet: true,
      when: hasPixels,
      isOn: () => state.blend > 0,
      run: () => update({ blend: after(BLENDS, state.blend) }),
    },
    palette: {
      keys: ["C"],
      title: "Next palette",
      run: () => update({ palette: after(Object.keys(state.catalogue.palettes), state.palette) }),
    },
    zoomIn: { keys: ["+", "="], title: "Zoom in", repeats: true, run: () => zoomBy(ZOOM_STEP) },
    zoomOut: { keys: ["-"], title: "Zoom out", repeats: true, run: () => zoomBy(1 / ZOOM_STEP) },
    closeUp: { keys: ["Q"], title: "Close-up of the finding", when: hasFinding, run: zoomToFinding },
    keepView: { keys: ["Shift+S"], title: "Keep this view for reports", icon: "keep", when: canDraw, run: keepDisplay },
    fit: { keys: ["0"], title: "Fit", icon: "fit", run: fit },
  },
  "Level and span": {
    narrower: { keys: ["["], title: "Narrower", repeats: true, when: hasPixels, run: () => scaleSpan(1 / SPAN_STEP) },
    wider: { keys: ["]"], title: "Wider", repeats: true, when: hasPixels, run: () => scaleSpan(SPAN_STEP) },
    lower: { keys: [","], title: "Lower", repeats: true, when: hasPixels, run: () => shiftLevel(-LEVEL_STEP) },
    higher: { keys: ["."], title: "Higher", repeats: true, when: hasPixels, run: () => shiftLevel(LEVEL_STEP) },
    narrow: { keys: ["W"], title: "On the equipment in hand", when: hasPixels, run: narrowToEquipment },
    auto: {
      keys: ["X"],
      title: "As in the report",
      when: hasPixels,
      run: () => update({ range: reportedRange(state.view, state.frame) }),
    },
    full: {
      keys: ["Shift+X"],
      title: "Coldest to hottest",
      when: hasPixels,
      run: () => update({ range: state.frame.extremes }),
    },
  },
  Survey: {
    add: { keys: ["U"], title: "Add files", quiet: true, run: () => addChosen() },
    files: { keys: ["Shift+U"], title: "The survey’s files", text: "Files", quiet: true, run: showFiles },
    survey: { keys: ["V"], title: "Settings, assets, history", text: "Survey", quiet: true, run: showOverview },
    report: { keys: ["M"], title: "Make the report", text: "Report", primary: true, run: showReport },
    help: { keys: ["?"], title: "Keys", quiet: true, run: () => showHelp(GROUPS) },
  },
};
const COMMANDS = Object.assign({}, ...Object.values(GROUPS));
const isPossible = ({ when }) => when?.() ?? true;

function cancel() {
  hush();
  update(state.tool === "select" ? { equipmentId: null, markIndex: null } : { tool: "select" });
}

/** A note that is on its way to the server is a later step than any that the page lists. */
function undo() {
  return reverse("undo", isSending() ? null : lastStep().id);
}

function takeReference() {
  beginMoving();
  update({ tool: "reference" });
}

function focusNote() {
  update({ tab: "finding" });
  byId("note").focus();
}

function removal() {
  const { origin, shape, points, label } = state.view.inspection.marks[state.markIndex] ?? {};
  if (origin === "reviewer") return { type: "remove_mark", mark: { shape, points, label } };
  return equipmentById(state.equipmentId) && { type: "remove_equipment", equipment: state.equipmentId };
}

async function remove() {
  await correct(removal());
  update({ equipmentId: null, markIndex: null });
}

export function commandButton(name, { showKey = false } = {}) {
  const command = COMMANDS[name];
  const { title, text = title, keys, tone } = command;
  const style = command.primary ? ".primary" : command.icon || command.quiet ? ".quiet" : "";
  const attributes = { type: "button", title: `${title} (${keys[0]})`, "data-command": name, "data-tone": tone };
  const content = command.icon
    ? icon(command.icon)
    : [text, showKey && el("kbd", { "aria-hidden": true }, keyName(keys[0]))];
  const made = el(
    `button${style}`,
    {
      ...attributes,
      "aria-label": command.icon && title,
      onclick: ({ detail }) => (command.movesOn && detail > 1) || command.run(),
    },
    content,
  );
  reflect(made);
  return made;
}

function reflect(button) {
  const command = COMMANDS[button.dataset.command];
  button.disabled = !isPossible(command);
  if (command.isOn) button.setAttribute("aria-pressed", command.isOn());
}

/** Such as "Ctrl+Shift+Z". Shift and AltGr are left out of signs and digits, which need them on some keyboards. */
function chordOf({ key, shiftKey, ctrlKey, metaKey, altKey }) {
  const isSign = /^[^a-z]$/i.test(key);
  const modifiers = [
    (ctrlKey || metaKey) && !altKey && "Ctrl",
    altKey && !isSign && "Alt",
    shiftKey && !isSign && "Shift",
  ];
  return [...modifiers.filter(Boolean), key.length === 1 ? key.toUpperCase() : key].join("+");
}

function press(event) {
  if (!state.survey || event.isComposing || document.querySelector("dialog[open]")) return;
  if (event.target.matches("input:not([type=range], [type=checkbox]), textarea, select")) {
    if (event.key === "Escape" || (event.key === "Enter" && !event.shiftKey)) {
      event.preventDefault();
      event.target.blur();
    }
    return;
  }
  const general = mode() === "grid" ? GROUPS.Survey : COMMANDS;
  const offered = [
    ...Object.values(COMMANDS).filter((each) => each.mode === mode()),
    ...Object.values(general).filter((each) => !each.mode),
  ];
  const command = offered.find(({ keys }) => keys.includes(chordOf(event)));
  if (!command) return;
  event.preventDefault();
  if (isPossible(command) && (command.repeats || !event.repeat)) command.run();
}

export function mountCommands() {
  addEventListener("keydown", press);
  // A list that kept the focus would take the next letter for itself.
  addEventListener(
    "change",
    ({ target }) => target instanceof HTMLSelectElement && !target.closest("dialog") && target.blur(),
  );
  watch(Object.keys(state), () => document.querySelectorAll("[data-command]").forEach(reflect));
}

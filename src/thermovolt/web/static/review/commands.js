// Everything that a key or a button can do. The buttons, the keys and the help all come from this table.

import { byId, el, icon } from "../lib/dom.js";
import { message } from "../lib/language.js";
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
import { keyName, label, word } from "./wording.js";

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
  title: message("Regrade as {severity}", { severity: word(severity) }),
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
  move: {
    next: { keys: ["J", "ArrowDown"], title: message("Next"), repeats: true, run: () => step(1) },
    previous: { keys: ["K", "ArrowUp"], title: message("Previous"), repeats: true, run: () => step(-1) },
    pageDown: { keys: ["PageDown"], title: message("Ten on"), repeats: true, run: () => step(PAGE_ROWS) },
    pageUp: { keys: ["PageUp"], title: message("Ten back"), repeats: true, run: () => step(-PAGE_ROWS) },
    extendDown: {
      keys: ["Shift+J", "Shift+ArrowDown"],
      title: message("Select on"),
      repeats: true,
      run: () => step(1, { extend: true }),
    },
    extendUp: {
      keys: ["Shift+K", "Shift+ArrowUp"],
      title: message("Select back"),
      repeats: true,
      run: () => step(-1, { extend: true }),
    },
    selectAll: { keys: ["Ctrl+A"], title: message("Select all"), run: selectAll },
    list: {
      keys: ["I"],
      title: message("Findings or images"),
      run: () => setList({ list: after(["findings", "images"], state.list), filter: "all" }),
    },
    grid: {
      keys: ["Shift+I"],
      title: message("Grid of the other images"),
      text: message("Grid"),
      quiet: true,
      when: () => gridImages().length > 0,
      run: openGrid,
    },
    log: {
      keys: ["Shift+L"],
      title: message("The log"),
      run: () => update({ tab: state.tab === "log" ? "finding" : "log" }),
    },
    search: { keys: ["/"], title: message("Search"), run: () => byId("search").focus() },
  },
  decide: {
    accept: {
      keys: ["A"],
      title: message("Accept"),
      primary: true,
      movesOn: true,
      when: canDecide,
      run: () => decide("accepted"),
    },
    dismiss: { keys: ["D"], title: message("Dismiss"), movesOn: true, when: canDecide, run: () => decide("dismissed") },
    acceptImage: {
      ...forImage("accepted", "Shift+A", message("Accept all in the image")),
      text: message("Accept all"),
    },
    dismissImage: forImage("dismissed", "Shift+D", message("Dismiss all in the image")),
    minor: regrade("minor", "1"),
    serious: regrade("serious", "2"),
    critical: regrade("critical", "3"),
    undetermined: regrade("undetermined", "4"),
    note: { keys: ["N"], title: message("Write a note"), when: hasFinding, run: focusNote },
    undo: {
      keys: ["Z", "Ctrl+Z"],
      title: message("Undo"),
      icon: "undo",
      when: () => isIdle() && Boolean(lastStep()),
      run: undo,
    },
    redo: {
      keys: ["Y", "Ctrl+Y", "Ctrl+Shift+Z"],
      title: message("Redo"),
      icon: "redo",
      when: () => isIdle() && state.log.some(({ undone }) => undone),
      run: () => reverse("redo"),
    },
  },
  correct: {
    select: { ...tool("select", "Escape", message("Select and pan"), () => true), run: cancel },
    spot: tool("spot", "S", message("Add a spot")),
    box: tool("box", "B", message("Add a box")),
    line: tool("line", "L", message("Add a line")),
    finding: tool("finding", "F", message("Add a missed finding")),
    reference: {
      ...tool("reference", "R", message("Move the reference"), () => canDraw() && hasFinding()),
      run: takeReference,
    },
    outline: tool("outline", "G", message("Outline equipment")),
    region: tool("region", "Shift+E", message("Emissivity of a region")),
    emissivity: {
      keys: ["E"],
      title: message("Emissivity of images"),
      text: message("Emissivity"),
      when: () => hasImage() && (hasPixels() || state.selected.size > 1),
      run: () => askEmissivity(),
    },
    assign: {
      keys: ["T"],
      title: message("Assign asset and load"),
      text: message("Assign"),
      when: hasImage,
      run: askContext,
    },
    remove: {
      keys: ["Delete", "Backspace"],
      title: message("Remove"),
      when: () => canDraw() && Boolean(removal()),
      run: remove,
    },
  },
  drawing: {
    takeBack: {
      keys: ["Backspace", "Ctrl+Z", "Delete", "Z"],
      title: message("Take back a point"),
      mode: "drawing",
      run: takeBackPoint,
    },
    close: { keys: ["Enter"], title: message("Close the outline"), mode: "drawing", when: isIdle, run: closeOutline },
  },
  grid: {
    seen: {
      keys: ["A"],
      title: message("All seen; go on"),
      primary: true,
      movesOn: true,
      mode: "grid",
      when: isIdle,
      run: markPageSeen,
    },
    nextPage: { keys: ["J", "ArrowDown", "PageDown"], title: message("Next"), mode: "grid", run: () => turnPage(1) },
    previousPage: {
      keys: ["K", "ArrowUp", "PageUp"],
      title: message("Previous"),
      mode: "grid",
      run: () => turnPage(-1),
    },
    closeGrid: { keys: ["Escape", "Shift+I"], title: message("Close"), mode: "grid", run: closeGrid },
  },
  look: {
    outlines: toggle("showOutlines", "O", message("Outlines")),
    heating: toggle("showHeating", "H", message("Heating map"), hasPixels),
    photo: {
      keys: ["P"],
      title: message("Photo"),
      quiet: true,
      when: hasPixels,
      isOn: () => state.blend > 0,
      run: () => update({ blend: after(BLENDS, state.blend) }),
    },
    palette: {
      keys: ["C"],
      title: message("Next palette"),
      run: () => update({ palette: after(Object.keys(state.catalogue.palettes), state.palette) }),
    },
    zoomIn: { keys: ["+", "="], title: message("Zoom in"), repeats: true, run: () => zoomBy(ZOOM_STEP) },
    zoomOut: { keys: ["-"], title: message("Zoom out"), repeats: true, run: () => zoomBy(1 / ZOOM_STEP) },
    closeUp: { keys: ["Q"], title: message("Close-up of the finding"), when: hasFinding, run: zoomToFinding },
    keepView: {
      keys: ["Shift+S"],
      title: message("Keep this view for reports"),
      icon: "keep",
      when: canDraw,
      run: keepDisplay,
    },
    fit: { keys: ["0"], title: message("Fit the window"), icon: "fit", run: fit },
  },
  scale: {
    narrower: {
      keys: ["["],
      title: message("Narrower span"),
      repeats: true,
      when: hasPixels,
      run: () => scaleSpan(1 / SPAN_STEP),
    },
    wider: {
      keys: ["]"],
      title: message("Wider span"),
      repeats: true,
      when: hasPixels,
      run: () => scaleSpan(SPAN_STEP),
    },
    lower: {
      keys: [","],
      title: message("Lower level"),
      repeats: true,
      when: hasPixels,
      run: () => shiftLevel(-LEVEL_STEP),
    },
    higher: {
      keys: ["."],
      title: message("Higher level"),
      repeats: true,
      when: hasPixels,
      run: () => shiftLevel(LEVEL_STEP),
    },
    narrow: { keys: ["W"], title: message("On the equipment in hand"), when: hasPixels, run: narrowToEquipment },
    auto: {
      keys: ["X"],
      title: message("As in the report"),
      when: hasPixels,
      run: () => update({ range: reportedRange(state.view, state.frame) }),
    },
    full: {
      keys: ["Shift+X"],
      title: message("Coldest to hottest"),
      when: hasPixels,
      run: () => update({ range: state.frame.extremes }),
    },
  },
  survey: {
    add: { keys: ["U"], title: message("Add files"), text: message("Add"), quiet: true, run: () => addChosen() },
    files: {
      keys: ["Shift+U"],
      title: message("The survey’s files"),
      text: message("Files"),
      quiet: true,
      run: showFiles,
    },
    survey: {
      keys: ["V"],
      title: message("Settings, assets, history"),
      text: message("Survey"),
      quiet: true,
      run: showOverview,
    },
    site: {
      keys: ["Shift+V"],
      title: message("The site’s defects and round"),
      text: message("Site"),
      quiet: true,
      when: () => Boolean(state.survey?.has_site),
      run: () => location.assign(`/site${location.hash}`),
    },
    report: { keys: ["M"], title: message("Make the report"), text: message("Report"), primary: true, run: showReport },
    help: { keys: ["?"], title: message("Keys"), quiet: true, run: () => showHelp(GROUPS) },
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
  const attributes = {
    type: "button",
    title: `${title} (${keyName(keys[0])})`,
    "data-command": name,
    "data-tone": tone,
  };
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
  const general = mode() === "grid" ? GROUPS.survey : COMMANDS;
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

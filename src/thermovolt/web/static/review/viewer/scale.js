// The colour scale, with the image's histogram beside it.

import { begin, colour, redrawer, ticks } from "../../lib/canvas.js";
import { byId, controlById } from "../../lib/dom.js";
import { figure, message } from "../../lib/language.js";
import { post } from "../server.js";
import { state, update, watch } from "../state.js";
import { degrees, degreeUnit, fromCelsius } from "../wording.js";
import { sampleOf } from "./frames.js";
import { colourise } from "./layers.js";
import { scaleSpan, shiftLevel } from "./range.js";

const BAR = { left: 22, width: 13 };
const BIN_HEIGHT_PX = 8;
const TICK_SPACING_PX = 55;
const SPAN_PER_WHEEL_UNIT = 0.001;
const STORED_PALETTE = "iron";
const ENDS = ["low", "high"];

function drawHistogram(pen, height) {
  const [low, high] = state.range;
  const bins = new Uint32Array(Math.floor(height / BIN_HEIGHT_PX));
  state.frame.sample ??= sampleOf(state.frame.values);
  for (const value of state.frame.sample) {
    bins[Math.floor(((high - value) / (high - low)) * bins.length)]++;
  }
  const most = Math.max(...bins, 1);
  pen.fillStyle = "#39404c";
  bins.forEach((number, index) => {
    const length = (BAR.left - 3) * Math.sqrt(number / most);
    pen.fillRect(BAR.left - 2 - length, index * BIN_HEIGHT_PX, length, BIN_HEIGHT_PX - 1);
  });
}

function drawBar() {
  const { pen, height } = begin(byId("bar"));
  const { values, picture, isCelsius } = state.frame ?? {};
  if (!height || !(values || picture)) return;
  const ramp = { width: 1, height: 256, values: Float32Array.from({ length: 256 }, (_, row) => 255 - row) };
  pen.drawImage(
    colourise(ramp, [0, 255], values ? state.palette : (state.view.display?.palette ?? STORED_PALETTE)),
    BAR.left,
    0,
    BAR.width,
    height,
  );
  if (values) drawHistogram(pen, height);
  if (!isCelsius) return;
  const [low, high] = state.range.map(fromCelsius);
  pen.fillStyle = colour("muted");
  for (const value of ticks(low, high, height / TICK_SPACING_PX)) {
    const y = (height * (high - value)) / (high - low);
    pen.fillRect(BAR.left + BAR.width, Math.round(y), 3, 1);
    if (y > 5 && y < height - 5) pen.fillText(figure(value), BAR.left + BAR.width + 6, y + 1);
  }
}

function showEnds() {
  const { values, isCelsius } = state.frame;
  ENDS.forEach((end, index) => {
    const word = values ? [message("colder"), message("warmer")][index] : "";
    if (byId(end) === document.activeElement) return;
    Object.assign(byId(end), {
      value: isCelsius ? degrees(state.range[index]) : word,
      disabled: !(values && isCelsius),
    });
  });
}

export function mountScale() {
  const bar = byId("bar");
  watch(["frame", "range", "palette", "survey"], redrawer(bar, drawBar));
  watch(["view", "range"], showEnds);
  ENDS.forEach((end, index) => {
    byId(end).addEventListener("change", async () => {
      const typed = {
        field: "end_c",
        title: message("The end of the scale"),
        text: controlById(end).value,
        unit: degreeUnit(),
      };
      try {
        const { end_c } = await post("numbers", [typed]);
        const range = state.range.with(index, end_c);
        if (range[0] >= range[1]) throw new Error(message("The top of the scale must be above its bottom."));
        update({ range });
      } finally {
        showEnds();
      }
    });
  });
  bar.addEventListener("pointerdown", (event) => state.frame?.values && bar.setPointerCapture(event.pointerId));
  bar.addEventListener(
    "pointermove",
    (event) => bar.hasPointerCapture(event.pointerId) && shiftLevel(event.movementY / bar.clientHeight),
  );
  bar.addEventListener("wheel", (event) => {
    event.preventDefault();
    if (state.frame?.values) scaleSpan(Math.exp(event.deltaY * SPAN_PER_WHEEL_UNIT));
  });
}

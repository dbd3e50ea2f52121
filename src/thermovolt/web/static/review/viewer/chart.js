// Temperatures along the chosen line, or along a column with its like units on the same scale.

import { begin, colour, redrawer, ticks, trace } from "../../lib/canvas.js";
import { byId } from "../../lib/dom.js";
import { figure, message } from "../../lib/language.js";
import { equipmentById, findingInHand, state, watch } from "../state.js";
import { degreeSymbol, fromCelsius, withUnit } from "../wording.js";
import { valueAt } from "./frames.js";
import { between, distance, pixelOf, shareAlong } from "./geometry.js";

const MARGIN = { left: 48, right: 16, top: 30, bottom: 22 };
const CLEAR_OF_MARKER_PX = 16;
const LEAST_SPAN = 1.5;
const INKS = ["#fff", "#5fe0ff", "#55c996", "#b39dff"];

function lineChart() {
  const mark = state.view.inspection.marks[state.markIndex];
  if (mark?.shape !== "line" || !state.frame.values || !state.frame.isCelsius) return null;
  const [start, end] = mark.points;
  const steps = Math.max(Math.ceil(distance(start, end)), 1);
  const celsius = Array.from({ length: steps + 1 }, (_, step) =>
    valueAt(state.frame, pixelOf(between(start, end, step / steps))),
  );
  return {
    title: message("Along the line"),
    ends: [message("start"), message("end")],
    series: [{ name: `M${state.markIndex + 1}`, celsius }],
  };
}

function columnChart() {
  const finding = state.equipmentId === null && findingInHand()?.heating === "voltage" ? findingInHand() : null;
  const own = equipmentById(state.equipmentId ?? finding?.equipment);
  if (!own?.profile) return null;
  const reference = finding?.reference.file ? null : finding?.reference.equipment;
  const likeUnits =
    finding?.twins ?? state.view.inspection.equipment.filter(({ kind }) => kind === own.kind).map(({ id }) => id);
  const units = [...new Set([own.id, reference, ...likeUnits])].map(equipmentById).filter((item) => item?.profile);
  const nameOf = ({ id }) =>
    id === own.id
      ? message("This unit")
      : id === reference
        ? message("Reference unit")
        : message("Unit {number}", { number: id });
  return {
    title: message("Along the axis"),
    ends: [message("upper end"), message("lower end")],
    marker: finding && shareAlong(own.profile.start, own.profile.end, [finding.x, finding.y]),
    series: units.slice(0, INKS.length).map((item) => ({ name: nameOf(item), celsius: item.profile.celsius })),
  };
}

function chartInHand() {
  const chart = state.view && (lineChart() ?? columnChart());
  return chart?.series[0].celsius.some(Number.isFinite) ? chart : null;
}

function draw(canvas, { title, ends, marker, series }) {
  const { pen, width, height } = begin(canvas);
  const known = series
    .flatMap(({ celsius }) => celsius)
    .filter(Number.isFinite)
    .map(fromCelsius);
  const [least, most] = [Math.min(...known), Math.max(...known)];
  const half = 0.55 * Math.max(most - least, LEAST_SPAN);
  const [low, high] = [(least + most) / 2 - half, (least + most) / 2 + half];
  const across = (share) => MARGIN.left + share * (width - MARGIN.left - MARGIN.right);
  const down = (value) => MARGIN.top + ((high - value) / (high - low)) * (height - MARGIN.top - MARGIN.bottom);
  const write = (text, x, y, textAlign, fillStyle = colour("muted")) =>
    Object.assign(pen, { textAlign, fillStyle }).fillText(text, x, y);

  for (const value of ticks(low, high, 5)) {
    Object.assign(pen, { fillStyle: colour("rule") }).fillRect(
      across(0),
      Math.round(down(value)),
      across(1) - across(0),
      1,
    );
    write(figure(value), MARGIN.left - 8, down(value), "right");
  }
  const room = (end) => pen.measureText(ends[end]).width + CLEAR_OF_MARKER_PX;
  const isClear = (end) => !Number.isFinite(marker) || Math.abs(across(marker) - across(end)) > room(end);
  if (isClear(0)) write(ends[0], across(0), height - 10, "left");
  if (isClear(1)) write(ends[1], across(1), height - 10, "right");
  if (Number.isFinite(marker)) {
    pen.fillRect(Math.round(across(marker)), MARGIN.top, 1, down(low) - MARGIN.top);
    write("T1", across(marker), height - 10, "center");
  }
  let keyEnd = across(1);
  for (const [index, { name, celsius }] of [...series.entries()].reverse()) {
    write(`— ${name}`, keyEnd, 15, "right", INKS[index]);
    keyEnd -= pen.measureText(`— ${name}`).width + 14;
    Object.assign(pen, { strokeStyle: INKS[index], lineWidth: index ? 1.2 : 1.8, lineCap: "round" });
    // A canvas passes over a point that is not a number, which leaves a gap where nothing was measured.
    const points = celsius.map((value, step) => [
      across((step + 0.5) / celsius.length),
      down(fromCelsius(value ?? NaN)),
    ]);
    for (let step = 1; step < points.length; step++) {
      trace(pen, points.slice(step - 1, step + 1));
      pen.stroke();
    }
  }
  const unit = `${state.view.qualifier}${degreeSymbol()}`;
  const heading = String(withUnit(title, unit));
  write(12 + pen.measureText(heading).width < keyEnd ? heading : unit, 12, 15, "left");
}

export function mountChart() {
  const canvas = byId("profile");
  let chart = null;
  const redraw = redrawer(canvas, () => chart && draw(canvas, chart));
  watch(["catalogue", "view", "findingId", "equipmentId", "markIndex"], () => {
    chart = chartInHand();
    byId("chart").hidden = !chart;
    redraw();
  });
}

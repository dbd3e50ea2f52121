// What is drawn over the thermogram: outlines, marks, findings and the shape in the making.

import { colour, trace } from "../../lib/canvas.js";
import { message } from "../../lib/language.js";
import { equipmentById, findingInHand, findingsInView, state } from "../state.js";
import { kindLabel, listed, temperature } from "../wording.js";
import { between, cornersOf, distance } from "./geometry.js";
import { drawTags } from "./tags.js";

const WHITE = "#fff";
const FAINT = "#ffffff8c";
const REFERENCE = "#5fe0ff";
const REGION = "#ffe9a8";
const INSULATION = "#7dffa8";
const INSULATION_END_PX = 4;
const PIN_RADIUS_PX = 8;
const HANDLE_PX = 5;
const HANDLE_SPACING_PX = 14;

const highest = (celsius) => message("max {temperature}", { temperature: temperature(celsius) });

export function drawOverlay(pen, size, toScreen) {
  const finding = findingInHand();
  const tags = [];
  const tag = (text, at, ink) => tags.push({ text, at, ink });
  if (state.showOutlines) drawOutlines(pen, toScreen, finding);
  drawRegions(pen, toScreen, tag);
  if (finding) drawFinding(pen, toScreen, finding, tag);
  for (const other of findingsInView().filter((each) => each !== finding)) {
    const isDismissed = other.review?.decision === "dismissed";
    drawRing(pen, toScreen([other.x, other.y]), PIN_RADIUS_PX, isDismissed ? FAINT : colour(other.severity));
  }
  state.view.inspection.marks.forEach((mark, index) => {
    const points = mark.points.map(toScreen);
    const ink = index === state.markIndex ? colour("accent") : WHITE;
    drawShape(pen, mark.shape, points, ink);
    const reading = mark.max_c === null ? "" : (mark.shape === "spot" ? temperature : highest)(mark.max_c);
    tag(
      `M${index + 1}  ${reading}`,
      mark.shape === "line" ? points.at(-1) : topRight(cornersOf(points[0], points.at(-1))),
      ink,
    );
  });
  drawChosenEquipment(pen, toScreen, tag);
  if (state.sketch) drawShape(pen, state.sketch.shape, state.sketch.points.map(toScreen), colour("accent"));
  const inHand = [finding?.equipment, state.equipmentId].map(equipmentById).filter(Boolean);
  const pins = findingsInView().map(({ x, y }) => [[x, y]]);
  drawTags(
    pen,
    size,
    tags,
    [...inHand.map(({ outline }) => outline), ...pins].map((shape) => shape.map(toScreen)),
  );
}

const topRight = (points) => points.reduce((best, point) => (point[0] - point[1] > best[0] - best[1] ? point : best));

/** Stroke the current path over a dark edge, so that it shows on any palette. */
function stroke(pen, ink, width = 1.5, edge = "#00000080") {
  for (const [strokeStyle, lineWidth] of [
    [edge, width + 1.5],
    [ink, width],
  ]) {
    Object.assign(pen, { strokeStyle, lineWidth, lineJoin: "round" }).stroke();
  }
}

function drawOutlines(pen, toScreen, finding) {
  for (const { id, outline, insulation } of state.view.inspection.equipment) {
    // On every column at once, these would hide the image.
    const isInHand = id === state.equipmentId || id === finding?.equipment;
    for (const stretch of (isInHand && insulation) || []) drawStretch(pen, stretch.map(toScreen));
    trace(pen, outline.map(toScreen), true);
    if (id === finding?.equipment) stroke(pen, WHITE);
    else if (id === finding?.reference.equipment && !finding.reference.file) stroke(pen, REFERENCE, 1.2);
    else stroke(pen, FAINT, 1, "#00000040");
  }
}

function drawRegions(pen, toScreen, tag) {
  pen.setLineDash([6, 4]);
  state.view.regions.forEach(({ outline, words }, index) => {
    const points = outline.map(toScreen);
    trace(pen, points, true);
    stroke(pen, REGION);
    tag(`R${index + 1}  ${words}`, topRight(points), REGION);
  });
  pen.setLineDash([]);
}

/** A stretch of insulation: a line along the axis, with a bar across each end. */
function drawStretch(pen, [start, end]) {
  const scale = INSULATION_END_PX / (distance(start, end) || 1);
  const [across, down] = [(start[1] - end[1]) * scale, (end[0] - start[0]) * scale];
  trace(pen, [start, end], false);
  for (const [x, y] of [start, end]) {
    pen.moveTo(x - across, y - down);
    pen.lineTo(x + across, y + down);
  }
  stroke(pen, INSULATION, 1, "#00000040");
}

function drawChosenEquipment(pen, toScreen, tag) {
  const item = equipmentById(state.equipmentId);
  if (!item || state.sketch?.shape === "polygon") return;
  const points = item.outline.map(toScreen);
  drawShape(pen, "polygon", points, colour("accent"));
  tag(listed(kindLabel(item), item.max_c !== null && highest(item.max_c)), topRight(points), colour("accent"));
}

function drawFinding(pen, toScreen, finding, tag) {
  const { readings } = state.view.findings[finding.id];
  const named = (name, reading) => (finding.max_c === null ? name : `${name}  ${reading}`);
  const suspect = toScreen([finding.x, finding.y]);
  drawSight(pen, suspect, WHITE);
  tag(named("T1", readings.suspect), suspect, WHITE);
  if (finding.reference.file) return;
  const reference = toScreen([finding.reference.x, finding.reference.y]);
  drawSight(pen, reference, REFERENCE);
  tag(named("T2", readings.reference), reference, REFERENCE);
}

function drawRing(pen, [x, y], radius, ink) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  stroke(pen, ink);
}

/** Cross hairs that leave the measured pixel bare. */
function drawSight(pen, [x, y], ink) {
  pen.beginPath();
  for (const [across, down] of [
    [1, 0],
    [-1, 0],
    [0, 1],
    [0, -1],
  ]) {
    pen.moveTo(x + 4 * across, y + 4 * down);
    pen.lineTo(x + 12 * across, y + 12 * down);
  }
  stroke(pen, ink);
}

function drawShape(pen, shape, points, ink) {
  const [start, end] = [points[0], points.at(-1)];
  if (shape === "spot") return drawSight(pen, start, ink);
  if (shape === "ellipse") {
    pen.beginPath();
    pen.ellipse(
      ...between(start, end, 0.5),
      Math.abs(end[0] - start[0]) / 2,
      Math.abs(end[1] - start[1]) / 2,
      0,
      0,
      2 * Math.PI,
    );
  } else trace(pen, shape === "box" ? cornersOf(start, end) : points, shape !== "line");
  stroke(pen, ink);
  if (shape === "box" || shape === "ellipse") return;
  pen.fillStyle = ink;
  let handled = null;
  for (const point of points) {
    if (handled && distance(point, handled) < HANDLE_SPACING_PX) continue;
    pen.fillRect(point[0] - HANDLE_PX / 2, point[1] - HANDLE_PX / 2, HANDLE_PX, HANDLE_PX);
    handled = point;
  }
}

// What the pointer does with each tool.
// A tool may have `click(point)`, and `drag(start)`, which returns {move, end} unless the view should pan.

import { message } from "../../lib/language.js";
import { change, correct, versionsOf } from "../corrections.js";
import { askFinding, askKind } from "../dialogs/additions.js";
import { askEmissivity } from "../dialogs/emissivity.js";
import { pickFinding, setList, visit } from "../navigation.js";
import { equipmentById, findingInHand, findingsInView, state, update } from "../state.js";
import { projection } from "./camera.js";
import { valueAt, withinFrame } from "./frames.js";
import {
  areaOf,
  contains,
  cornersOf,
  distance,
  distanceToLine,
  nearest,
  nearestEdge,
  pixelOf,
  pulled,
} from "./geometry.js";

const REACH_PX = 8;
/** The segmenter's corners lie too close to be moved one by one, so those this near follow the one held. */
const PULL_PX = 26;
const LEAST_CORNERS = 3;

const reach = () => REACH_PX / projection().ratio;
const inFrame = (point) => withinFrame(state.frame, point);
const pixel = (point) => pixelOf(inFrame(point));
const sketch = (shape, points) => update({ sketch: { shape, points } });

/** The sketch stays in sight until its correction is made or given up. */
async function finish(work) {
  try {
    await work();
  } finally {
    update({ tool: "select", sketch: null });
  }
}

const stretching = (shape, use) => (start) => ({
  move: (point) => sketch(shape, [pixel(start), pixel(point)]),
  end: (point) => finish(() => use([pixel(start), pixel(point)])),
});

async function addMark(shape, points) {
  await correct({ type: "add_mark", mark: { shape, points } });
  update({ markIndex: state.view.inspection.marks.length - 1, equipmentId: null });
}

export const beginMoving = () =>
  update({ moving: { image: state.view.id, finding: state.findingId, versions: versionsOf([state.view.id]) } });

async function moveReference(point) {
  const { image, finding, versions } = state.moving;
  const correction = { type: "move_reference", finding, to: pixel(point), image: state.view.id };
  const showFinding = async () => {
    update({ tool: "select" });
    if (image !== state.view.id) await setList({ list: "findings", filter: "all", search: "" });
    await visit(image, finding);
  };
  // After a refusal the tool stays in hand, for another try.
  await change("steps", { correction, images: [image], versions }, [], showFinding).finally(() =>
    update({ sketch: null }),
  );
}

const redraw = (outline) =>
  finish(() => correct({ type: "edit_equipment", equipment: state.equipmentId, outline: outline.map(inFrame) }));

function dragCorner(start) {
  const outline = equipmentById(state.equipmentId)?.outline;
  if (!outline) return null;
  const corner = nearest(outline, (point) => distance(point, start), reach());
  const edge = nearestEdge(outline, start, reach());
  if (corner < 0 && edge < 0) return null;
  const [corners, held] = corner < 0 ? [outline.toSpliced(edge, 0, start), edge] : [outline, corner];
  const moved = (point) => pulled(corners, held, inFrame(point), PULL_PX / projection().ratio);
  return { move: (point) => sketch("polygon", moved(point)), end: (point) => redraw(moved(point)) };
}

function dragReference(start) {
  const reference = findingInHand()?.reference;
  if (!reference || reference.file || distance([reference.x, reference.y], start) > reach()) return null;
  beginMoving();
  return { move: (point) => sketch("spot", [pixel(point)]), end: moveReference };
}

/** An end or corner is moved alone, and any other part of a mark takes all of it along. */
function dragMark(start) {
  const own = state.view.inspection.marks.filter(({ origin }) => origin === "reviewer");
  const { shape, points, label } = own[nearest(own, (mark) => distanceToMark(mark, start), reach())] ?? {};
  if (!shape) return null;
  const held = nearest(points, (point) => distance(point, start), reach());
  const shifted = (end, point) => pixel(end.map((value, axis) => value + point[axis] - start[axis]));
  const moved = (point) => (held < 0 ? points.map((end) => shifted(end, point)) : points.with(held, pixel(point)));
  return {
    move: (point) => sketch(shape, moved(point)),
    end: (point) => finish(() => correct({ type: "move_mark", mark: { shape, points, label }, to: moved(point) })),
  };
}

function distanceToMark({ shape, points }, point) {
  const [start, end] = [points[0], points.at(-1)];
  const corners = shape === "box" || shape === "ellipse" ? cornersOf(start, end) : [start, end];
  return Math.min(...corners.map((corner, index) => distanceToLine(corners.at(index - 1), corner, point)));
}

function pick(point) {
  const { marks, equipment } = state.view.inspection;
  const finding = findingsInView()[nearest(findingsInView(), ({ x, y }) => distance([x, y], point), reach())];
  if (finding && finding.id !== state.findingId) return pickFinding(finding.id);
  const markIndex = nearest(marks, (mark) => distanceToMark(mark, point), reach());
  if (markIndex >= 0) return update({ markIndex, equipmentId: null });
  const under = equipment.filter(({ outline }) => contains(outline, point));
  const smallest = under[nearest(under, ({ outline }) => areaOf(outline), Infinity)];
  return update({ markIndex: null, equipmentId: smallest?.id ?? null, ...(smallest ? { tab: "equipment" } : {}) });
}

/** The hottest pixel near a click, or the coldest if the reference is warmer, since no hand hits a peak exactly. */
function peakNear(at, reference) {
  const sign = valueAt(state.frame, at) < valueAt(state.frame, reference) ? -1 : 1;
  const radius = Math.floor(reach() / 2);
  const offsets = Array.from({ length: 2 * radius + 1 }, (_, index) => index - radius);
  const near = offsets.flatMap((down) => offsets.map((across) => [at[0] + across, at[1] + down]));
  return near.reduce(
    (best, each) => (sign * valueAt(state.frame, each) > sign * valueAt(state.frame, best) ? each : best),
    at,
  );
}

function placeFinding(point) {
  if (!state.sketch) return sketch("spot", [pixel(point)]);
  const reference = pixel(point);
  const at = peakNear(state.sketch.points[0], reference);
  sketch("line", [at, reference]);
  return finish(() => askFinding(at, reference));
}

function placeCorner(point) {
  const corners = state.sketch?.points ?? [];
  const isClosing = [corners[0], corners.at(-1)].some((end) => end && distance(end, point) <= reach());
  return isClosing ? closeOutline() : sketch("polygon", [...corners, inFrame(point)]);
}

export function takeBackPoint() {
  const { shape, points = [] } = state.sketch ?? {};
  update({ sketch: points.length > 1 ? { shape, points: points.slice(0, -1) } : null });
}

export function closeOutline() {
  const corners = state.sketch?.points ?? [];
  if (state.tool !== "outline" || corners.length < LEAST_CORNERS) return null;
  return state.equipmentId === null ? finish(() => askKind(corners)) : redraw(corners);
}

export const TOOLS = {
  select: {
    click: pick,
    drag: (start) => state.frame.values && (dragCorner(start) ?? dragReference(start) ?? dragMark(start)),
  },
  spot: { hint: () => message("Click a point"), click: (point) => finish(() => addMark("spot", [pixel(point)])) },
  box: { hint: () => message("Drag a box"), drag: stretching("box", (points) => addMark("box", points)) },
  line: { hint: () => message("Drag a line"), drag: stretching("line", (points) => addMark("line", points)) },
  reference: {
    hint: () => message("Click the same point on a healthy unit, here or in another image"),
    click: moveReference,
  },
  finding: {
    hint: () =>
      state.sketch ? message("Now click its reference: the same point on a healthy unit") : message("Click the fault"),
    click: placeFinding,
  },
  outline: {
    hint: () =>
      state.equipmentId === null
        ? message("New outline: click each corner, then press Enter. Backspace takes one back")
        : message("Redraw it: click each corner, then press Enter. Backspace takes one back"),
    click: placeCorner,
  },
  region: {
    hint: () => message("Drag a box round the surface"),
    drag: stretching("box", (points) => askEmissivity(cornersOf(...points))),
  },
};

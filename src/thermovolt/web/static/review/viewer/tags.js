// Labels for points of the image, each placed where it hides the least.

import { clamp, trace } from "../../lib/canvas.js";
import { between, boundsOf, distance } from "./geometry.js";

const [HEIGHT_PX, PADDING_PX] = [19, 6];
const CLEAR_PX = 10;
const REACHES_PX = [18, 34, 54];
const DIRECTIONS = [
  [1, -1],
  [-1, -1],
  [1, 1],
  [-1, 1],
];

/** A box is [[left, top], [right, bottom]]. */
const sharedArea = (first, second) =>
  [0, 1]
    .map((axis) => Math.max(Math.min(first[1][axis], second[1][axis]) - Math.max(first[0][axis], second[0][axis]), 0))
    .reduce((width, height) => width * height);

function boxAround(points) {
  const [least, most] = boundsOf(points);
  return [least.map((value) => value - CLEAR_PX), most.map((value) => value + CLEAR_PX)];
}

function bestBox(at, size, canvasSize, taken) {
  const boxes = REACHES_PX.flatMap((reach) =>
    DIRECTIONS.map((direction) => {
      const start = (axis) => at[axis] + direction[axis] * reach - (direction[axis] < 0 ? size[axis] : 0);
      const corner = [0, 1].map((axis) => clamp(start(axis), 0, canvasSize[axis] - size[axis]));
      return [corner, corner.map((value, axis) => value + size[axis])];
    }),
  );
  const hidden = boxes.map((box) => taken.reduce((sum, other) => sum + sharedArea(box, other), 0));
  return boxes[hidden.indexOf(Math.min(...hidden))];
}

/** `tags` are {text, at, ink}, and `shapes` are lists of points that should stay in sight. */
export function drawTags(pen, canvasSize, tags, shapes) {
  const inSight = tags.filter(({ at }) => at.every((value, axis) => value >= 0 && value <= canvasSize[axis]));
  const taken = [...shapes, ...inSight.map(({ at }) => [at])].map(boxAround);
  pen.font = `600 12px ${getComputedStyle(pen.canvas).fontFamily}`;
  for (const { text, at, ink } of inSight) {
    const size = [pen.measureText(text).width + 2 * PADDING_PX, HEIGHT_PX];
    const box = bestBox(at, size, canvasSize, taken);
    taken.push(box);
    const foot = at.map((value, axis) => clamp(value, box[0][axis] + 1, box[1][axis] - 1));
    trace(pen, [between(at, foot, Math.min(CLEAR_PX / 2 / distance(at, foot), 1)), foot]);
    Object.assign(pen, { strokeStyle: ink, lineWidth: 0.8 }).stroke();
    pen.beginPath();
    pen.roundRect(...box[0], ...size, 4);
    Object.assign(pen, { fillStyle: "#0a0c0fe0" }).fill();
    Object.assign(pen, { fillStyle: ink }).fillText(text, box[0][0] + PADDING_PX, box[0][1] + HEIGHT_PX / 2 + 1);
  }
}

// Points are [x, y], with 0, 0 at the centre of the top left pixel.

import { clamp } from "../../lib/canvas.js";

/** @type {(from: number[], to: number[]) => number} */
export const distance = ([x1, y1], [x2, y2]) => Math.hypot(x2 - x1, y2 - y1);

/** @type {(from: number[], to: number[], share: number) => number[]} */
export const between = ([x1, y1], [x2, y2], share) => [x1 + share * (x2 - x1), y1 + share * (y2 - y1)];

export const pixelOf = (point) => point.map((coordinate) => Math.round(coordinate) + 0);

export const cornersOf = ([x1, y1], [x2, y2]) => [
  [x1, y1],
  [x2, y1],
  [x2, y2],
  [x1, y2],
];

/** The top left and bottom right corners of the box round some points. */
export const boundsOf = (points) =>
  [Math.min, Math.max].map((pick) => [0, 1].map((axis) => pick(...points.map((point) => point[axis]))));

const edgesOf = (outline) => outline.map((point, index) => [outline.at(index - 1), point]);

/** @type {(outline: number[][], point: number[]) => boolean} */
export function contains(outline, [x, y]) {
  const crossings = edgesOf(outline).filter(
    ([[x1, y1], [x2, y2]]) => y1 > y !== y2 > y && x < x1 + ((y - y1) * (x2 - x1)) / (y2 - y1),
  );
  return crossings.length % 2 === 1;
}

export const areaOf = (outline) =>
  Math.abs(edgesOf(outline).reduce((sum, [[x1, y1], [x2, y2]]) => sum + x1 * y2 - x2 * y1, 0)) / 2;

/** How far from `start` to `end` the place nearest to a point lies, from 0 to 1. */
export function shareAlong(start, end, [x, y]) {
  const projected = (x - start[0]) * (end[0] - start[0]) + (y - start[1]) * (end[1] - start[1]);
  return clamp(projected / (distance(start, end) ** 2 || 1), 0, 1);
}

export const distanceToLine = (start, end, point) =>
  distance(point, between(start, end, shareAlong(start, end, point)));

/** The index of the item whose `measure` is least, if that is within `reach`; otherwise -1. */
export function nearest(items, measure, reach) {
  const measures = items.map(measure);
  const least = Math.min(...measures);
  return least <= reach ? measures.indexOf(least) : -1;
}

/** The index of the corner that ends the edge nearest to a point, or -1. */
export const nearestEdge = (outline, point, reach) =>
  nearest(edgesOf(outline), ([start, end]) => distanceToLine(start, end, point), reach);

/** The outline with corner `held` moved `to` a point. Corners within `radius` along the outline follow in part. */
export function pulled(outline, held, to, radius) {
  let length = 0;
  const along = edgesOf(outline).map(([start, end]) => (length += distance(start, end)));
  return outline.map((corner, index) => {
    const apart = Math.abs(along[index] - along[held]);
    const share = Math.cos((Math.PI / 2) * Math.min(apart / radius, (length - apart) / radius, 1)) ** 2;
    return corner.map((value, axis) => value + share * (to[axis] - outline[held][axis]));
  });
}

export function* pixelsIn(outline) {
  const [[left, top], [right, bottom]] = boundsOf(outline).map(pixelOf);
  for (let y = top; y <= bottom; y++) for (let x = left; x <= right; x++) if (contains(outline, [x, y])) yield [x, y];
}

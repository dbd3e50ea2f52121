// An image's pixels: {width, height, values, isCelsius, extremes, range}.
// If the camera file is out of reach, the survey's own `picture` stands in for `values`, and `problem` says why.

import { clamp } from "../../lib/canvas.js";
import { message } from "../../lib/language.js";
import { request } from "../server.js";

const KEPT_FRAMES = 8;
export const LEAST_SPAN = 0.2;
const SAMPLED_VALUES = 20_000;
const frames = new Map();

export const bitmapOf = async (response) => createImageBitmap(await response.blob());

export async function loadFrame(view) {
  const key = `${view.id} ${view.pixels}`;
  const frame = frames.get(key) ?? (await fetchFrame(view));
  frames.delete(key);
  if (frame.values) frames.set(key, frame);
  if (frames.size > KEPT_FRAMES) frames.delete(frames.keys().next().value);
  return frame;
}

async function fetchFrame({ id, inspection: { width, height, error, source } }) {
  if (error) return { width: 1, height: 1, range: [0, 1], problem: message("This file could not be read.") };
  const frame = { width, height, isCelsius: source !== "relative" };
  try {
    const values = new Float32Array(await (await request(`images/${id}/pixels`)).arrayBuffer());
    return { ...frame, values, extremes: extremesOf(values), range: rangeOf(values) };
  } catch (failure) {
    const picture = await bitmapOf(await request(`images/${id}/pictures/thermal`));
    return {
      ...frame,
      picture,
      range: [0, 1],
      problem: message("Showing the stored picture. {why}", { why: failure.message }),
    };
  }
}

const widened = (low, high) => [low, Math.max(high, low + LEAST_SPAN)];

function extremesOf(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (value < low) low = value;
    if (value > high) high = value;
  }
  return low <= high ? widened(low, high) : [0, 1];
}

/** Evenly spread values, sorted, without the unmeasured. */
export function sampleOf(values) {
  const stride = Math.ceil(values.length / SAMPLED_VALUES) | 1;
  const sample = Float32Array.from({ length: Math.ceil(values.length / stride) }, (_, index) => values[index * stride]);
  return sample.filter(Number.isFinite).sort();
}

/**
 * A range that leaves out the few coldest and hottest values.
 * @type {(values: Float32Array, shares?: number[]) => number[]}
 */
export function rangeOf(values, [lowShare, highShare] = [0.01, 0.999]) {
  const sample = sampleOf(values);
  const at = (share) => sample[Math.round(share * (sample.length - 1))];
  return sample.length ? widened(at(lowShare), at(highShare)) : [0, 1];
}

/** @type {(frame: any, pixel: number[]) => number | undefined} */
export const valueAt = ({ values, width, height }, [x, y]) =>
  values && x >= 0 && y >= 0 && x < width && y < height ? values[y * width + x] : undefined;

export const withinFrame = ({ width, height }, [x, y]) => [clamp(x, 0, width - 1), clamp(y, 0, height - 1)];

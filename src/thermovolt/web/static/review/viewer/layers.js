// The pictures that the canvas stacks: the thermogram in its palette, the photo and the heating map.

import { language, message } from "../../lib/language.js";
import { request } from "../server.js";
import { state, update, watch } from "../state.js";
import { bitmapOf } from "./frames.js";

const UNMEASURED_GREY = 96;
/** @type {[number, number, number]} */
const HEATING_RGB = [40, 255, 90];
const FAINTEST_HEATING = 26;
const HEATING_KEY = message("The greener, the likelier voltage heating.");
const ALIGNMENT_NOTICES = {
  guessed: message("The photo’s alignment is a guess."),
  none: message("The photo is too dark to align, so all of it is shown."),
};

/** A canvas whose pixels `paint` fills in, as one little-endian RGBA number each. */
function painted({ width, height }, paint) {
  const image = new ImageData(width, height);
  paint(new Uint32Array(image.data.buffer));
  const canvas = new OffscreenCanvas(width, height);
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

const packed = (red, green, blue, alpha = 255) => (alpha << 24) | (blue << 16) | (green << 8) | red;

/** @type {(frame: any, range: number[], paletteName: string) => OffscreenCanvas} */
export function colourise(frame, [low, high], paletteName) {
  const rgb = state.catalogue.palettes[paletteName];
  const colours = Uint32Array.from({ length: rgb.length / 3 }, (_, level) =>
    packed(...rgb.slice(3 * level, 3 * level + 3)),
  );
  const [top, grey] = [colours.length - 1, packed(UNMEASURED_GREY, UNMEASURED_GREY, UNMEASURED_GREY)];
  const [gain, { values }] = [top / (high - low), frame];
  return painted(frame, (pixels) => {
    for (let index = 0; index < values.length; index++) {
      const level = (values[index] - low) * gain;
      pixels[index] = Number.isNaN(level) ? grey : colours[Math.round(Math.min(Math.max(level, 0), top))];
    }
  });
}

async function fetchHeating(view, frame) {
  const levels = new Uint8Array(await (await request(`images/${view.id}/heating`)).arrayBuffer());
  const picture = painted(frame, (pixels) =>
    pixels.set(Uint32Array.from(levels, (level) => packed(...HEATING_RGB, level))),
  );
  const isBlank = levels.every((level) => level < FAINTEST_HEATING);
  return {
    picture,
    notice: isBlank ? message("The heating map is blank: no column that could be judged shows a fault.") : HEATING_KEY,
  };
}

async function fetchPhoto(view) {
  const response = await request(`images/${view.id}/photo`);
  return { picture: await bitmapOf(response), notice: ALIGNMENT_NOTICES[response.headers.get("X-Alignment")] };
}

/** Keep `state[name]` as {picture, notice} for what `subject` gives, fetching it only while it is wanted. */
function keepLayer(name, subject, isWanted, fetchLayer) {
  let [held, isAskedFor] = [null, false];
  watch(["view", "frame", "showHeating", "blend"], async () => {
    if (subject() !== held) {
      [held, isAskedFor] = [subject(), false];
      update({ [name]: null });
    }
    if (isAskedFor || !isWanted() || !state.frame?.values) return;
    isAskedFor = true;
    const askedAbout = held;
    const layer = await fetchLayer(state.view, state.frame).catch((error) => ({
      notice: message("{problem}.", { problem: error.message }),
    }));
    if (askedAbout === held) update({ [name]: layer });
  });
}

export function mountLayers() {
  keepLayer(
    "heating",
    () => state.view,
    () => state.showHeating,
    fetchHeating,
  );
  keepLayer(
    "photo",
    () => `${state.view?.id} ${language.code}`,
    () => state.blend > 0,
    fetchPhoto,
  );
}

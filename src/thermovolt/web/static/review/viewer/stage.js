// The middle of the page: the toolbar, the canvas and the status line.

import { begin, redrawer } from "../../lib/canvas.js";
import { byId, controlById, fill, options, tail } from "../../lib/dom.js";
import { message } from "../../lib/language.js";
import { commandButton } from "../commands.js";
import { state, update, watch, whenWorded } from "../state.js";
import { degreeSymbol, degrees, difference, listed, paletteChoices, temperature } from "../wording.js";
import { projection } from "./camera.js";
import { mountChart } from "./chart.js";
import { valueAt } from "./frames.js";
import { pixelOf } from "./geometry.js";
import { colourise, mountLayers } from "./layers.js";
import { drawOverlay } from "./overlay.js";
import { mountPointer } from "./pointer.js";
import { mountScale } from "./scale.js";
import { TOOLS } from "./tools.js";

/** From this many screen pixels to one of the image's, each is shown as the square that it is. */
const BLOCKY_RATIO = 7;
const DRAWN_FROM = [
  "catalogue",
  "view",
  "frame",
  "range",
  "palette",
  "camera",
  "sketch",
  "findingId",
  "equipmentId",
  "markIndex",
  "showOutlines",
  "showHeating",
  "heating",
  "blend",
  "photo",
];

let thermogram = null;
let pointerAt = null;

function draw() {
  const { pen, width, height } = begin(byId("canvas"));
  const { frame, heating, photo } = state;
  if (!frame?.values && !frame?.picture) return fill(byId("zoom"));
  thermogram ??= frame.picture ?? colourise(frame, state.range, state.palette);
  const { ratio, toScreen } = projection();
  const place = [...toScreen([-0.5, -0.5]), frame.width * ratio, frame.height * ratio];
  pen.imageSmoothingEnabled = ratio < BLOCKY_RATIO;
  pen.drawImage(thermogram, ...place);
  pen.imageSmoothingEnabled = true;
  if (photo?.picture) Object.assign(pen, { globalAlpha: state.blend }).drawImage(photo.picture, ...place);
  pen.globalAlpha = 1;
  if (state.showHeating && heating?.picture) pen.drawImage(heating.picture, ...place);
  drawOverlay(pen, [width, height], toScreen);
  return fill(byId("zoom"), `${Math.round(100 * ratio)} %`);
}

function showCursor(point = pointerAt) {
  pointerAt = point;
  const pixel = point && pixelOf(point);
  const value = pixel ? valueAt(state.frame, pixel) : undefined;
  const reading = !state.frame.isCelsius
    ? message("no temperatures")
    : Number.isNaN(value)
      ? message("not measured")
      : temperature(value);
  fill(byId("cursor"), value !== undefined && listed(pixel.join(", "), reading));
}

function showStatus() {
  const [low, high] = state.range;
  fill(byId("image-name"), tail(state.view.name));
  const [level, span] = [`${degrees((low + high) / 2)} ${degreeSymbol()}`, difference(high - low)];
  fill(byId("range"), state.frame.isCelsius && message("Level {level} · span {span}", { level, span }));
  showCursor();
}

function showText(id, text) {
  Object.assign(byId(id), { hidden: !text, textContent: text });
}

function showNotice() {
  const notices = [
    state.frame?.problem,
    state.blend > 0 && state.photo?.notice,
    state.showHeating && state.heating?.notice,
  ];
  showText("notice", notices.filter(Boolean).join(" "));
}

function drawToolbar() {
  fill(
    byId("tools"),
    [...Object.keys(TOOLS), "fit", "keepView"].map((name) => commandButton(name)),
  );
  fill(
    byId("layers"),
    ["outlines", "heating", "photo"].map((name) => commandButton(name)),
  );
  fill(byId("palette"), options(paletteChoices(), state.palette));
}

function mountToolbar() {
  const [palette, blend] = ["palette", "blend"].map(controlById);
  whenWorded(drawToolbar);
  blend.valueAsNumber = state.blend;
  palette.addEventListener("change", () => update({ palette: palette.value }));
  blend.addEventListener("input", () => update({ blend: blend.valueAsNumber }));
  watch(["palette"], () => (palette.value = state.palette));
  watch(["blend"], () => (blend.valueAsNumber = state.blend));
}

export function mountStage() {
  let shownImage = null;
  watch(["view"], () => {
    if (state.view.id === shownImage) return;
    shownImage = state.view.id;
    update({ sketch: null });
  });
  watch(["frame", "range", "palette"], () => (thermogram = null));
  watch(DRAWN_FROM, redrawer(byId("canvas"), draw));
  watch(["view", "range"], showStatus);
  watch(["catalogue", "frame", "blend", "photo", "showHeating", "heating"], showNotice);
  watch(["tool"], () => update({ sketch: null }));
  watch(["catalogue", "tool", "sketch", "view"], () => showText("hint", TOOLS[state.tool].hint?.()));
  mountPointer(byId("canvas"), showCursor);
  for (const mount of [mountToolbar, mountLayers, mountScale, mountChart]) mount();
}

// The images without findings, a screenful at a time, to be looked over and ticked off.

import { clamp } from "../lib/canvas.js";
import { button, byId, el, fill, tail } from "../lib/dom.js";
import { message } from "../lib/language.js";
import { commandButton } from "./commands.js";
import { refreshSurvey, visit } from "./navigation.js";
import { namesOf } from "./rows.js";
import { pictureAddress, put } from "./server.js";
import { state, update, watch, whenWorded } from "./state.js";
import { say } from "./toasts.js";
import { listed, standing } from "./wording.js";

/** Five across and four down, as in grid.css. */
const PAGE_IMAGES = 20;

export const gridImages = () =>
  state.survey?.images.filter(({ verdict, error }) => verdict !== "findings" && !error) ?? [];

const onPage = () => gridImages().slice(state.gridPage * PAGE_IMAGES, (state.gridPage + 1) * PAGE_IMAGES);
const pageOf = (index) => Math.floor(Math.max(index, 0) / PAGE_IMAGES);
const firstUnseen = () => gridImages().findIndex(({ seen }) => !seen);
const lastPage = () => pageOf(gridImages().length - 1);

const seenInWords = () =>
  message("Seen {done:,} of {total:,} images without findings", {
    done: gridImages().filter(({ seen }) => seen).length,
    total: gridImages().length,
  });

export const openGrid = () => update({ gridPage: pageOf(firstUnseen()), tool: "select" });
export const closeGrid = () => update({ gridPage: null });
export const turnPage = (by) => update({ gridPage: clamp(state.gridPage + by, 0, lastPage()) });

async function markSeen(images, seen) {
  await put("seen", { json: { images: images.map(({ id }) => id), seen } });
  await refreshSurvey();
}

export async function markPageSeen() {
  // A picture that has yet to load was not seen.
  if (![...byId("grid-images").querySelectorAll("img")].every(({ complete }) => complete)) return;
  update({ busy: true });
  await markSeen(onPage(), true).finally(() => update({ busy: false }));
  if (firstUnseen() >= 0) return openGrid();
  closeGrid();
  say(seenInWords());
}

function tile(image) {
  const { name, place } = namesOf(image);
  const { text, tone } = standing(image);
  const show = () => {
    closeGrid();
    return visit(image.id);
  };
  return el(
    "figure",
    { "data-tone": tone },
    button(el("img", { src: pictureAddress(image, "thermal"), alt: name }), show, { title: place || name }),
    el(
      "figcaption",
      {},
      el("input", {
        type: "checkbox",
        checked: image.seen,
        "aria-label": message("Seen {name}", { name }),
        onchange: () => markSeen([image], !image.seen),
      }),
      tail(name),
      image.verdict !== "healthy" && el("b", {}, text),
    ),
  );
}

function draw() {
  byId("grid").hidden = state.gridPage === null;
  if (state.gridPage === null) return;
  if (state.gridPage > lastPage()) return turnPage(0);
  fill(
    byId("grid-count"),
    listed(seenInWords(), message("screen {number} of {total}", { number: state.gridPage + 1, total: lastPage() + 1 })),
  );
  fill(byId("grid-images"), onPage().map(tile));
}

export function mountGrid() {
  const withKey = (name) => commandButton(name, { showKey: true });
  whenWorded(() => fill(byId("grid-commands"), ["previousPage", "nextPage", "seen", "closeGrid"].map(withKey)));
  watch(["gridPage", "survey"], draw);
}

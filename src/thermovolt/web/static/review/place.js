// The place in the survey, kept in the address so that it outlives a reload.

import { FILTERS } from "./rows.js";
import { state, watch } from "./state.js";

/** Browsers refuse to change the address as fast as a held key would. */
const SETTLE_MS = 150;

/** {list, filter, search, image, finding}, or null. */
export function keptPlace() {
  const { list, filter, search = "", image, finding } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const isKnown = Object.hasOwn(FILTERS, list) && Object.hasOwn(FILTERS[list], filter);
  return isKnown ? { list, filter, search, image: Number(image), finding } : null;
}

function keep() {
  const { list, filter, search, current, findingId } = state;
  const place = Object.entries({ list, filter, search, image: current?.image, finding: findingId });
  history.replaceState(null, "", `#${new URLSearchParams(place.filter(([, value]) => value))}`);
}

export function mountPlace() {
  let timer;
  watch(["list", "filter", "search", "view", "findingId"], () => {
    clearTimeout(timer);
    timer = setTimeout(keep, SETTLE_MS);
  });
}

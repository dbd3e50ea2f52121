// Keeping the page current with other tabs, with a run in progress, and with a server that was restarted.

import { refreshAll } from "./navigation.js";
import { get } from "./server.js";
import { state, update } from "./state.js";

const POLL_MS = 1500;
let timer;

async function check() {
  clearTimeout(timer);
  try {
    if (!(document.hidden || state.busy) && (await get("revision")) !== state.survey.revision) await refreshAll();
    update({ offline: null });
  } catch (error) {
    update({ offline: error.message });
  }
  clearTimeout(timer);
  timer = setTimeout(check, POLL_MS);
}

export function keepCurrent() {
  addEventListener("focus", check);
  timer = setTimeout(check, POLL_MS);
}

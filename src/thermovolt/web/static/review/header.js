// The survey's name, totals and progress, and the welcome that an empty survey shows.

import { button, byId, el, fill, icon } from "../lib/dom.js";
import { count, message, plural } from "../lib/language.js";
import { commandButton } from "./commands.js";
import { refreshAll } from "./navigation.js";
import { languagePicker } from "./picker.js";
import { get } from "./server.js";
import { state, update, watch, whenWorded } from "./state.js";
import { hush } from "./toasts.js";
import { addChosen } from "./uploads.js";

/** Each with its tone and its words, worst first. */
const TOTALS = {
  critical: ["critical", (n) => plural("{count:,} critical", "{count:,} critical", n)],
  serious: ["serious", (n) => plural("{count:,} serious", "{count:,} serious", n)],
  undetermined: ["undetermined", (n) => plural("{count:,} undetermined", "{count:,} undetermined", n)],
  minor: ["minor", (n) => plural("{count:,} minor", "{count:,} minor", n)],
  healthy: ["good", (n) => plural("{count:,} healthy", "{count:,} healthy", n)],
  not_judged: ["neutral", (n) => plural("{count:,} not judged", "{count:,} not judged", n)],
  failed: ["failed", (n) => plural("{count:,} failed", "{count:,} failed", n)],
};

function total(number, tone, say) {
  const [before, after] = String(say(number)).split(count(number));
  return el("span", { "data-tone": tone }, before, el("b", {}, count(number)), after);
}

function drawTotals() {
  const { name, counts } = state.survey;
  document.title = `${name} · thermovolt`;
  fill(byId("survey-name"), name);
  fill(
    byId("totals"),
    Object.entries(TOTALS).map(([code, [tone, say]]) => counts[code] > 0 && total(counts[code], tone, say)),
  );
}

function progress() {
  const { intake, findings, counts } = state.survey;
  if (state.upload) return { text: message("Copying {done:,} of {total:,}", state.upload), ...state.upload };
  if (intake.running) {
    return {
      text: intake.total ? message("Inspecting {done:,} of {total:,}", intake) : message("Inspecting"),
      ...intake,
    };
  }
  const reviewed = { done: findings.length - counts.unreviewed, total: findings.length };
  return findings.length ? { text: message("Reviewed {done:,} of {total:,}", reviewed), ...reviewed } : null;
}

function drawProgress() {
  const { text, done, total } = progress() ?? {};
  fill(byId("progress"), text && [text, el("progress", { value: done, max: total || 1, "aria-label": text })]);
  byId("welcome").hidden = state.survey.images.length > 0;
  fill(byId("welcome-title"), text ? `${text}…` : message("Drop camera files or a folder here"));
}

/** The page is not loaded again, so a note, a sketch, a selection or an upload goes on as it was. */
async function reword() {
  hush();
  update({ catalogue: await get("catalogue") });
  await refreshAll();
}

function drawFixedParts() {
  const commands = ["undo", "redo", "grid", "add", "files", "survey", "site", "help"].map((name) =>
    commandButton(name),
  );
  fill(byId("top-commands"), commands, languagePicker(reword), commandButton("report"));
  fill(
    byId("welcome"),
    icon("upload"),
    el("h2", { id: "welcome-title" }),
    el(
      "p",
      {},
      message(
        "Thermograms and their photos, with any context sheet, are copied into this survey’s folder and inspected there.",
      ),
    ),
    el(
      "div.group.wrap",
      {},
      button(message("Choose files"), () => addChosen(), { class: "primary" }),
      button(message("Choose a folder"), () => addChosen({ webkitdirectory: true })),
    ),
  );
}

export function mountHeader() {
  whenWorded(drawFixedParts);
  watch(["survey"], drawTotals);
  watch(["survey", "upload"], drawProgress);
  watch(["offline"], () => Object.assign(byId("offline"), { hidden: !state.offline, textContent: state.offline }));
  watch(["busy"], () => document.body.setAttribute("aria-busy", String(state.busy)));
}

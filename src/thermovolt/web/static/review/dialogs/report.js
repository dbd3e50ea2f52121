// The survey's details and logo, and its documents.

import { button, el } from "../../lib/dom.js";
import { refreshAll } from "../navigation.js";
import { section } from "../panels/blocks.js";
import { beforeLeaving, get, post, put } from "../server.js";
import { state } from "../state.js";
import { chooseFiles } from "../uploads.js";
import { counted } from "../wording.js";
import { choiceField, field, showDialog, textField } from "./dialog.js";

const DETAILS = {
  title: "Title",
  client: "Client",
  site: "Site",
  job: "Job number",
  company: "Your company",
  thermographer: "Thermographer",
  qualification: "Qualification",
  assistants: "Assistants",
  calibration: "Camera’s calibration",
  weather: "Weather",
};
const DOCUMENTS = {
  "report.pdf": "PDF",
  "report.docx": "Word",
  "report.xlsx": "Excel",
  "report.html": "HTML",
  "findings.csv": "CSV",
  "results.json": "JSON",
  "labels.json": "Training labels",
};

/** Returns a function that saves whatever in a form differs from what is `kept`. */
function saverOf(kept) {
  async function saveOne(name, value) {
    const was = kept[name];
    kept[name] = value;
    try {
      await put(`presentation/${name}`, { json: { value, was } });
    } catch (error) {
      kept[name] = await get("presentation").then(
        ({ choices }) => choices[name],
        () => was,
      );
      throw new Error(`${error.message}. Go on to keep yours.`);
    }
  }
  let saving = Promise.resolve([]);
  const saveChanged = (form) =>
    Promise.all(
      [...new FormData(form)]
        .filter(([name, value]) => value !== kept[name])
        .map(([name, value]) => saveOne(name, value)),
    );
  return (form) => {
    saving = Promise.allSettled([saving]).then(() => saveChanged(form));
    return saving;
  };
}

async function download(name) {
  const notices = await post(`documents/${name}`);
  el("a", { href: `/review/documents/${name}`, download: name }).click();
  return [`Wrote ${name}; a copy is in the survey’s folder.`, ...notices].join("\n");
}

function logoRow(hasLogo, attempt) {
  const preview = el("img.logo", { alt: "Logo" });
  const removal = button("Remove logo", () => attempt(() => setLogo(new Blob())));
  function show(isSet) {
    preview.hidden = removal.hidden = !isSet;
    if (isSet) preview.src = `/review/logo?at=${Date.now()}`;
  }
  async function setLogo(file) {
    await put("logo", { file });
    show(file.size > 0);
  }
  async function choose() {
    const [file] = await chooseFiles({ accept: "image/png, image/jpeg" });
    await attempt(() => setLogo(file));
  }
  show(hasLogo);
  return el("div.group.wrap", {}, button("Choose a logo", choose), removal, preview);
}

export async function showReport() {
  const { choices, has_logo } = await get("presentation");
  const save = saverOf({ ...choices });
  const closing = new AbortController();
  const { unreviewed } = state.survey.counts;
  const documentButton =
    (attempt) =>
    ([name, text]) =>
      button(text, () => attempt((form) => save(form).then(() => download(name))));
  const content = (attempt) => [
    unreviewed > 0 &&
      el("p.callout", { "data-tone": "minor" }, `${counted(unreviewed, "finding")} will be marked as not reviewed.`),
    el(
      "div.fields",
      { onchange: ({ target }) => save(target.form).catch((error) => attempt(() => Promise.reject(error))) },
      Object.entries(DETAILS).map(([name, title]) => textField(title, name, { value: choices[name], maxlength: 300 })),
      choiceField(
        "Unit",
        "unit",
        [
          ["C", "Celsius"],
          ["F", "Fahrenheit"],
        ],
        choices.unit,
      ),
      choiceField(
        "Paper",
        "paper",
        [
          ["a4", "A4"],
          ["letter", "Letter"],
        ],
        choices.paper,
      ),
      field(
        "Remarks for the summary",
        el("textarea", { name: "remarks", rows: 3, maxlength: 10_000 }, choices.remarks),
        true,
      ),
    ),
    logoRow(has_logo, attempt),
    section(
      "Write and download",
      el("div.group.documents", {}, Object.entries(DOCUMENTS).map(documentButton(attempt))),
    ),
  ];
  const shown = showDialog({ title: "Report", content, mayClose: save, isWide: true });
  beforeLeaving(() => save(document.querySelector("dialog form")), { signal: closing.signal });
  await shown;
  closing.abort();
  await refreshAll();
}

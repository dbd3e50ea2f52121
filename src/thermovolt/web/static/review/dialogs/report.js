// The survey's details, logo and Word template, and its documents.

import { button, el } from "../../lib/dom.js";
import { inRow, language, message, plural } from "../../lib/language.js";
import { refreshAll } from "../navigation.js";
import { section } from "../panels/blocks.js";
import { languageNames, rememberLanguage } from "../picker.js";
import { beforeLeaving, get, post, put } from "../server.js";
import { state } from "../state.js";
import { chooseFiles } from "../uploads.js";
import { choiceField, field, showDialog, textField } from "./dialog.js";

const DETAILS = {
  title: message("Title"),
  client: message("Client"),
  site: message("Site"),
  job: message("Job number"),
  company: message("Your company"),
  thermographer: message("Thermographer"),
  qualification: message("Qualification"),
  assistants: message("Assistants"),
  calibration: message("Camera’s calibration"),
  weather: message("Weather"),
};
const DOCUMENTS = {
  "report.pdf": "PDF",
  "report.docx": "Word",
  "report.xlsx": "Excel",
  "report.html": "HTML",
  "findings.csv": "CSV",
  "results.json": "JSON",
  "labels.json": message("Training labels"),
};

/** Returns a function that saves whatever in a form differs from what is `kept`, or else from `defaults`. */
function saverOf(kept) {
  async function saveOne(name, value) {
    const was = kept[name];
    kept[name] = value;
    // The page would otherwise follow its report into a language that the reviewer may not read.
    if (name === "language") rememberLanguage();
    try {
      await put(`presentation/${name}`, { json: { value, was } });
    } catch (error) {
      kept[name] = await get("presentation").then(
        ({ choices }) => choices[name],
        () => was,
      );
      throw new Error(message("{problem}. Go on to keep yours.", { problem: error.message }));
    }
  }
  let saving = Promise.resolve([]);
  const saveChanged = (form, defaults) =>
    Promise.all(
      [...new FormData(form)]
        .filter(([name, value]) => value !== (kept[name] || defaults[name] || ""))
        .map(([name, value]) => saveOne(name, value)),
    );
  // Until a report's language is chosen, the page's is offered, and is saved only when a document is written in it.
  return (form, defaults = { language: language.code }) => {
    saving = Promise.allSettled([saving]).then(() => saveChanged(form, defaults));
    return saving;
  };
}

async function download(name) {
  const notices = await post(`documents/${name}`);
  el("a", { href: `/review/documents/${name}`, download: name }).click();
  return [message("Wrote {name}; a copy is in the survey’s folder.", { name }), ...notices].join("\n");
}

/** A file that the survey keeps for its documents. `sign` is shown while there is one, and `renew` keeps it true. */
function keptFileRow({ path, accept, choosing, removing, sign, renew = () => {} }, isKept, attempt) {
  const removal = button(removing, () => attempt(() => keep(new Blob())));
  function show(isSet) {
    sign.hidden = removal.hidden = !isSet;
    if (isSet) renew();
  }
  async function keep(file) {
    await put(path, { file });
    show(file.size > 0);
  }
  async function choose() {
    const [file] = await chooseFiles({ accept });
    await attempt(() => keep(file));
  }
  show(isKept);
  return el("div.group.wrap", {}, button(choosing, choose), removal, sign);
}

function logoRow(isKept, attempt) {
  const sign = el("img.logo", { alt: message("Logo") });
  const renew = () => sign.setAttribute("src", `/review/logo?at=${Date.now()}`);
  const words = { choosing: message("Choose a logo"), removing: message("Remove logo") };
  return keptFileRow({ path: "logo", accept: "image/png, image/jpeg", ...words, sign, renew }, isKept, attempt);
}

function templateRow(isKept, attempt) {
  const sign = el("span.muted", {}, message("Your template is in use."));
  const words = { choosing: message("Choose a Word template"), removing: message("Remove template") };
  const hint = message(
    "The report goes where {place} stands in it, or else at its end. Fields such as {fields} are filled.",
    {
      place: "{{report}}",
      fields: inRow(["{{client}}", "{{site}}", "{{job}}", "{{date}}"]),
    },
  );
  const row = keptFileRow({ path: "template", accept: ".docx, .dotx", ...words, sign }, isKept, attempt);
  return [row, el("small", {}, hint)];
}

export async function showReport() {
  const { choices, has_logo, has_template } = await get("presentation");
  const save = saverOf({ ...choices });
  const closing = new AbortController();
  const { unreviewed } = state.survey.counts;
  const documentButton =
    (attempt) =>
    ([name, text]) =>
      button(text, () => attempt((form) => save(form, { language: "en" }).then(() => download(name))));
  const content = (attempt) => [
    unreviewed > 0 &&
      el(
        "p.callout",
        { "data-tone": "minor" },
        plural(
          "{count:,} finding will be marked as not reviewed.",
          "{count:,} findings will be marked as not reviewed.",
          unreviewed,
        ),
      ),
    el(
      "div.fields",
      { onchange: ({ target }) => save(target.form).catch((error) => attempt(() => Promise.reject(error))) },
      Object.entries(DETAILS).map(([name, title]) => textField(title, name, { value: choices[name], maxlength: 300 })),
      choiceField(message("Language of the report"), "language", languageNames(), choices.language || language.code),
      choiceField(
        message("Temperature unit"),
        "unit",
        [
          ["C", message("Celsius")],
          ["F", message("Fahrenheit")],
        ],
        choices.unit,
      ),
      choiceField(
        message("Paper"),
        "paper",
        [
          ["a4", "A4"],
          ["letter", message("US Letter")],
        ],
        choices.paper,
      ),
      field(
        message("Remarks for the summary"),
        el("textarea", { name: "remarks", rows: 3, maxlength: 10_000 }, choices.remarks),
        true,
      ),
    ),
    el("div.kept-files", {}, logoRow(has_logo, attempt), templateRow(has_template, attempt)),
    section(
      message("Write and download"),
      el("div.group.documents", {}, Object.entries(DOCUMENTS).map(documentButton(attempt))),
    ),
  ];
  const shown = showDialog({ title: message("Report"), content, mayClose: save, isWide: true });
  beforeLeaving(() => save(document.querySelector("dialog form")), { signal: closing.signal });
  await shown;
  closing.abort();
  await refreshAll();
}

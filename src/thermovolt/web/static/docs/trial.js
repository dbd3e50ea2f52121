// A form that sends a real request and shows the answer.

import { el, fill } from "../lib/dom.js";

/** With an `example` the body is JSON; otherwise it is a form of `fields`, each [name, isFile]. */
export function trial(method, path, { example, fields }) {
  const answer = el("pre", { hidden: true });
  const json = example && el("textarea", { rows: 4, "aria-label": "Body" }, JSON.stringify(example));
  const input = ([name, isFile]) => el("label", {}, name, el("input", { name, type: isFile ? "file" : "text" }));

  function contentOf(form) {
    if (json) return { body: json.value, headers: { "Content-Type": "application/json" } };
    if (!fields) return {};
    const body = new FormData();
    for (const [name, value] of new FormData(form)) if (value.name ?? value) body.append(name, value);
    return { body };
  }

  async function onsubmit(event) {
    event.preventDefault();
    answer.hidden = false;
    fill(answer, "Waiting…");
    try {
      const response = await fetch(path, { method, ...contentOf(event.target) });
      const isJson = response.headers.get("Content-Type") === "application/json";
      const text = isJson ? JSON.stringify(await response.json(), null, 2) : await response.text();
      fill(answer, `${response.status} ${response.statusText}\n\n${text}`);
    } catch {
      fill(answer, "The server does not answer.");
    }
  }

  const form = el("form", { onsubmit }, json ?? fields?.map(input), el("button.primary", {}, "Send"), answer);
  return el("details", {}, el("summary", {}, "Try it"), form);
}

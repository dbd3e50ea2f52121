// The API's reference, drawn from its OpenAPI description.

import { badge, byId, el, fill } from "../lib/dom.js";
import { trial } from "./trial.js";

const description = await (await fetch("/openapi.json")).json();
const { schemas } = description.components;

const nameOf = (reference) => reference.split("/").at(-1);
const resolved = (schema) => (schema.$ref ? schemas[nameOf(schema.$ref)] : schema);
const joined = (parts, between) => parts.flatMap((part, index) => (index ? [between, part] : [part]));

/** Text in which `backticks` mark code. */
const prose = (text = "") => text.split("`").map((part, index) => (index % 2 ? el("code", {}, part) : part));

function typeOf(schema) {
  if (schema.$ref) return el("a", { href: `#${nameOf(schema.$ref)}` }, nameOf(schema.$ref));
  if (schema.anyOf) return joined(schema.anyOf.map(typeOf), " | ");
  if (schema.enum || "const" in schema)
    return (schema.enum ?? [schema.const]).map((value) => JSON.stringify(value)).join(" | ");
  if (schema.prefixItems) return ["[", joined(schema.prefixItems.map(typeOf), ", "), "]"];
  if (schema.items) return ["[", typeOf(schema.items), ", …]"];
  return schema.contentMediaType || schema.format === "binary" ? "file" : (schema.type ?? "any");
}

function fieldsOf({ properties = {}, required = [] }) {
  const row = ([name, schema]) =>
    el(
      "tr",
      {},
      el("td", {}, el("code", {}, name), required.includes(name) && el("small", {}, "required")),
      el("td", {}, el("code.muted", {}, typeOf(schema)), schema.description && el("p", {}, prose(schema.description))),
    );
  return el("table", {}, Object.entries(properties).map(row));
}

function answersOf(responses) {
  const row = ([status, { description: meaning, content }]) => {
    const { schema } = Object.values(content)[0];
    return el(
      "tr",
      {},
      el("td", {}, el("code", {}, status)),
      el("td", {}, status === "200" ? el("code", {}, typeOf(schema)) : prose(meaning)),
    );
  };
  return el("table", {}, Object.entries(responses).map(row));
}

function operationSection({ path, method, operationId, summary, description: details, requestBody, responses }) {
  const [mediaType, body] = Object.entries(requestBody?.content ?? {})[0] ?? [];
  const fields = body && Object.entries(resolved(body.schema).properties);
  return el(
    "section",
    { id: operationId },
    el("h2", {}, summary),
    el("p", {}, badge(method, method === "GET" ? "good" : "serious"), " ", el("code", {}, path)),
    details && el("p", {}, prose(details)),
    body && [el("h3", {}, `Body, as ${mediaType}`), fieldsOf(resolved(body.schema))],
    el("h3", {}, "Answers"),
    answersOf(responses),
    trial(method, path, {
      example: body?.example,
      fields: fields?.map(([name, schema]) => [name, [typeOf(schema)].flat(Infinity)[0] === "file"]),
    }),
  );
}

const operations = Object.entries(description.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, operation]) => ({ path, method: method.toUpperCase(), ...operation })),
);
const records = Object.entries(schemas).filter(([name]) => !name.startsWith("Body_"));
const { title, version, summary } = description.info;

fill(
  byId("contents"),
  el("h3", {}, "Endpoints"),
  operations.map((operation) => el("a", { href: `#${operation.operationId}` }, operation.summary)),
  el("h3", {}, "Records"),
  records.map(([name]) => el("a", { href: `#${name}` }, name)),
);
fill(
  byId("docs"),
  el(
    "section",
    {},
    el("h1", {}, el("img", { src: "/static/logo.svg", alt: "", width: 30 }), `${title} API`, el("small", {}, version)),
    el("p", {}, summary, " ", el("a", { href: "/openapi.json" }, "openapi.json")),
  ),
  operations.map(operationSection),
  records.map(([name, schema]) =>
    el("section", { id: name }, el("h2", {}, name), el("p.muted", {}, prose(schema.description)), fieldsOf(schema)),
  ),
);

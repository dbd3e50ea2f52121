// Figures in the survey's units, and codes as words.

import { state } from "./state.js";

const FAHRENHEIT_PER_KELVIN = 1.8;
const FREEZING_F = 32;
const inFahrenheit = () => state.survey.fahrenheit;

export const degreeUnit = () => (inFahrenheit() ? "F" : "C");
export const degreeSymbol = () => `°${degreeUnit()}`;
export const fromCelsius = (celsius) => (inFahrenheit() ? celsius * FAHRENHEIT_PER_KELVIN + FREEZING_F : celsius);

export const signed = (text) => String(text).replace("-", "−");

/** A temperature as it would be typed; empty if it is not known. */
export const typed = (celsius) => (Number.isFinite(celsius) ? signed(fromCelsius(celsius).toFixed(1)) : "");

/** A temperature without its unit. */
export const degrees = (celsius) => typed(celsius) || "–";

/** A temperature of the image in view, marked if it is an estimate. */
export const temperature = (celsius) =>
  Number.isFinite(celsius) ? `${state.view.qualifier}${degrees(celsius)} ${degreeSymbol()}` : "–";

export const difference = (kelvin) =>
  inFahrenheit() ? `${(kelvin * FAHRENHEIT_PER_KELVIN).toFixed(1)} °F` : `${kelvin.toFixed(1)} K`;

export const label = (code) => code[0].toUpperCase() + code.slice(1).replaceAll("_", " ");
/** Equipment whose kind is unsure goes by its family. */
export const kindLabel = ({ kind, kind_sure }) => label(kind_sure ? kind : (state.catalogue.families[kind] ?? kind));
/** Codes as the [value, text] pairs of a list to choose from. */
export const labelled = (codes) => codes.map((code) => [code, label(code)]);
export const count = (number) => number.toLocaleString("en");
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const listed = (...texts) => texts.filter(Boolean).join(" · ");

/** Worst first. */
export const SEVERITIES = ["critical", "serious", "undetermined", "minor"];

/** The word and tone for an image's state. */
export function standing({ error, verdict, severity }) {
  if (error) return { text: "Failed", tone: "failed" };
  if (severity) return { text: label(severity), tone: severity };
  return { text: label(verdict), tone: verdict === "healthy" ? "good" : "neutral" };
}

export const keyName = (key) => key.replace("ArrowDown", "↓").replace("ArrowUp", "↑").replace("Escape", "Esc");

// Talking to the server.

import { language, message } from "../lib/language.js";

const UNAUTHORISED = 401;

/** Resolves to the response, or throws an error whose message the user can read. */
export async function request(path, { method = "GET", json = undefined, file = undefined } = {}) {
  const body = file ?? (json === undefined ? undefined : JSON.stringify(json));
  const headers = { "X-Language": language.code };
  if (body !== undefined) headers["Content-Type"] = file ? "application/octet-stream" : "application/json";
  // What is typed is saved as the page closes, so that request must outlive it.
  const keepalive = document.visibilityState === "hidden" && json !== undefined;
  const response = await fetch(`/review/${path}`, { method, headers, body, keepalive }).catch(() => {
    throw new Error(message("The server does not answer, so nothing can be saved. Is thermovolt still running?"));
  });
  if (response.ok) return response;
  const { status } = response;
  if (status === UNAUTHORISED) throw new Error(message("A token is needed: open the address that the server printed."));
  const { detail } = await response.json().catch(() => ({ detail: null }));
  if (!detail) throw new Error(message("The server failed ({status})", { status }));
  throw new Error(detail[0].toUpperCase() + detail.slice(1));
}

export const get = async (path) => (await request(path)).json();

export const post = async (path, json = {}) => (await request(path, { method: "POST", json })).json();

export const put = async (path, content) => (await request(path, { method: "PUT", ...content })).json();

/** `image` is a row of the survey's list. Its version makes the browser ask again when the picture may have changed. */
export const pictureAddress = ({ id, version }, name) => `/review/images/${id}/pictures/${name}?version=${version}`;

/** Run `save` when the page is left, closed or reloaded. */
export const beforeLeaving = (save, options = {}) =>
  document.addEventListener("visibilitychange", () => document.hidden && save(), options);

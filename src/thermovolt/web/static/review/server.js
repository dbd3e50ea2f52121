// Talking to the server.

/** Resolves to the response, or throws an error whose message the user can read. */
export async function request(path, { method = "GET", json = undefined, file = undefined } = {}) {
  const body = file ?? (json === undefined ? undefined : JSON.stringify(json));
  const headers = body === undefined ? {} : { "Content-Type": file ? "application/octet-stream" : "application/json" };
  const response = await fetch(`/review/${path}`, { method, headers, body }).catch(() => {
    throw new Error("The server does not answer. Is “thermovolt serve” still running?");
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({ detail: `the server failed (${response.status})` }));
  throw new Error(detail[0].toUpperCase() + detail.slice(1));
}

export const get = async (path) => (await request(path)).json();

export const post = async (path, json = {}) => (await request(path, { method: "POST", json })).json();

export const put = async (path, content) => (await request(path, { method: "PUT", ...content })).json();

export const pictureAddress = (image, name) => `/review/images/${image}/pictures/${name}`;

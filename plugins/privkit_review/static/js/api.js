// Requests to privkit. Addresses are relative, so each one carries the token.

const NOT_YET = 202;
const FORBIDDEN = 403;

export class GoneError extends Error {}

async function ask(path, options) {
  const response = await fetch(path, options).catch((error) => {
    throw error.name === "AbortError" ? error : new GoneError("privkit does not answer.");
  });
  if (response.status === FORBIDDEN) throw new GoneError(await response.text());
  if (!response.ok) throw new Error(await response.text());
  return response;
}

// A video is decoded a little further with each request.
export async function get(path, signal) {
  for (;;) {
    const response = await ask(path, { signal });
    if (response.status !== NOT_YET) return response;
  }
}

export async function getJson(path, signal) {
  return (await get(path, signal)).json();
}

export async function getPicture(path, signal) {
  return createImageBitmap(await (await get(path, signal)).blob());
}

// `keepalive` lets a choice arrive even if the tab is closed the moment after.
export async function post(path, body = {}) {
  const options = { method: "POST", body: JSON.stringify(body), keepalive: true };
  return (await ask(path, options)).json();
}

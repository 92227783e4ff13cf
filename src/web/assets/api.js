// The line to the JSON API.

/** @param {string} name */
export function meta(name) {
  return document.querySelector(`meta[name="${name}"]`)?.getAttribute("content") ?? "";
}

/**
 * Sends a Blob as it is and anything else as JSON. A refusal is thrown, with the server's words.
 * @param {string} method
 * @param {string} url
 * @param {unknown} [body]
 * @returns {Promise<any>} the parsed answer, or null if it is empty
 */
export async function request(method, url, body) {
  const raw = body instanceof Blob;
  const response = await fetch(url, {
    method,
    headers: {
      "x-csrf-token": meta("csrf-token"),
      "content-type": raw ? "application/octet-stream" : "application/json",
    },
    body: raw ? body : JSON.stringify(body),
  }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  // The login has ended. Asking for the page again leads to the form, and then back here.
  if (response.status === 401) location.reload();
  const answer = await response.json().catch(() => null);
  if (!response.ok) throw new Error(answer?.error ?? `The server answered ${response.status}.`);
  return answer;
}

/** @param {string} url */
export const get = (url) => request("GET", url);

/**
 * A template tag that escapes each value as one part of a path.
 * @param {TemplateStringsArray} parts
 * @param {(string | number)[]} values
 */
export function path(parts, ...values) {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

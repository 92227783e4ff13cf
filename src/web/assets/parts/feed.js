// The server's live events. One connection serves the page, for as long as that is visible.

import { get } from "../api.js";

const RETRY = 2000;
const events = new EventTarget();
/** @type {EventSource | undefined} */
let source;
/** @type {Status | undefined} */
let status;

/**
 * @template {keyof LiveEvents} Name
 * @param {Name} name
 * @param {(data: LiveEvents[Name]) => void} listener told the latest status at once
 * @param {AbortSignal} [signal]
 */
export function listen(name, listener, signal) {
  const pass = (/** @type {Event} */ event) => listener(/** @type {CustomEvent} */ (event).detail);
  events.addEventListener(name, pass, { signal });
  if (name === "status" && status) pass(new CustomEvent(name, { detail: status }));
  connect();
}

function connect() {
  if (source || document.hidden) return;
  source = new EventSource("/api/live");
  for (const name of ["status", "sight", "sound"]) {
    source.addEventListener(name, ({ data }) => {
      const detail = JSON.parse(data);
      if (name === "status") status = detail;
      document.body.classList.remove("cut-off");
      events.dispatchEvent(new CustomEvent(name, { detail }));
    });
  }
  source.addEventListener("error", () => {
    disconnect();
    // A mood from before the line was cut must not pass for the present one.
    document.body.classList.add("cut-off");
    // An event stream does not say why it failed, and this finds an ended login.
    setTimeout(() => get("/api/status").then(connect, connect), RETRY);
  });
}

function disconnect() {
  source?.close();
  source = undefined;
}

document.addEventListener("visibilitychange", () => (document.hidden ? disconnect() : connect()));

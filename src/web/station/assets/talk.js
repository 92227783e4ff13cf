// Hold to talk: sends the microphone to the dog's screen as a run of short HTTPS requests.

import { request } from "/assets/api.js";

/** Pieces of a tenth of a second. On a slow connection, older ones than this are left out. */
const MAX_WAITING = 15;
/** Milliseconds for which the microphone stays open after release, so that no word is cut. */
const TAIL = 250;

/** @typedef {"idle" | "talking" | "failed"} State */

/**
 * Makes `button` talk to the dog at `camera` while a pointer, Space or Enter holds it down.
 * The microphone is open only meanwhile.
 * @param {HTMLElement} button
 * @param {string} camera
 * @param {(state: State, message: string) => void} onState
 */
export function holdToTalk(button, camera, onState) {
  const url = `/api/cameras/${encodeURIComponent(camera)}/talk`;
  let release = () => {};
  let turn = Promise.resolve();

  const press = () => {
    release();
    const held = new AbortController();
    release = () => held.abort();
    turn = turn.then(async () => {
      button.setAttribute("aria-pressed", "true");
      try {
        await speak(url, held.signal, () => onState("talking", "Talking…"));
        onState("idle", "");
      } catch (error) {
        onState("failed", explain(error));
      }
      button.setAttribute("aria-pressed", "false");
    });
  };

  button.setAttribute("aria-pressed", "false");
  // Otherwise a long press would scroll, select the label or open a menu.
  button.style.touchAction = "none";
  for (const name of ["user-select", "-webkit-user-select"]) button.style.setProperty(name, "none");
  button.addEventListener("contextmenu", (event) => event.preventDefault());

  button.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    button.setPointerCapture(event.pointerId);
    press();
  });
  button.addEventListener("keydown", (event) => {
    if ([" ", "Enter"].includes(event.key) && !event.repeat) press();
  });
  for (const event of ["pointerup", "pointercancel", "keyup", "blur"]) {
    button.addEventListener(event, () => release());
  }
}

/**
 * Sends the microphone until `released`.
 * @param {string} url
 * @param {AbortSignal} released
 * @param {() => void} onOpen
 */
async function speak(url, released, onOpen) {
  const microphone = await navigator.mediaDevices.getUserMedia({ audio: true });
  const audio = new AudioContext();
  /** @type {Int16Array<ArrayBuffer>[]} */
  let waiting = [];
  let wake = () => {};
  let open = true;
  const close = () => {
    if (!open) return;
    open = false;
    for (const track of microphone.getTracks()) track.stop();
    audio.close();
    wake();
  };
  try {
    await audio.audioWorklet.addModule(new URL("talk-worklet.js", import.meta.url));
    // The first press is usually let go in order to answer the browser's question.
    if (released.aborted) return;
    released.addEventListener("abort", () => setTimeout(close, TAIL));
    const options = { numberOfOutputs: 0, channelCount: 1 };
    const pieces = new AudioWorkletNode(audio, "talk", {
      ...options,
      channelCountMode: "explicit",
    });
    pieces.port.onmessage = ({ data }) => {
      waiting = [...waiting, data].slice(-MAX_WAITING);
      wake();
    };
    const belowHalfTheRate = new BiquadFilterNode(audio, { type: "lowpass", frequency: 7000 });
    audio.createMediaStreamSource(microphone).connect(belowHalfTheRate).connect(pieces);
    onOpen();
    // One request at a time keeps the pieces in order.
    while (open || waiting.length > 0) {
      if (waiting.length > 0) await request("POST", url, new Blob(waiting.splice(0)));
      else await new Promise((resolve) => (wake = () => resolve(undefined)));
    }
  } finally {
    close();
  }
}

/** @param {unknown} error */
function explain(error) {
  const { name, message } = /** @type {Error} */ (error);
  if (name === "NotAllowedError") return "Allow the microphone in this site's settings to talk.";
  if (name === "NotFoundError") return "This device has no microphone.";
  return message;
}

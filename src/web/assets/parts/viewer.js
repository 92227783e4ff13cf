// One camera: its live picture, a box round each dog, a sound meter, and the button to talk.

import { play } from "/live/player.js";
import { holdToTalk } from "/live/talk.js";
import { meta, path } from "../api.js";
import { badge, button, fill, h, icon, toast } from "../ui.js";
import { capital } from "../words.js";
import { listen } from "./feed.js";

/** The quietest level that moves the meter, in dB below full scale. */
const FLOOR = -60;

/** Places an element over a picture. @param {HTMLElement} element @param {Area} area */
export function place(element, { x0, y0, x1, y1 }) {
  const edges = [y0, 1 - x1, 1 - y1, x0];
  element.style.inset = edges.map((edge) => `${edge * 100}%`).join(" ");
  return element;
}

/** @param {string} name @param {AbortSignal} signal ends it */
export function viewer(name, signal) {
  const video = h("video", { "aria-label": `The live picture from ${name}` });
  const boxes = h("div", "boxes");
  const curtain = h("p", "curtain");
  const tags = h("div", "tags");
  const frame = h("div", "frame", video, boxes);
  video.addEventListener("resize", () => {
    if (video.videoHeight)
      frame.style.setProperty("--shape", `${video.videoWidth / video.videoHeight}`);
  });

  /** @type {{stop(): void} | undefined} */
  let player;
  const stop = () => {
    player?.stop();
    player = undefined;
  };
  signal.addEventListener("abort", stop);

  const sound = soundControls(name, video, signal);
  /** @param {Status} status */
  const follow = ({ cameras }) => {
    const camera = cameras.find((each) => each.name === name);
    node.classList.toggle("offline", !camera?.live);
    fill(
      tags,
      h("span", "tag name", name),
      camera?.problem && badge("warn", capital(camera.problem)),
    );
    sound.talk.disabled = !camera?.live;
    if (!camera?.live) {
      stop();
      fill(boxes);
      fill(curtain, icon("camera"), "This camera is not sending");
    } else if (!player) {
      video.poster = path`/api/cameras/${name}/picture`;
      player = play(video, name, (state, message) => fill(curtain, state !== "playing" && message));
    }
  };
  /** @param {LiveEvents["sight"]} sight */
  const mark = ({ camera, dogs }) => {
    if (camera !== name || !player) return;
    while (boxes.children.length > dogs.length) boxes.lastChild?.remove();
    dogs.forEach(({ area }, index) => {
      // A box that stays glides to its new place.
      const box = /** @type {HTMLElement} */ (
        boxes.children[index] ?? boxes.appendChild(h("div", "box"))
      );
      fill(place(box, area), h("span", "", dogs.length === 1 ? meta("dog") : "Dog"));
    });
  };

  const node = h("section", "card viewer", h("div", "stage", frame, curtain, tags), sound.node);
  listen("status", follow, signal);
  listen("sight", mark, signal);
  return node;
}

/** @param {string} name @param {HTMLVideoElement} video @param {AbortSignal} signal */
function soundControls(name, video, signal) {
  let listening = false;
  const hear = button(icon("mute"), { "aria-label": "Listen", "aria-pressed": "false" }, () => {
    listening = !listening;
    video.muted = !listening;
    hear.ariaPressed = `${listening}`;
    fill(hear, icon(listening ? "sound" : "mute"));
  });
  // The player starts muted each time that the camera comes back.
  video.addEventListener("playing", () => (video.muted = !listening));

  const bar = h("i");
  const range = { "aria-valuemin": FLOOR, "aria-valuemax": 0, "aria-valuenow": FLOOR };
  const meter = h(
    "div",
    { class: "meter", role: "meter", "aria-label": "Sound level", ...range },
    bar,
  );
  const heard = h("small", "", "Sound");
  /** @param {LiveEvents["sound"]} sound */
  const measure = ({ camera, level, voice }) => {
    if (camera !== name) return;
    const shown = Math.round(Math.min(0, Math.max(FLOOR, level ?? FLOOR)));
    meter.ariaValueNow = `${shown}`;
    bar.style.width = `${100 * (1 - shown / FLOOR)}%`;
    meter.classList.toggle("vocal", voice !== null);
    heard.textContent = capital(voice ?? "sound");
  };
  listen("sound", measure, signal);

  const talk = h("button", "primary talk", icon("mic"), "Hold to talk");
  holdToTalk(talk, name, (state, message) => {
    // Otherwise the owner's own voice would come back a second late.
    video.muted = state === "talking" || !listening;
    if (state === "failed") toast(message, "bad");
  });
  return { node: h("div", "controls", hear, h("div", "grow", heard, meter), talk), talk };
}

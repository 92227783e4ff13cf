// The dog's mood and the reason for it.

import { fill, h, svg } from "../ui.js";
import { sentence } from "../words.js";
import { listen } from "./feed.js";

const OPEN_EYES = "M26 29v2M38 29v2";
const FROWN = "M27.5 47q4.5-3.5 9 0";

/** For each mood: its name, and the eyes and mouth of its face. @type {Record<Mood, string[]>} */
const FACES = {
  relaxed: ["Relaxed", "M23 30q3 3 6 0M35 30q3 3 6 0", "M28 45q4 2.5 8 0"],
  happy: ["Happy", "M23 31q3-4 6 0M35 31q3-4 6 0", "M26 44q6 7 12 0z"],
  bored: ["Bored", "M23 29h6M35 29h6M27.5 29v2M39.5 29v2", "M28 46h8"],
  angry: ["Angry", `${OPEN_EYES}M23 24l6 2.5M41 24l-6 2.5`, "M27 46l2.5-1.5 2.5 2 2.5-2 2.5 1.5"],
  distressed: ["Distressed", `${OPEN_EYES}M23 26l5-2.5M41 26l-5-2.5`, FROWN],
  sick: ["Seems unwell", "M23 31.5l6-2M41 31.5l-6-2", FROWN],
  unseen: ["Not seen", "M24 30h4M36 30h4", ""],
};

/** @param {Mood} mood */
function face(mood) {
  const [, eyes, mouth] = FACES[mood];
  return svg(
    "svg",
    { class: `face ${mood}`, viewBox: "0 0 64 64", "aria-hidden": "true" },
    svg("path", {
      class: "head",
      d: "M32 13c10 0 15 6 15 16 0 13-5 23-15 23S17 42 17 29c0-10 5-16 15-16z",
    }),
    svg("path", {
      class: "ears",
      d: "M24 14c-9-2-16 7-16 17 0 5 4 7 7 4 4-5 4-14 9-21zM40 14c9-2 16 7 16 17 0 5-4 7-7 4-4-5-4-14-9-21z",
    }),
    svg("path", { class: "nose", d: "M32 35c5.5 0 5 3 0 6-5-3-5.5-6 0-6z" }),
    svg("path", { class: "lines", d: eyes + mouth }),
  );
}

/** @param {AbortSignal} [signal] */
export function moodCard(signal) {
  const picture = h("div", "", face("unseen"));
  const name = h("h2", { "aria-live": "polite" }, "Connecting…");
  const reason = h("p", "muted");
  /** @param {Status} status */
  const update = ({ mood, reason: why }) => {
    reason.textContent = sentence(why);
    if (name.dataset.mood === mood) return;
    fill(picture, face(mood));
    name.textContent = FACES[mood][0];
    name.dataset.mood = mood;
  };
  listen("status", update, signal);
  return h("section", "card mood", picture, h("div", "grow", name, reason));
}

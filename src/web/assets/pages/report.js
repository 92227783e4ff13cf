// The buttons of a report's timeline: playing a clip, and saying that an event was wrong.

import { path, request } from "../api.js";
import { confirmed, dialog, form, option } from "../forms.js";
import { attempt, button, h, icon, toast } from "../ui.js";
import "./print.js";

/** Seconds before its event at which a clip starts to play. */
const LEAD = 10;

/** What the owner can say that an event really was. @type {Record<string, Record<string, string>>} */
const ANSWERS = {
  sound: {
    television: "The television",
    "not-dog": "Not my dog",
    bark: "A bark",
    whine: "A whine",
    howl: "A howl",
    growl: "A growl",
  },
  mood: {
    asleep: "Asleep",
    relaxed: "Relaxed",
    happy: "Happy",
    sad: "Sad",
    angry: "Angry",
    television: "The television",
    "not-dog": "Not my dog",
  },
};

/** A correction changes the figures too, so the whole report is fetched again. @param {string} id the event to return to */
async function redraw(id) {
  const page = new DOMParser().parseFromString(
    await (await fetch(location.href)).text(),
    "text/html",
  );
  for (const part of [".figures", "main > section", "#timeline"]) {
    document.querySelector(part)?.replaceWith(page.querySelector(part) ?? "");
  }
  document.getElementById(id)?.querySelector("button")?.focus();
}

/** @param {HTMLElement} event */
function correct(event) {
  const { episode = "", sense = "", kind, own } = event.dataset;
  const answers = Object.entries(ANSWERS[sense]).filter(([was]) => was !== kind || own === "false");
  dialog("What was it really?", (close) => {
    const choices = answers.map(([was, label]) => option("was", was, label, ""));
    return form(
      h("fieldset", { class: "pair answers", "aria-label": "What it was" }, choices),
      "Correct it",
      async ({ was }) => {
        await request("PUT", path`/api/episodes/${episode}/correction`, { was });
        close();
        await redraw(event.id);
        learn();
      },
    );
  });
}

async function learn() {
  toast("Corrected. Learning from it…");
  try {
    /** @type {{heads: {kept: boolean}[]}} */
    const { heads } = await request("POST", "/api/refits");
    const learnt = heads.some(({ kept }) => kept);
    toast(
      learnt
        ? "Corrected, and barkline has learnt from it."
        : "Corrected. It takes more examples to change what barkline notices.",
    );
  } catch (error) {
    toast(
      `The report is corrected, but learning failed: ${/** @type {Error} */ (error).message}`,
      "bad",
    );
  }
}

/** @param {HTMLElement} event @param {DOMStringMap} clip */
function playClip(event, { clip = "", offset }) {
  const src = path`/api/clips/${clip}`;
  const video = h("video", {
    class: "clip",
    src: `${src}#t=${Math.max(0, Number(offset) - LEAD)}`,
    controls: true,
    autoplay: true,
    playsinline: true,
  });
  const unplayable = h(
    "p",
    { class: "notice warn", hidden: true },
    "This browser cannot play this camera’s format. Download the clip instead.",
  );
  video.addEventListener("error", () => (unplayable.hidden = false));
  const title = `${event.querySelector("b")?.textContent} at ${event.querySelector("time")?.textContent}`;
  dialog(title, (close) => {
    const wrong = () => {
      close();
      correct(event);
    };
    const remove = () =>
      confirmed("Delete this clip?", "The event stays in the report.", "Delete", () =>
        request("DELETE", src)
          .then(close)
          .then(() => redraw(event.id)),
      );
    const download = h(
      "a",
      { class: "button", href: src, download: `barkline-${clip}.mp4` },
      icon("download"),
      "Save",
    );
    const tools = [
      event.querySelector("[data-wrong]") && button("That’s wrong", "", wrong),
      download,
      button("Delete", "danger", remove),
    ];
    return [video, unplayable, h("div", "row actions", tools)];
  });
}

document.querySelector("main")?.addEventListener("click", ({ target }) => {
  const control = /** @type {Element} */ (target).closest("button");
  const event = control?.closest("li");
  if (!control || !event) return;
  const { clip, wrong, undo } = control.dataset;
  if (clip) playClip(event, control.dataset);
  else if (wrong !== undefined) correct(event);
  else if (undo)
    attempt(control, () =>
      request("DELETE", path`/api/corrections/${undo}`).then(() => redraw(event.id)),
    );
});

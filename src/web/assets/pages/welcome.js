// The first evening, a step at a time. The step is in the URL, so that going back works.

import { get, meta } from "../api.js";
import { channelList } from "../parts/channels.js";
import { newCameraForm, waysToConnect } from "../parts/connect.js";
import { currentCall, dialler } from "../parts/dialler.js";
import { dogForm } from "../parts/dog.js";
import { listen } from "../parts/feed.js";
import { moodCard } from "../parts/mood.js";
import { accept, invite, relayForm } from "../parts/pairing.js";
import { viewer } from "../parts/viewer.js";
import { button, card, fill, h, heading, notice, region, show } from "../ui.js";

/** @param {string} step */
const go = (step) => location.assign(`#${step}`);

/** @param {string} label @param {string} href @param {string} [style] */
const onward = (label, href, style = "primary") =>
  h("a", { class: `button onward ${style}`, href }, label);

/** @type {Record<string, (signal: AbortSignal) => Child>} */
const STEPS = {
  dog: () => [
    heading("Who is staying home?", "Only the name is needed."),
    h(
      "div",
      "card",
      dogForm("Continue", () => go("camera")),
    ),
  ],

  camera(signal) {
    /** @param {Camera[]} cameras @param {() => Promise<void>} refresh */
    const draw = ([camera], refresh) =>
      camera
        ? [
            h("div", "card", waysToConnect(camera)),
            h("p", "waiting", `Waiting for ${camera.name} to start…`),
          ]
        : h("div", "card", newCameraForm("kitchen", refresh));
    listen(
      "status",
      ({ cameras }) => cameras.some(({ live }) => live) && location.replace("#look"),
      signal,
    );
    return [
      heading(
        "Add a camera",
        `A spare phone works well. Point it at where ${meta("dog")} spends the day.`,
      ),
      region(() => get("/api/cameras"), draw).node,
      onward("Skip for now", "#alerts", "quiet"),
    ];
  },

  look(signal) {
    /** @param {Camera[]} cameras */
    const draw = (cameras) => {
      const camera = cameras.find(({ live }) => live) ?? cameras[0];
      return camera && viewer(camera.name, signal);
    };
    return [
      heading(
        "The camera is on",
        `Call ${meta("dog")} over, and a box should appear. Clap, and the meter should jump.`,
      ),
      region(() => get("/api/cameras"), draw).node,
      moodCard(signal),
      onward("Continue", "#alerts"),
    ];
  },

  alerts() {
    const next = h("div", "stack", onward("Skip, and get no alerts", "#friend", "quiet"));
    const delivered = () =>
      fill(
        next,
        notice("good", "A test alert was delivered. Check that you got it."),
        onward("Continue", "#friend"),
      );
    return [
      heading(
        "How should we reach you?",
        "You get one message, with a picture, if your dog seems distressed or unwell.",
      ),
      channelList(delivered),
      next,
    ];
  },

  friend(signal) {
    const friends = dialler();
    const pair = [
      button("Invite a friend", "", () => invite(friends.refresh)),
      button("Accept an invitation", "", () => accept(friends.refresh)),
    ];
    return [
      heading(
        "Has your dog a friend?",
        "If a friend’s home runs barkline too, the two dogs can call each other when one is bored.",
      ),
      card(
        "1. Choose a relay",
        h("p", "muted", "Two homes on the internet usually need one to find each other."),
        relayForm(),
      ),
      card("2. Pair", h("div", "row actions", pair)),
      card(
        "3. Try a call",
        h(
          "p",
          "muted",
          "Their dog must be in view and alone, and nobody may stand in view of your camera.",
        ),
        h("div", "calls", currentCall(signal), friends.node),
      ),
      onward("Finish", "/"),
    ];
  },
};

let current = new AbortController();

function showStep() {
  current.abort();
  current = new AbortController();
  const names = Object.keys(STEPS);
  const index = Math.max(0, names.indexOf(location.hash.slice(1)));
  const marks = names.map((_, each) => h("i", each <= index ? "done" : ""));
  const progress = h(
    "div",
    { class: "progress", role: "img", "aria-label": `Step ${index + 1} of ${names.length}` },
    marks,
  );
  show(h("div", "wizard stack", progress, STEPS[names[index]](current.signal)));
  const title = document.querySelector("h1");
  title?.setAttribute("tabindex", "-1");
  title?.focus();
}

window.addEventListener("hashchange", showStep);
showStep();

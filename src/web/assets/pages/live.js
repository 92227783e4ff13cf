import { get, meta, request } from "../api.js";
import { callRequests, currentCall, dialler } from "../parts/dialler.js";
import { listen } from "../parts/feed.js";
import { moodCard } from "../parts/mood.js";
import { viewer } from "../parts/viewer.js";
import { empty, fill, h, heading, icon, region, segments, show, tile } from "../ui.js";
import { length, sentence, when } from "../words.js";

const presence = segments("Are you home?", { home: "Home", away: "Away", auto: "Auto" }, (choice) =>
  request("PUT", "/api/presence", { presence: choice }),
);
const whereabouts = h("span", "", "…");
const cameras = h("div", "cameras");
const obstacles = h("div", "obstacles");
/** @type {Map<string, {node: HTMLElement, end: AbortController}>} */
const viewers = new Map();

/** @param {string[]} names */
function showCameras(names) {
  if (
    cameras.firstChild &&
    names.length === viewers.size &&
    names.every((name) => viewers.has(name))
  )
    return;
  for (const { end } of viewers.values()) end.abort();
  viewers.clear();
  for (const name of names) {
    const end = new AbortController();
    viewers.set(name, { node: viewer(name, end.signal), end });
  }
  const add = h("a", { class: "button primary", href: "/welcome#camera" }, "Add a camera");
  const none = empty("camera", "No camera yet", "A spare phone is all that it takes.", add);
  fill(cameras, names.length > 0 ? [...viewers.values()].map(({ node }) => node) : none);
}

/** @param {{id: number, start: string, ongoing: boolean, summary: {seconds: number}}[]} absences */
function latestReport([absence]) {
  if (!absence) return null;
  const time = length(absence.summary.seconds);
  const [title, note] = absence.ongoing
    ? [`Alone since ${when(absence.start)}`, "See the report so far"]
    : ["The last time alone", `${time}. See the report`];
  const text = h("div", "grow", h("b", "", title), h("small", "", note));
  return h(
    "a",
    { class: "card item", href: `/reports/${absence.id}` },
    tile("report"),
    text,
    icon("next"),
  );
}

const report = region(() => get("/api/absences?limit=1"), latestReport, 15_000);
const manage = h("a", { href: "/friends" }, "Manage");

show(
  heading(meta("dog"), whereabouts, presence.node),
  h(
    "p",
    { class: "notice bad cut-off-note", role: "alert" },
    "The server cannot be reached, so this may be out of date. Trying again…",
  ),
  callRequests(),
  h(
    "div",
    "live",
    cameras,
    moodCard(),
    h(
      "section",
      "card calls",
      h("header", "row", h("h2", "grow", "Friends"), manage),
      currentCall(),
      dialler().node,
      obstacles,
    ),
    report.node,
  ),
);

listen("status", (status) => {
  presence.set(status.presence);
  const how = status.presence === "auto" ? ", as far as barkline can tell" : "";
  whereabouts.textContent = (status.alone ? "Home alone" : "Not alone") + how;
  showCameras(status.cameras.map(({ name }) => name));
  const causes = status.call ? [] : status.call_prevented_by;
  const list = h(
    "ul",
    "",
    causes.map((cause) => h("li", "", sentence(cause))),
  );
  fill(obstacles, causes.length > 0 && [h("h3", "eyebrow", "What prevents a call now"), list]);
});

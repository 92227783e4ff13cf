// Past calls, and the log of who asked and what was answered.

import { get } from "../api.js";
import { badge, card, h, item, region } from "../ui.js";
import { capital, count, length, sentence, when } from "../words.js";

const WENT = {
  well: ["good", "Went well"],
  unclear: ["", "Unclear"],
  badly: ["bad", "Went badly"],
};

/** @param {string} who @param {CallSide} side */
function side(who, { before, during, after, barks }) {
  const cells = [before, during, after ?? "–", `${barks}`].map((text) =>
    h("td", "", capital(text)),
  );
  return h("tr", "", h("th", { scope: "row" }, who), cells);
}

/** @param {Call} call */
function summary(call) {
  const [tone, verdict] = WENT[call.went];
  const note = [when(call.started), call.seconds !== null && ` · ${length(call.seconds)}`];
  const columns = ["Dog", "Before", "During", "After", "Barks"].map((text) =>
    h("th", { scope: "col" }, text),
  );
  const rows = [side("Yours", call.ours), call.theirs && side("Theirs", call.theirs)];
  return h(
    "details",
    "past-call",
    h(
      "summary",
      "",
      h("span", "grow", call.friend, h("small", "", note)),
      call.why_ended ? badge(tone, verdict) : badge("good", "Going on"),
    ),
    h("p", "", h("b", "", "Began: "), sentence(call.why_started)),
    call.why_ended && h("p", "", h("b", "", "Ended: "), sentence(call.why_ended)),
    h("div", "scroll", h("table", "", h("thead", "", h("tr", "", columns)), h("tbody", "", rows))),
  );
}

/** @param {CallLogEntry} entry */
function logLine({ at, times, friend, origin, outcome, reason }) {
  const who = friend ? `${origin === "friend" ? "From" : "To"} ${friend}` : "A call";
  const what = outcome === "asked-owner" ? "held for you" : outcome.replace("-", " ");
  return item(
    null,
    `${who}: ${what}`,
    [sentence(reason), times > 1 && ` ${capital(count(times, "time"))}.`],
    h("small", "stamp", when(at)),
  );
}

export function callHistory() {
  /** @type {() => Promise<[Call[], CallLogEntry[]]>} */
  const load = () => Promise.all([get("/api/calls?limit=8"), get("/api/call-log?limit=30")]);
  /** @param {[Call[], CallLogEntry[]]} history */
  const draw = ([calls, log]) => [
    calls.length > 0 && card("Recent calls", h("div", "", calls.map(summary))),
    log.length > 0 &&
      h(
        "details",
        "card",
        h("summary", "", h("h2", "", "Who asked, and the answer")),
        h("div", "", log.map(logLine)),
      ),
  ];
  return region(load, draw, 10_000).node;
}

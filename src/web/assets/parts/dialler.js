// Calling a friend, hanging up, and answering "ask me first".

import { get, path, request } from "../api.js";
import { badge, button, fill, h, item, region, tile, toast } from "../ui.js";
import { sentence } from "../words.js";
import { listen } from "./feed.js";

/** @param {string} friend */
export function callButton(friend) {
  return button("Call", { "aria-label": `Call ${friend}`, "data-call": true }, async () => {
    await request("POST", "/api/call", { friend });
    toast(`Connected to ${friend}.`);
  });
}

/** The call that is going on, if there is one. @param {AbortSignal} [signal] */
export function currentCall(signal) {
  const node = h("div", { class: "current-call", "aria-live": "polite" });
  /** @param {Status} status */
  const update = ({ call }) => {
    if (node.dataset.friend === (call?.friend ?? "")) return;
    node.dataset.friend = call?.friend ?? "";
    const hangUp = button("Hang up", "primary danger", () => request("DELETE", "/api/call"));
    fill(
      node,
      call && item(tile("friends"), `In a call with ${call.friend}`, `On ${call.camera}`, hangUp),
    );
  };
  listen("status", update, signal);
  return node;
}

/** Calls that wait for the owner's word. */
export function callRequests() {
  /** @type {() => Promise<{friend: string, incoming: boolean, reason: string}[]>} */
  const load = () => get("/api/call-requests");
  const requests = region(
    load,
    (open, refresh) =>
      open.map(({ friend, incoming, reason }) => {
        /** @param {boolean} allow */
        const answer = (allow) => () =>
          request("POST", path`/api/call-requests/${friend}`, { allow }).then(refresh);
        const question = incoming ? `${friend} would like to call` : `Call ${friend}?`;
        const buttons = [
          button("Allow", "primary", answer(true)),
          button("Not now", "", answer(false)),
        ];
        return h(
          "div",
          "notice warn request",
          item(null, question, sentence(reason), h("div", "row", buttons)),
        );
      }),
    3000,
  );
  return requests.node;
}

/** @param {Friend} friend */
export function reach({ link, mode, paused_until }) {
  if (mode === "never") return badge("", "No calls");
  if (link === "down") return badge("warn", "Not reachable");
  if (paused_until) return badge("warn", "Paused");
  return link === "rtmp"
    ? badge("", "RTMP")
    : badge("good", link === "direct" ? "Connected" : "Through a relay");
}

/** Each friend with a button to call. */
export function dialler() {
  /** @type {() => Promise<Friend[]>} */
  const load = () => get("/api/friends");
  const draw = (/** @type {Friend[]} */ friends) =>
    h(
      "div",
      "dialler",
      friends.map((friend) =>
        item(null, friend.name, reach(friend), friend.mode !== "never" && callButton(friend.name)),
      ),
    );
  return region(load, draw, 3000);
}

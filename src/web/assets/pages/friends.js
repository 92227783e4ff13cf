import { get, path, request } from "../api.js";
import { confirmed, dialog, field, form, option } from "../forms.js";
import { callHistory } from "../parts/calls.js";
import { callButton, callRequests, currentCall, reach } from "../parts/dialler.js";
import { accept, invite, relayForm } from "../parts/pairing.js";
import { button, card, empty, h, heading, icon, item, notice, region, show } from "../ui.js";
import { sentence, when } from "../words.js";

const MODES = {
  automatic: ["Automatic", "Calls start by themselves when a dog is bored."],
  ask: ["Ask me first", "Each call waits until you allow it."],
  never: ["Never", "No calls either way. They are not told why."],
};

/** @param {Friend} friend */
function edit({ name, mode }) {
  const url = path`/api/friends/${name}`;
  dialog(name, (close) => {
    const done = () => list.refresh().then(close);
    const modes = Object.entries(MODES).map(([value, [title, note]]) =>
      option("mode", value, title, note, value === mode),
    );
    const remove = () =>
      confirmed(
        `Remove ${name}?`,
        "Any call ends at once. To be friends again you need a new invitation.",
        "Remove",
        () => request("DELETE", url).then(done),
      );
    return form(
      [
        h("fieldset", { class: "stack tight", "aria-label": "Calls" }, modes),
        field("Name", "name", { value: name, required: true }),
      ],
      "Save",
      (values) => request("PUT", url, values).then(done),
      button("Remove", "danger", remove),
    );
  });
}

/** @param {Friend} friend */
function friendCard(friend) {
  const { name, profile, mode, problem, paused_until } = friend;
  const about = [profile.dog !== name && profile.dog, profile.about].filter(Boolean).join(" · ");
  const resume = () =>
    request("PUT", path`/api/friends/${name}`, { resume: true }).then(list.refresh);
  return h(
    "section",
    "card stack friend",
    item(
      h("span", { class: "tile avatar", "aria-hidden": "true" }, [...name][0].toUpperCase()),
      name,
      about,
      reach(friend),
    ),
    problem && h("small", "", sentence(problem)),
    paused_until &&
      notice(
        "warn",
        `Calls kept going badly, so automatic ones are paused until ${when(paused_until)}.`,
      ),
    h(
      "div",
      "row actions",
      mode !== "never" && callButton(name),
      paused_until && button("Resume", "", resume),
      button(
        [MODES[mode][0], icon("next")],
        { "aria-label": `${MODES[mode][0]}: settings of ${name}`, "data-edit": true },
        () => edit(friend),
      ),
    ),
  );
}

/** @typedef {{id: number, name: string | null, expires: string}} Invitation */

/** @param {Invitation} invitation */
function invitationRow({ id, name, expires }) {
  const withdraw = button("Withdraw", "quiet", () =>
    request("DELETE", path`/api/invitations/${id}`).then(list.refresh),
  );
  return item(
    null,
    name ? `Invitation for ${name}` : "An open invitation",
    `Works until ${when(expires)}`,
    withdraw,
  );
}

/** @type {() => Promise<[Friend[], Invitation[]]>} */
const load = () => Promise.all([get("/api/friends"), get("/api/invitations")]);
/** @type {Region} */
const list = region(
  load,
  ([friends, invitations]) => [
    friends.length > 0
      ? h("div", "gallery", friends.map(friendCard))
      : empty(
          "friends",
          "No friends yet",
          "Pair with a home that you trust, and a bored dog gets a short two-way call. Speech is silenced, and a person in view ends it.",
        ),
    invitations.length > 0 && h("div", "card list", invitations.map(invitationRow)),
  ],
  3000,
);

const openLinksHere = () => navigator.registerProtocolHandler("web+barkline", "/friends#invite=%s");

show(
  heading(
    "Friends",
    "Other homes that your dog may call",
    h(
      "div",
      "row",
      button("Accept an invitation", "", () => accept(list.refresh)),
      button([icon("plus"), "Invite"], "primary", () => invite(list.refresh)),
    ),
  ),
  callRequests(),
  currentCall(),
  list.node,
  h(
    "div",
    "halves",
    h("div", "column", callHistory()),
    card(
      "Reaching other homes",
      relayForm(),
      "registerProtocolHandler" in navigator &&
        button("Open invitation links in this browser", "quiet start", openLinksHere),
    ),
  ),
);

// A link only fills the form in. Nothing is accepted without a tap.
const linked = new URLSearchParams(location.hash.slice(1)).get("invite");
if (linked) {
  history.replaceState(null, "", location.pathname);
  accept(list.refresh, linked);
}

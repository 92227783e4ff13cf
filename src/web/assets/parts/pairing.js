// Becoming friends with another home, and choosing how the two reach each other.

import { get, request } from "../api.js";
import { VERBATIM, copyable, dialog, field, form, option, qrCode } from "../forms.js";
import { h, notice, region, tabs, toast } from "../ui.js";
import { sentence, when } from "../words.js";

/** @typedef {{dog: string, about: string}} Profile */

/** @param {Profile} profile */
export const profileFields = ({ dog, about }) => [
  field("Your dog’s name, as they will see it", "dog", { value: dog }),
  field("A few words for them", "about", { value: about, placeholder: "Optional" }),
];

/** @param {(profile: Profile) => Child} draw */
const withProfile = (draw) => region(() => get("/api/profile"), draw).node;

/** @param {() => unknown} onChange */
export function invite(onChange) {
  dialog("Invite a friend", () => {
    /** @param {Record<string, string>} values */
    const make = async ({ dog, about }) => {
      const { invite, link, expires } = await request("POST", "/api/invitations", {
        profile: { dog, about },
      });
      body.replaceChildren(
        qrCode(link, "A QR code of the invitation"),
        h(
          "p",
          "muted",
          `Send it to your friend, who accepts it under Friends on their own barkline. It works once, until ${when(expires)}, and is not shown again.`,
        ),
        copyable("Invitation", invite),
        copyable("As a link", link),
      );
      await onChange();
    };
    const body = h(
      "div",
      "stack",
      withProfile((profile) => form(profileFields(profile), "Make an invitation", make)),
    );
    return body;
  });
}

/** @param {() => unknown} onPaired @param {string} [invitation] */
export function accept(onPaired, invitation = "") {
  dialog("Add a friend", (close) => {
    /** @param {string} url @param {object} body */
    const add = async (url, body) => {
      const friend = await request("POST", url, body);
      close();
      toast(`${friend.name} is now a friend.`);
      await onPaired();
    };
    const required = { ...VERBATIM, required: true };
    const byInvitation = (/** @type {Profile} */ profile) =>
      form(
        [
          field("Their invitation", "invite", { ...required, value: invitation }),
          field("What to call them", "name", { placeholder: "Their dog’s name" }),
          profileFields(profile),
        ],
        "Accept",
        ({ invite, name, dog, about }) =>
          add("/api/friends", {
            invite: invite.trim(),
            name: name || null,
            profile: { dog, about },
          }),
      );
    const byAddress = () =>
      form(
        [
          field("What to call them", "name", { required: true }),
          field("Send your dog’s picture to", "send_url", { ...required, placeholder: "rtmp://…" }),
          field("Play their dog from", "receive_url", { ...required, placeholder: "rtmp://…" }),
        ],
        "Add",
        (values) => add("/api/rtmp-friends", values),
      );
    return tabs("Kind of friend", {
      barkline: ["By invitation", () => withProfile(byInvitation)],
      rtmp: ["Another RTMP server", byAddress],
    });
  });
}

export function relayForm() {
  /** @param {{relay: string, problem: string | null}} link @param {() => Promise<void>} refresh */
  const draw = ({ relay, problem }, refresh) => {
    const own = !["off", "n0"].includes(relay);
    const choices = h(
      "fieldset",
      { class: "stack tight relays", "aria-label": "Relay" },
      option(
        "relay",
        "off",
        "No relay",
        "For homes on one network or VPN, or with a forwarded port. No other host is contacted.",
        relay === "off",
      ),
      option(
        "relay",
        "n0",
        "A public relay",
        "Run by n0, the makers of iroh. It sees your address and when you call, never the picture or sound.",
        relay === "n0",
      ),
      option("relay", "own", "My own relay", "An iroh relay that you or a friend run.", own),
      field("Its address", "url", {
        ...VERBATIM,
        value: own ? relay : "",
        placeholder: "https://relay.example.org",
      }),
    );
    return form(
      [choices, problem && notice("warn", sentence(problem))],
      "Use this",
      async (values) => {
        if (values.relay === "own" && !values.url.trim())
          throw new Error("Give the relay’s address.");
        await request("PUT", "/api/link", {
          relay: values.relay === "own" ? values.url.trim() : values.relay,
        });
        toast("Saved.");
        await refresh();
      },
    );
  };
  return region(() => get("/api/link"), draw).node;
}

// The ways that alerts are sent: setting each up, and testing it.

import { get, path, request } from "../api.js";
import { VERBATIM, dialog, field, form, select } from "../forms.js";
import { badge, button, h, item, notice, region, tile, toast } from "../ui.js";
import { sentence } from "../words.js";

/** @typedef {NonNullable<Channel["settings"]>} Settings */

const SECURITY = { "": "Automatic", starttls: "STARTTLS", tls: "TLS", none: "None" };

/** @param {string} label @param {string} name @param {Settings} old @param {import("../ui.js").Attributes} [more] */
const setting = (label, name, old, more) =>
  field(label, name, { ...VERBATIM, value: String(old[name] ?? ""), ...more });

/** Secrets are never read back, and one that is left empty is kept. @param {string} label @param {string} name @param {unknown} isSet */
const secret = (label, name, isSet) =>
  field(label, name, {
    type: "password",
    autocomplete: "new-password",
    placeholder: isSet ? "Unchanged" : "",
  });

/** @param {string} label @param {Settings} old @param {string} example @param {string} hint */
const address = (label, old, example, hint) =>
  field(
    label,
    "url",
    {
      ...VERBATIM,
      type: "url",
      required: !old.server,
      placeholder: old.server ? `Unchanged, at ${old.server}` : example,
    },
    hint,
  );

/** @param {Settings} old @param {string} example */
const server = (old, example) =>
  h(
    "div",
    "pair wide-first",
    setting("Server", "host", old, { required: true, placeholder: example }),
    setting("Port", "port", old, { type: "number", min: 1, max: 65535 }),
  );

/** @param {Settings} old */
const login = (old) =>
  h(
    "div",
    "pair",
    setting("User name", "username", old),
    secret("Password", "password", old.has_password),
  );

/** @type {Record<Channel["channel"], {title: string, icon: string, about: string, fields: (old: Settings) => Child}>} */
const KINDS = {
  email: {
    title: "Email",
    icon: "mail",
    about: "Through your own mail account",
    fields: (old) => [
      setting("Send to", "to", old, { type: "email", multiple: true, required: true }),
      server(old, "smtp.example.org"),
      login(old),
      h(
        "div",
        "pair",
        select("Encryption", "security", SECURITY, old.security),
        setting("From", "from", old, { placeholder: "Optional" }),
      ),
    ],
  },
  ntfy: {
    title: "ntfy",
    icon: "phone",
    about: "A push message on your phone",
    fields: (old) => [
      address(
        "Topic address",
        old,
        "https://ntfy.sh/a-long-secret-topic",
        "Subscribe to the same topic in the ntfy app. Anyone who guesses an open topic can read it.",
      ),
      secret("Access token, if the topic needs one", "token", old.has_token),
    ],
  },
  webhook: {
    title: "Webhook",
    icon: "code",
    about: "A signed request to your own service",
    fields: (old) => [
      address("Address", old, "https://example.org/hook", ""),
      secret("Signing secret", "secret", old.server),
    ],
  },
  mqtt: {
    title: "MQTT",
    icon: "home",
    about: "For Home Assistant and the like",
    fields: (old) => [
      server(old, "homeassistant.local"),
      login(old),
      h(
        "div",
        "pair",
        select("Encryption", "tls", { false: "None", true: "TLS" }, old.tls),
        setting("Topic", "topic", { topic: "barkline", ...old }),
      ),
    ],
  },
};

/** @param {Record<string, string>} values @param {Settings} old */
function toSettings(values, old) {
  /** @type {Record<string, (text: string) => unknown>} */
  const readers = { port: Number, tls: (text) => text === "true", to: (text) => text.split(",") };
  const filled = Object.entries(values).filter(([, text]) => text !== "");
  const settings = Object.fromEntries(
    filled.map(([name, text]) => [name, readers[name]?.(text) ?? text]),
  );
  // It has no field here, and must not be lost.
  return { discovery: old.discovery, ...settings };
}

/** @param {() => unknown} [onDelivered] told when a test has arrived */
export function channelList(onDelivered) {
  /** @type {() => Promise<Channel[]>} */
  const load = () => get("/api/alerts/channels");
  /** @type {Region} */
  const list = region(load, (channels) => h("div", "card list channels", channels.map(row)));

  /** @param {Channel["channel"]} channel */
  const test = async (channel) => {
    /** @type {Delivery} */
    const delivery = await request("POST", path`/api/alerts/channels/${channel}/test`);
    await list.refresh();
    if (delivery.state !== "delivered")
      throw new Error(`The test was not delivered: ${delivery.error}`);
    onDelivered?.();
  };
  const cheer = () => toast("The test alert was delivered.");

  /** @param {Channel} view */
  const edit = ({ channel, settings }) =>
    dialog(KINDS[channel].title, (close) => {
      const url = path`/api/alerts/channels/${channel}`;
      const remove = () => request("DELETE", url).then(list.refresh).then(close);
      const save = async (/** @type {Record<string, string>} */ values) => {
        await request("PUT", url, toSettings(values, settings ?? {}));
        await test(channel);
        close();
        cheer();
      };
      return form(
        KINDS[channel].fields(settings ?? {}),
        "Save and send a test",
        save,
        settings && button("Remove", "danger", remove),
      );
    });

  /** @param {Channel} view */
  function row(view) {
    const { channel, settings, in_config_file, pending, last_delivery: last } = view;
    const { title, icon, about } = KINDS[channel];
    const where = settings && String(settings.to ?? settings.server ?? settings.host);
    const note = [
      where ?? about,
      in_config_file && ", set in the config file",
      settings &&
        h(
          "span",
          "row",
          last?.state === "delivered" && badge("good", "Delivered"),
          pending > 0 && badge("warn", `${pending} waiting`),
        ),
      settings && last?.error && last.state !== "delivered" && notice("bad", sentence(last.error)),
    ];
    const named = (/** @type {string} */ action) => ({ "aria-label": `${action} ${title}` });
    const change = settings ? "Edit" : "Set up";
    return item(
      tile(icon),
      title,
      note,
      settings &&
        button("Test", { class: "quiet", ...named("Test") }, () => test(channel).then(cheer)),
      !in_config_file && button(change, named(change), () => edit(view)),
    );
  }
  return list.node;
}

import { get, path, request } from "../api.js";
import { dialog, field, form } from "../forms.js";
import { channelList } from "../parts/channels.js";
import { badge, button, card, h, heading, item, notice, region, show, tile, toast } from "../ui.js";
import { when } from "../words.js";

const SNOOZES = { "1h": "1 hour", "4h": "4 hours", "24h": "1 day" };

const snooze = region(
  () => get("/api/alerts/snooze"),
  ({ until }, refresh) => {
    /** @param {string} method @param {object} [body] */
    const change = (method, body) => () =>
      request(method, "/api/alerts/snooze", body).then(refresh);
    if (until)
      return [
        notice("warn", `Alerts are snoozed until ${when(until)}.`),
        h("div", "row actions", button("End the snooze", "", change("DELETE"))),
      ];
    return h(
      "div",
      "row actions",
      Object.entries(SNOOZES).map(([span, label]) =>
        button(label, { value: span }, change("PUT", { for: span })),
      ),
    );
  },
  30_000,
);

const digest = region(
  () => get("/api/alerts/digest"),
  ({ time, in_config_file }, refresh) => {
    if (in_config_file) return h("p", "", `Sent at ${time}, as the config file says.`);
    /** @param {Record<string, string>} values */
    const save = (values) =>
      request("PUT", "/api/alerts/digest", values)
        .then(refresh)
        .then(() => toast("Saved."));
    const at = field("Send it at", "time", {
      type: "time",
      value: time || "20:00",
      required: true,
    });
    return form(
      at,
      time ? "Save" : "Switch on",
      save,
      time && button("Switch off", "", () => save({ time: "" })),
    );
  },
);

/** @param {PastAlert} alert */
function outcome({ snoozed, deliveries }) {
  if (snoozed) return badge("", "Snoozed");
  if (deliveries.length === 0) return badge("warn", "Sent to nobody");
  const tones = { delivered: "good", pending: "warn", failed: "bad" };
  return deliveries.map(({ channel, state }) => badge(tones[state], `${channel}: ${state}`));
}

/** @param {PastAlert} alert */
function alertRow(alert) {
  const { id, at, title, body, has_picture } = alert;
  const src = path`/api/alerts/${id}/picture`;
  const enlarge = () =>
    dialog(title, () => h("img", { class: "clip", src, alt: "What the camera saw" }));
  const lead = has_picture
    ? button(h("img", { src, alt: "Enlarge the picture", loading: "lazy" }), "still", enlarge)
    : tile("bell");
  return item(lead, title, [h("span", "lines", body), h("span", "row", when(at), outcome(alert))]);
}

/** @type {() => Promise<PastAlert[]>} */
const load = () => get("/api/alerts?limit=20");
const sent = region(
  load,
  (alerts) =>
    alerts.length > 0
      ? h("div", "past-alerts", alerts.map(alertRow))
      : h("p", "muted", "None so far."),
  10_000,
);

show(
  heading("Alerts", "One message for each episode, with the picture and the reason"),
  channelList(sent.refresh),
  h(
    "div",
    "halves even",
    card("Snooze", h("p", "muted", "Holds back every alert but a smoke alarm."), snooze.node),
    card("Daily digest", h("p", "muted", "One message on how the day went."), digest.node),
  ),
  card("Recent alerts", sent.node),
);

import { get, request } from "../api.js";
import { form } from "../forms.js";
import { dogForm } from "../parts/dog.js";
import { profileFields } from "../parts/pairing.js";
import { button, card, h, heading, region, show, toast } from "../ui.js";
import { count, when } from "../words.js";

const profile = region(
  () => get("/api/profile"),
  (told) =>
    form(profileFields(told), "Save", (values) =>
      request("PUT", "/api/profile", values).then(() => toast("Saved.")),
    ),
);

/** @type {() => Promise<[unknown[], {at: string}[]]>} */
const loadLessons = () => Promise.all([get("/api/corrections"), get("/api/refits")]);
const lessons = region(loadLessons, ([corrections, refits], refresh) => {
  const latest = refits
    .map(({ at }) => at)
    .sort()
    .at(-1);
  const learnt = latest
    ? `It last learnt from them at ${when(latest)}.`
    : "It sees and hears as it did when new.";
  const goBack = () => request("DELETE", "/api/refits/latest").then(refresh);
  return [
    h(
      "p",
      "muted",
      `You have made ${count(corrections.length, "correction")} with “That’s wrong” in reports. ${learnt}`,
    ),
    latest && button("Unlearn the last step", "start", goBack),
  ];
});

show(
  heading("Your dog", "Who barkline is watching over"),
  h(
    "div",
    "halves",
    card(
      "About",
      dogForm("Save", () => profile.refresh().then(() => toast("Saved."))),
    ),
    card(
      "What new friends are told",
      h("p", "muted", "At pairing they get this, and how to reach your server."),
      profile.node,
    ),
  ),
  card("What barkline has learnt", lessons.node),
);

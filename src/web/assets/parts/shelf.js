// One item of the soothing library.

import { path, request } from "../api.js";
import { confirmed, dialog, field, form, select } from "../forms.js";
import { badge, button, h, icon, item } from "../ui.js";
import { capital, count, length } from "../words.js";

const ICONS = { voice: "mic", music: "note", tune: "note", picture: "camera", video: "play" };
const VERDICTS = {
  untested: ["", "Too early to tell"],
  unproven: ["", "No clear effect"],
  helps: ["good", "Helps"],
  hinders: ["bad", "Makes it worse"],
};

/** @param {number} share */
export const percent = (share) => `${Math.round(share * 100)}%`;

/** @param {[string, Prospect]} entry */
function prospect([mood, { rank, tries, settled, verdict }]) {
  const [tone, words] = VERDICTS[verdict];
  const record =
    settled === null
      ? "Not tried yet"
      : [
          `Calm ${percent(settled)} over ${tries === 1 ? "1 try" : `${tries} tries`} `,
          badge(tone, words),
        ];
  const place = rank === null ? "Never chosen" : rank === 1 ? "First choice" : `Choice ${rank}`;
  return h(
    "div",
    "",
    h("dt", "eyebrow", `When ${mood}`),
    h("dd", "", h("b", "", place), h("small", "", record)),
  );
}

/** @param {SoothingItem} thing @param {() => Promise<void>} refresh */
export function shelf(thing, refresh) {
  const { id, name, kind, seconds, rating } = thing;
  const url = path`/api/soothe/items/${id}`;
  /** @param {object} change */
  const patch = (change) => request("PATCH", url, change).then(refresh);
  const pictured = kind === "picture" || kind === "video";
  const cover = h(
    "span",
    "cover",
    pictured ? h("img", { src: `${url}/picture`, alt: "" }) : icon(ICONS[kind]),
  );

  const stars = [1, 2, 3, 4, 5].map((stars) => {
    const attributes = {
      class: stars <= (rating ?? 0) && "lit",
      "aria-label": `${count(stars, "star")} for ${name}`,
      "aria-pressed": `${stars === rating}`,
    };
    return button(icon("star"), attributes, () => patch({ rating: stars === rating ? 0 : stars }));
  });

  const edit = () =>
    dialog(name, (close) => {
      const remove = () =>
        confirmed(`Delete ${name}?`, "It is removed from the library.", "Delete", () =>
          request("DELETE", url).then(refresh).then(close),
        );
      const suits = select(
        "Suits a dog that is",
        "mood",
        { distressed: "Distressed", bored: "Bored" },
        thing.mood,
      );
      const weight = field("How surely, %", "weight", {
        type: "number",
        min: 0,
        max: 100,
        required: true,
        value: Math.round(thing.weight * 100),
      });
      return [
        kind === "picture"
          ? h("img", { class: "clip", src: `${url}/picture`, alt: name })
          : h(pictured ? "video" : "audio", {
              class: pictured && "clip",
              controls: true,
              preload: "metadata",
              src: `${url}/file`,
            }),
        form(
          [
            field("Name", "name", { value: name, required: true, maxlength: 80 }),
            h("div", "pair", suits, weight),
          ],
          "Save",
          (values) => patch({ ...values, weight: Number(values.weight) / 100 }).then(close),
          button("Delete", "danger", remove),
        ),
      ];
    });

  const play = () => request("PUT", "/api/soothe/playing", { item: id }).then(refresh);
  return h(
    "section",
    "card stack shelf",
    item(
      cover,
      name,
      kind === "tune" ? "Built in" : [capital(kind), seconds !== null && ` · ${length(seconds)}`],
    ),
    h("dl", "prospects", Object.entries(thing.prospects).map(prospect)),
    h("div", { class: "stars", role: "group", "aria-label": "Your rating" }, stars),
    h(
      "div",
      "row actions",
      button([icon("play"), "Play now"], { "aria-label": `Play ${name}` }, play),
      kind !== "tune" && button("Edit", { "aria-label": `Edit ${name}` }, edit),
    ),
  );
}

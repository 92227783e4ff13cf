// What feeds the health score. The server draws the score itself.

import { get, path, request } from "../api.js";
import { confirmed, dialog, field, form, select } from "../forms.js";
import { editAreas } from "../parts/masks.js";
import { button, card, fill, h, notice, region } from "../ui.js";
import { count } from "../words.js";

/** Bad rows that are listed. A file of the wrong kind has thousands. */
const LISTED = 10;
const DATES = {
  "": "As the file shows",
  "day-first": "Day first (31/01)",
  "month-first": "Month first (01/31)",
};
const sources = /** @type {HTMLElement} */ (document.querySelector("#sources"));
const reload = () => location.reload();

/** @param {{added: number, changed: number, unchanged: number, bad: {error: string}[]}} result */
function report({ added, changed, unchanged, bad }) {
  const shown = dialog("Imported", (close) => [
    h("p", "", `${count(added, "day")} added, ${changed} changed, ${unchanged} already stored.`),
    bad.length > 0 && [
      notice(
        "warn",
        `${count(bad.length, "row")} left out. Correct the file and import it again: nothing is counted twice.`,
      ),
      h(
        "ul",
        "",
        bad.slice(0, LISTED).map(({ error }) => h("li", "", error)),
      ),
    ],
    h("div", "row actions", button("Done", "primary", close)),
  ]);
  shown.addEventListener("close", reload);
}

function collar() {
  const columns =
    "Columns: dog, date, scratches_per_hour, licks_per_hour, swallows_per_hour, sleep_hours.";
  const chooser = field(
    "A CSV file",
    "file",
    { type: "file", accept: ".csv,.tsv,.txt", required: true },
    columns,
  );
  /** @param {Record<string, string>} values */
  const send = async ({ dates }) =>
    report(
      await request(
        "POST",
        `/api/health/days.csv${dates && path`?dates=${dates}`}`,
        chooser.querySelector("input")?.files?.[0],
      ),
    );
  const dog = sources.dataset.dog ?? "";
  const forget = () =>
    request("DELETE", path`/api/health/collars/${dog}`).then(() => location.assign("/health"));
  const remove = button("Delete", "danger", () =>
    confirmed(`Delete the collar data of ${dog}?`, "What the cameras saw stays.", "Delete", forget),
  );
  return form(
    [chooser, select("Dates", "dates", DATES, "")],
    "Import",
    send,
    "collar" in sources.dataset && remove,
  );
}

/** @param {Camera} camera @param {Bowl | null} bowl */
function mark(camera, bowl) {
  editAreas({
    camera,
    areas: bowl?.camera === camera.name ? [bowl.area] : [],
    noun: "bowl",
    most: 1,
    title: `The bowl on ${camera.name}`,
    about: "Drag a box closely round the bowl, or round food and water together.",
    save: ([area]) =>
      request(
        area ? "PUT" : "DELETE",
        "/api/health/bowl",
        area && { camera: camera.name, area },
      ).then(reload),
  });
}

/** @type {() => Promise<[Camera[], Bowl | null]>} */
const load = () => Promise.all([get("/api/cameras"), get("/api/health/bowl")]);
const bowl = region(load, ([cameras, marked]) => [
  marked && notice("good", `Visits are counted on ${marked.camera}.`),
  cameras.length === 0 && h("p", "", h("a", { href: "/cameras" }, "Add a camera"), " first."),
  h(
    "div",
    "row actions",
    cameras.map((camera) => button(`Mark it on ${camera.name}`, "", () => mark(camera, marked))),
  ),
]);

fill(
  sources,
  card("From a collar", h("p", "muted", "Counts can also arrive by the API or MQTT."), collar()),
  card(
    "The bowl",
    h(
      "p",
      "muted",
      "Mark it, and barkline notices when your dog goes there much less, or much more.",
    ),
    bowl.node,
  ),
);

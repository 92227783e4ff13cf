import { get, path, request } from "../api.js";
import { recordVoice } from "../parts/recorder.js";
import { percent, shelf } from "../parts/shelf.js";
import {
  attempt,
  badge,
  button,
  card,
  explain,
  fill,
  h,
  heading,
  icon,
  item,
  notice,
  region,
  segments,
  show,
  tile,
  toast,
} from "../ui.js";
import { when } from "../words.js";

const ENDINGS = {
  finished: ["", "Finished"],
  worse: ["bad", "Got worse"],
  call: ["", "A call began"],
  company: ["", "Someone came home"],
  stopped: ["", "Stopped"],
  failed: ["bad", "Could not play"],
};

/** @param {Soothing} state @param {() => Promise<void>} refresh */
function now({ enabled, playing, screens }, refresh) {
  const power = segments("Soothing", { on: "On", off: "Off" }, (choice) =>
    request("PUT", "/api/soothe", { enabled: choice === "on" }).then(refresh),
  );
  power.set(enabled ? "on" : "off");
  const stop = button("Stop", "danger", () =>
    request("DELETE", "/api/soothe/playing").then(refresh),
  );
  const idle = enabled
    ? "Something plays when your dog is alone and bored or distressed."
    : "Nothing plays unless you ask.";
  const unheard = playing ? !screens.includes(playing.camera) : screens.length === 0;
  return h(
    "section",
    "card stack playing",
    playing
      ? item(
          tile("sound"),
          `Playing ${playing.name}`,
          `On the screen of ${playing.camera}, since ${when(playing.since)}`,
          stop,
          power.node,
        )
      : item(tile("mute"), "Nothing is playing", idle, power.node),
    unheard &&
      notice(
        "warn",
        "Nothing is showing the dog’s screen, so it would hear none of this. Open a station or the screen link from ",
        h("a", { href: "/cameras" }, "Cameras"),
        ".",
      ),
  );
}

/** @param {SoothingTry} tried */
function pastTry({ at, mood, name, by_hand, heard, ending, settled }) {
  const [tone, words] = ENDINGS[ending];
  const notes = [when(at), by_hand ? "by hand" : mood, name && !heard && "no screen showed it"]
    .filter(Boolean)
    .join(" · ");
  return item(
    null,
    name ?? "Nothing played",
    notes,
    badge(tone, ending === "finished" && settled !== null ? `Calm ${percent(settled)}` : words),
  );
}

/** @param {[string, Tries]} entry */
function unaided([mood, { tries, settled }]) {
  const record = settled === null ? "Not known yet" : `Calm ${percent(settled)}`;
  return h(
    "div",
    "",
    h("dt", "eyebrow", `When ${mood}`),
    h("dd", "", h("b", "", record), h("small", "", tries === 1 ? "1 try" : `${tries} tries`)),
  );
}

let maxFileMb = Infinity;
/** @type {() => Promise<Soothing>} */
const load = () => get("/api/soothe");
const library = region(
  load,
  (state, refresh) => {
    maxFileMb = state.max_file_mb;
    const why =
      "Dogs settle anyway, so now and then nothing is played. An item is said to help only once it has clearly beaten this.";
    return [
      now(state, refresh),
      h(
        "div",
        "gallery",
        state.items.map((thing) => shelf(thing, refresh)),
      ),
      h(
        "div",
        "halves",
        card(
          "With nothing played",
          h("p", "muted", why),
          h("dl", "prospects", Object.entries(state.unaided).map(unaided)),
        ),
        card(
          "Recent tries",
          state.recent.length > 0
            ? h("div", "past-alerts", state.recent.map(pastTry))
            : h("p", "muted", "None so far."),
        ),
      ),
    ];
  },
  3000,
);

/** @param {Blob} file @param {string} name @param {boolean} voice */
async function upload(file, name, voice) {
  // A browser that is refused in mid-upload reports only a broken connection.
  if (file.size > maxFileMb * 2 ** 20) throw new Error(`the file is over ${maxFileMb} MB`);
  await request("POST", path`/api/soothe/items?name=${name}&voice=${String(voice)}`, file);
  await library.refresh();
  toast(`Added ${name}.`);
}

const refusals = h("div", { class: "stack tight", role: "alert" });
const chooser = h("input", {
  type: "file",
  accept: "audio/*,image/*,video/*",
  multiple: true,
  hidden: true,
});
const add = button([icon("plus"), "Add files"], "primary", () => chooser.click());
chooser.addEventListener("change", () =>
  attempt(add, async () => {
    fill(refusals);
    for (const file of chooser.files ?? []) {
      await upload(file, file.name.replace(/(.)\.[^.]*$/, "$1"), false).catch((error) =>
        refusals.append(notice("bad", `${file.name}: ${explain(error)}`)),
      );
    }
    chooser.value = "";
  }),
);
const record = button([icon("mic"), "Record your voice"], "", () =>
  recordVoice((sound, name) => upload(sound, name, true)),
);

show(
  heading(
    "Soothing",
    "Your voice, music, pictures and videos, for when no friend can come",
    h("div", "row actions", add, record, chooser),
  ),
  refusals,
  library.node,
);

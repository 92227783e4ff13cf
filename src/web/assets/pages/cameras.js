import { get, path, request } from "../api.js";
import { VERBATIM, confirmed, copyable, dialog, field, form, select } from "../forms.js";
import { newCameraForm, waysToConnect } from "../parts/connect.js";
import { editMasks } from "../parts/masks.js";
import { badge, button, empty, h, heading, icon, item, region, show, toast } from "../ui.js";
import { capital, count, sentence } from "../words.js";

const ROTATIONS = {
  "": "As the camera says",
  0: "None",
  90: "Quarter turn right",
  180: "Upside down",
  270: "Quarter turn left",
};

/** @param {Camera} camera */
const connect = (camera) => dialog(`Connect ${camera.name}`, () => waysToConnect(camera));

const add = () =>
  dialog("Add a camera", (close) =>
    newCameraForm("", (camera) => {
      close();
      connect(camera);
      return list.refresh();
    }),
  );

/** @param {Link} link */
const linkState = ({ state, error }) => sentence(error ? `${state}: ${error}` : state);

/** @param {Camera} camera @param {() => Promise<void>} redraw @param {() => void} close */
function options({ name, rotation, play_url, source, restreams }, redraw, close) {
  const url = path`/api/cameras/${name}`;
  /** @param {string} method @param {string} part @param {object} [body] */
  const change = async (method, part, body) => {
    await request(method, url + part, body);
    await Promise.all([redraw(), list.refresh()]);
  };
  const turn = select("Rotation", "degrees", ROTATIONS, rotation);
  turn.addEventListener("change", ({ target }) => {
    const { value } = /** @type {HTMLSelectElement} */ (target);
    change("PUT", "/rotation", { degrees: value === "" ? null : Number(value) }).then(
      () => toast("Saved."),
      (error) => toast(sentence(error.message), "bad"),
    );
  });
  const newKeys = () =>
    confirmed(
      "Make new keys?",
      "Every device and player of this camera is cut off until you give it its new address.",
      "Make new keys",
      () => change("POST", "/rotate", {}),
    );
  const remove = () =>
    confirmed(
      `Remove ${name}?`,
      "Its keys stop working at once. Reports and clips stay.",
      "Remove",
      () => request("DELETE", url).then(list.refresh).then(close),
    );
  const restream = field(
    "Also send it to",
    "url",
    { ...VERBATIM, required: true, placeholder: "rtmp://…" },
    "Everything goes there, also while you are home.",
  );
  return [
    turn,
    play_url && copyable("Address for watching in a player", play_url),
    (source || restreams.length > 0) &&
      h(
        "div",
        "",
        source &&
          item(
            null,
            `Fetched from ${source.server}`,
            linkState(source),
            button("Stop", "", () => change("PUT", "/source", { url: null })),
          ),
        restreams.map((link, index) =>
          item(
            null,
            `Sent to ${link.server}`,
            linkState(link),
            button("Stop", "", () => change("DELETE", `/restreams/${index + 1}`)),
          ),
        ),
      ),
    h(
      "details",
      "",
      h("summary", "", "Restream to another server"),
      form(restream, "Start", (values) => change("POST", "/restreams", values)),
    ),
    h(
      "div",
      "row actions",
      button("Make new keys", "", newKeys),
      button("Remove camera", "danger", remove),
    ),
  ];
}

/** @param {Camera} camera */
function cameraCard(camera) {
  const { name, live, masks, source } = camera;
  const url = path`/api/cameras/${name}`;
  const showOptions = () =>
    dialog(
      `Options of ${name}`,
      (close) =>
        region(
          () => get(url),
          (now, redraw) => options(now, redraw, close),
        ).node,
    );
  const notes = [
    masks.length > 0 && count(masks.length, "mask"),
    source?.error && capital(source.error),
  ];
  return h(
    "section",
    "card camera",
    h(
      "div",
      "thumbnail",
      icon("camera"),
      live && h("img", { src: `${url}/picture?turn=${camera.rotation}`, alt: "" }),
    ),
    item(
      null,
      name,
      notes.filter(Boolean).join(" · "),
      live ? badge("good", "Live") : badge("", "Not sending"),
    ),
    h(
      "div",
      "row actions",
      button("Connect", live ? "" : "primary", () => connect(camera)),
      button("Masks", { "data-masks": true }, () => editMasks(camera, list.refresh)),
      button("Options", { "data-options": true }, showOptions),
    ),
  );
}

/** @type {() => Promise<Camera[]>} */
const load = () => get("/api/cameras");
/** @type {Region} */
const list = region(
  load,
  (cameras) =>
    cameras.length > 0
      ? h("div", "gallery", cameras.map(cameraCard))
      : empty(
          "camera",
          "No camera yet",
          "Use a spare phone, a streaming app or an IP camera. Each gets secret addresses of its own.",
        ),
  3000,
);

show(
  heading(
    "Cameras",
    "What watches, and what your dog is shown",
    button([icon("plus"), "Add a camera"], "primary", add),
  ),
  list.node,
);

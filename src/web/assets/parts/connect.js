// Adding a camera, and the ways to connect a device to it.

import { get, path, request } from "../api.js";
import { VERBATIM, copyable, field, form, qrCode } from "../forms.js";
import { h, notice, region, tabs, toast } from "../ui.js";

/** @param {string} suggestion @param {(camera: Camera) => unknown} onAdded */
export function newCameraForm(suggestion, onAdded) {
  const name = field(
    "Where is it?",
    "name",
    { value: suggestion, required: true },
    "A short name, such as kitchen.",
  );
  return form(name, "Add camera", async ({ name }) =>
    onAdded(await request("POST", "/api/cameras", { name: name.trim() })),
  );
}

/** @param {string | null} url @param {string} label @param {Child[]} steps @param {Child[]} more */
function scan(url, label, steps, ...more) {
  if (!url) return notice("warn", "This key is revoked. Make new keys under Cameras, Options.");
  const list = h(
    "ol",
    "",
    steps.map((step) => h("li", "", step)),
  );
  return [
    h("div", "scan", qrCode(url, `A QR code of the ${label.toLowerCase()}`), list),
    copyable(label, url),
    more,
  ];
}

/** @param {Camera} camera */
export function waysToConnect(camera) {
  const trust = h("a", { href: "/setup/trust", target: "_blank" }, "trust this household");
  /** @param {(links: {url: string | null, screen_only_url: string | null}) => Child} draw */
  const station = (draw) => region(() => get(path`/api/cameras/${camera.name}/station`), draw).node;
  return tabs("Kind of device", {
    station: [
      "Spare phone",
      () =>
        station(({ url }) =>
          scan(url, "Station link", [
            "Scan this with the spare phone or tablet.",
            ["If it warns about the certificate, go on, or ", trust, " for good."],
            "Tap to start, and stand it at dog height, on its charger. It is both camera and screen.",
          ]),
        ),
    ],
    rtmp: [
      "RTMP app",
      () =>
        scan(camera.publish_url, "RTMP address", [
          "Open a streaming app, OBS or an action camera.",
          "Give it this address. If it asks for a stream key apart, that is the part after the last slash.",
          "Choose 720p, and a keyframe every 2 seconds.",
        ]),
    ],
    rtsp: ["IP camera", () => sourceForm(camera)],
    screen: [
      "Screen",
      () =>
        station(({ screen_only_url }) =>
          scan(
            screen_only_url,
            "Screen link",
            [
              "An app or an IP camera can only send, so your dog needs a screen for calls.",
              "Scan this with a tablet, or open an address below in VLC or on a television.",
            ],
            camera.screen_url && copyable("Screen address, for a player", camera.screen_url),
          ),
        ),
    ],
  });
}

/** @param {Camera} camera */
function sourceForm({ name, source }) {
  const attributes = {
    ...VERBATIM,
    required: true,
    placeholder: "rtsp://user:password@192.168.1.20/stream",
  };
  const hint = source
    ? `Now fetching from ${source.server}.`
    : "barkline fetches the stream from the camera.";
  return form(
    field("The camera’s address", "url", attributes, hint),
    "Fetch from it",
    async ({ url }) => {
      await request("PUT", path`/api/cameras/${name}/source`, { url: url.trim() });
      toast("Saved. Connecting to the camera…");
    },
  );
}

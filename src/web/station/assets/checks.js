// The self-check: one row for each thing that the station needs, and how to fix it if it is missing.

/** @typedef {"camera" | "microphone" | "sending" | "screen" | "sound" | "awake" | "power"} Name */
/** @typedef {"waiting" | "good" | "warn" | "bad"} Level */

/** @type {Record<Name, string>} */
const TITLES = {
  camera: "Camera",
  microphone: "Microphone",
  sending: "Sending to barkline",
  screen: "Screen for calls",
  sound: "Speaker",
  awake: "Stays awake",
  power: "Power",
};

/** @type {Record<Level, string>} */
const MARKS = { waiting: "Checking", good: "OK", warn: "Look", bad: "Fix" };

export class Checks {
  /** @type {Map<Name, {level: Level, text: string}>} */
  #results = new Map();

  /**
   * @param {HTMLElement} list
   * @param {(worst: Level) => void} onChange
   */
  constructor(list, onChange) {
    this.list = list;
    this.onChange = onChange;
    list.replaceChildren();
  }

  /**
   * @param {Name} name
   * @param {Level} level
   * @param {string} [text] what to do about it, or a detail
   */
  set(name, level, text = "") {
    const known = this.#results.get(name);
    if (known?.level === level && known.text === text) return;
    this.#results.set(name, { level, text });
    this.#draw();
  }

  /** @param {Name} name */
  remove(name) {
    if (this.#results.delete(name)) this.#draw();
  }

  #draw() {
    const rows = Object.entries(TITLES).flatMap(([name, title]) => {
      const result = this.#results.get(/** @type {Name} */ (name));
      if (!result) return [];
      const row = element("li", "");
      Object.assign(row.dataset, { check: name, level: result.level });
      row.append(element("strong", title), element("span", MARKS[result.level]));
      row.lastElementChild?.classList.add("badge", result.level);
      if (result.text) row.append(element("p", result.text));
      return [row];
    });
    this.list.replaceChildren(...rows);
    const levels = Array.from(this.#results.values(), ({ level }) => level);
    const worstFirst = /** @type {const} */ (["bad", "waiting", "warn"]);
    this.onChange(worstFirst.find((level) => levels.includes(level)) ?? "good");
  }
}

/**
 * A connection's outcome as a level and advice.
 * @param {import("./link.js").Outcome} outcome
 * @param {number} port barkline's UDP port
 * @returns {[Level, string]}
 */
export function adviseOnLink({ kind, cause }, port) {
  switch (kind) {
    case "up":
      return ["good", ""];
    case "lost":
      return ["waiting", "The connection broke. Reconnecting…"];
    case "unreachable":
      return [
        "bad",
        "barkline does not answer. Check that it is running, and the Wi-Fi. Retrying…",
      ];
    case "blocked":
      return [
        "bad",
        "barkline answers, but picture and sound do not get through. Join the same network as " +
          `barkline, not a guest one, and allow UDP port ${port} in its firewall.`,
      ];
    case "taken":
      return [
        "bad",
        "Another device is sending as this camera. To use this one, stop the station and start " +
          "it again. To use both, add a second camera in Settings.",
      ];
    default:
      return ["bad", `barkline refused: ${cause}.`];
  }
}

/**
 * What to do about a device that did not open.
 * @param {"camera" | "microphone"} device
 * @param {unknown} error
 */
export function adviseOnDevice(device, error) {
  if (!isSecureContext)
    return `Browsers give the ${device} only over HTTPS. Open the https:// link.`;
  switch (/** @type {Error} */ (error).name) {
    case "NotAllowedError":
      return `Allow the ${device}: tap the icon beside the page's address, then its permissions.`;
    case "NotFoundError":
      return `This device has no ${device}. Connect one, or use this device as a screen only.`;
    default:
      return `The ${device} did not start. Close any other app that uses it.`;
  }
}

/** @param {string} tag @param {string} text */
function element(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

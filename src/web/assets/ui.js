// Building pages. Text only ever becomes text nodes, so no name can turn into markup.

import { sentence } from "./words.js";

const SVG = "http://www.w3.org/2000/svg";

/** @typedef {Record<string, string | number | boolean | null | undefined>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes false and null ones are left out
 * @param {Child[]} children
 */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, String(value));
  }
  return fill(element, children);
}

/**
 * Makes an element.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Attributes} [attributes] or only its classes
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const all = typeof attributes === "string" ? { class: attributes || null } : attributes;
  return build(document.createElement(tag), all, children);
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export function svg(tag, attributes, ...children) {
  return build(document.createElementNS(SVG, tag), attributes, children);
}

/**
 * Replaces what an element holds.
 * @template {Element} E
 * @param {E} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  /** @type {(child: Child) => (Node | string)[]} */
  const flatten = (child) => (Array.isArray(child) ? child.flatMap(flatten) : child ? [child] : []);
  element.replaceChildren(...flatten(children));
  return element;
}

/** Draws the page. @param {Child[]} children */
export function show(...children) {
  fill(/** @type {HTMLElement} */ (document.querySelector("main")), children);
}

/** @param {string} title @param {Child} about @param {Child[]} tools */
export function heading(title, about, ...tools) {
  return h("header", "page-head", h("div", "", h("h1", "", title), h("p", "", about)), tools);
}

/** @param {string} title @param {Child[]} children */
export function card(title, ...children) {
  return h("section", "card stack", h("h2", "", title), children);
}

/** @param {string} name a symbol in templates/icons.html */
export function icon(name) {
  return svg("svg", { class: "icon", "aria-hidden": "true" }, svg("use", { href: `#i-${name}` }));
}

/** @param {string} name */
export const tile = (name) => h("span", "tile", icon(name));

/** @param {string} tone "good", "warn", "bad" or none @param {string} text */
export const badge = (tone, text) => h("span", `badge ${tone}`, text);

/** @param {string} tone @param {Child[]} children */
export const notice = (tone, ...children) => h("p", `notice ${tone}`, children);

/** A row of a list. @param {Child} lead @param {string} title @param {Child} note @param {Child[]} tools */
export function item(lead, title, note, ...tools) {
  return h("div", "item", lead, h("div", "grow", h("b", "", title), h("small", "", note)), tools);
}

/** @param {string} picture @param {string} title @param {string} text @param {Child[]} tools */
export function empty(picture, title, text, ...tools) {
  const buttons = tools.length > 0 && h("div", "row", tools);
  return h("div", "card empty", tile(picture), h("h2", "", title), h("p", "", text), buttons);
}

/** @param {unknown} error */
export const explain = (error) => sentence(error instanceof Error ? error.message : String(error));

/** @param {string} text @param {string} [tone] */
export function toast(text, tone = "") {
  const note = h("p", `toast ${tone}`, text);
  // An open dialog covers the rest of the page.
  const places = document.querySelectorAll("#toasts, dialog[open] > .toasts");
  places[places.length - 1]?.replaceChildren(note);
  setTimeout(() => note.remove(), tone === "bad" ? 10_000 : 4000);
}

/**
 * Runs `action` unless the last is still running, and shows why if it fails.
 * @param {Element} control
 * @param {() => unknown} action
 * @param {(cause: string) => void} [onError]
 */
export async function attempt(control, action, onError = (cause) => toast(cause, "bad")) {
  if (control.ariaBusy) return;
  control.ariaBusy = "true";
  try {
    await action();
  } catch (error) {
    onError(explain(error));
  }
  control.ariaBusy = null;
}

/** @param {Child} label @param {string | Attributes} attributes @param {() => unknown} action */
export function button(label, attributes, action) {
  const element = h("button", attributes, label);
  element.type = "button";
  element.addEventListener("click", () => attempt(element, action));
  return element;
}

/**
 * A row of choices, one of them pressed.
 * @template {string} T
 * @param {string} label
 * @param {Record<T, string>} choices
 * @param {(choice: T) => unknown} onChoose
 */
export function segments(label, choices, onChoose) {
  const keys = /** @type {T[]} */ (Object.keys(choices));
  /** @param {T} chosen */
  const set = (chosen) =>
    buttons.forEach((each) => (each.ariaPressed = `${each.value === chosen}`));
  const buttons = keys.map((value) =>
    button(choices[value], { value }, async () => {
      await onChoose(value);
      set(value);
    }),
  );
  return {
    node: h("div", { class: "segments", role: "group", "aria-label": label }, buttons),
    set,
  };
}

/** Panels, of which one shows. @param {string} label @param {Record<string, [string, () => Child]>} panels */
export function tabs(label, panels) {
  const entries = Object.entries(panels);
  const body = h("div", "stack", entries[0][1][1]());
  const titles = Object.fromEntries(entries.map(([key, [title]]) => [key, title]));
  const choice = segments(label, titles, (key) => fill(body, panels[key][1]()));
  choice.set(entries[0][0]);
  return h("div", "stack", choice.node, body);
}

/**
 * A part of the page that is drawn from the server's data, and again whenever that has changed.
 * @template T
 * @param {() => Promise<T>} load
 * @param {(data: T, refresh: () => Promise<void>) => Child} draw
 * @param {number} [every] milliseconds between looks, for as long as it is on the page
 */
export function region(load, draw, every) {
  const node = h("div", "region");
  const controls = () => [...node.querySelectorAll("button, a, select, input")];
  let drawn = "";
  const refresh = async () => {
    try {
      const data = await load();
      if (drawn === JSON.stringify(data)) return;
      drawn = JSON.stringify(data);
      const focused = controls().findIndex((control) => control === document.activeElement);
      fill(node, draw(data, refresh));
      /** @type {HTMLElement | undefined} */ (controls()[focused])?.focus();
    } catch (error) {
      drawn = "";
      fill(node, notice("bad", explain(error)));
    }
  };
  const keepUp = async () => {
    if (!node.isConnected) return;
    if (!document.hidden) await refresh();
    setTimeout(keepUp, every);
  };
  refresh().then(() => every && setTimeout(keepUp, every));
  return { node, refresh };
}

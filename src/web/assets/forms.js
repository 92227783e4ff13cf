// Forms, dialogs, and links to hand to another device.

import { request } from "./api.js";
import { attempt, button, fill, h, icon, notice, region, toast } from "./ui.js";

/** @typedef {import("./ui.js").Attributes} Attributes */

/** @param {string} label @param {string} name @param {Attributes} [attributes] @param {string} [hint] */
export function field(label, name, attributes = {}, hint = "") {
  const input = h("input", { name, autocomplete: "off", ...attributes });
  return h("label", "", label, input, hint && h("small", "", hint));
}

/** For addresses and keys, which a phone's keyboard must not correct. */
export const VERBATIM = { autocapitalize: "none", autocorrect: "off", spellcheck: "false" };

/** @param {string} label @param {string} name @param {Record<string, string>} options @param {unknown} chosen */
export function select(label, name, options, chosen) {
  const list = Object.entries(options).map(([value, text]) =>
    h("option", { value, selected: value === String(chosen ?? "") }, text),
  );
  return h("label", "", label, h("select", { name }, list));
}

/** @param {string} name @param {string} value @param {string} title @param {string} note @param {boolean} [checked] */
export function option(name, value, title, note, checked) {
  const input = h("input", { type: "radio", name, value, checked, required: true });
  return h("label", "option", input, h("span", "", title, note && h("small", "", note)));
}

/**
 * A form that shows the server's own words when it refuses.
 * @param {Child} fields
 * @param {string} submit the button's label
 * @param {(values: Record<string, string>) => unknown} onSubmit
 * @param {Child[]} tools
 */
export function form(fields, submit, onSubmit, ...tools) {
  const problem = h("div", { role: "alert" });
  const send = h("button", "primary", submit);
  const element = h("form", "stack", fields, problem, h("div", "row actions", send, tools));
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    fill(problem);
    const values = Object.fromEntries([...new FormData(element)].map(([k, v]) => [k, String(v)]));
    attempt(
      send,
      () => onSubmit(values),
      (cause) => fill(problem, notice("bad", cause)),
    );
  });
  return element;
}

/** @param {string} title @param {(close: () => void) => Child} draw */
export function dialog(title, draw) {
  const element = h("dialog", { "aria-label": title });
  const close = () => element.close();
  const dismiss = button(icon("close"), { class: "quiet", "aria-label": "Close" }, close);
  fill(
    element,
    h("div", "stack", h("header", "row", h("h2", "grow", title), dismiss), draw(close)),
    h("div", { class: "toasts", role: "status" }),
  );
  element.addEventListener("close", () => element.remove());
  element.addEventListener("pointerdown", (event) => event.target === element && close());
  document.body.append(element);
  element.showModal();
  /** @type {HTMLElement | null} */ (element.querySelector("form input"))?.focus();
  return element;
}

/** Asks before something that cannot be undone. @param {string} title @param {string} text @param {string} label @param {() => unknown} action */
export function confirmed(title, text, label, action) {
  dialog(title, (close) => [
    h("p", "", text),
    h(
      "div",
      "row actions",
      button(label, "primary danger", async () => {
        await action();
        close();
      }),
      button("Cancel", "", close),
    ),
  ]);
}

/** @param {string} label @param {string} text */
export function copyable(label, text) {
  const input = h("input", { readonly: true, value: text });
  input.addEventListener("focus", () => input.select());
  const copy = button(icon("copy"), { "aria-label": `Copy: ${label}` }, async () => {
    await navigator.clipboard.writeText(text);
    toast("Copied.");
  });
  return h("div", "copyable", h("label", "grow", label, input), copy);
}

/** @param {string} text @param {string} description */
export function qrCode(text, description) {
  const code = region(
    () => request("POST", "/api/qr", { text }),
    ({ svg }) =>
      h("img", { src: `data:image/svg+xml,${encodeURIComponent(svg)}`, alt: description }),
  );
  return h("div", "qr", code.node);
}

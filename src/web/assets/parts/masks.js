// Drawing areas on a camera's picture, such as those that are not looked at.

import { path, request } from "../api.js";
import { dialog, form } from "../forms.js";
import { button, fill, h, icon, notice } from "../ui.js";
import { place } from "./viewer.js";

/** A drag shorter than this share of the picture is a tap. */
const LEAST = 0.02;
const EDGES = /** @type {const} */ ([
  ["x0", "Left"],
  ["y0", "Top"],
  ["x1", "Right"],
  ["y1", "Bottom"],
]);

/** @param {Camera} camera @param {() => unknown} onSaved */
export function editMasks(camera, onSaved) {
  editAreas({
    camera,
    areas: camera.masks,
    noun: "mask",
    title: `Masks of ${camera.name}`,
    about:
      "Drag over a television, a window or a mirror, and no dog or person is looked for there. Friends do not see the area, but your own clips do.",
    save: (masks) =>
      request("PUT", path`/api/cameras/${camera.name}/masks`, { masks }).then(onSaved),
  });
}

/**
 * Past `most`, a new area replaces the oldest.
 * @param {{camera: Camera, areas: Area[], noun: string, most?: number, title: string, about: string, save: (areas: Area[]) => Promise<unknown>}} task
 */
export function editAreas({ camera, areas, noun, most = Infinity, title, about, save }) {
  const masks = structuredClone(areas);
  const picture = h("img", {
    src: path`/api/cameras/${camera.name}/picture`,
    alt: "What the camera sees",
    draggable: "false",
  });
  const layer = h("div", "boxes");
  const canvas = h("div", "mask-canvas", picture, layer);
  const list = h("div", "stack tight");
  picture.addEventListener("error", () =>
    canvas.replaceWith(notice("warn", "Start the camera to draw on its picture.")),
  );

  const drawMasks = () =>
    fill(
      layer,
      masks.map((mask) => place(h("div", "mask"), mask)),
    );
  // The same masks as numbers, for those who cannot drag.
  const drawAll = () => {
    masks.splice(0, masks.length - most);
    drawMasks();
    fill(
      list,
      masks.map((mask, index) => {
        const inputs = EDGES.map(([edge, label]) => {
          const input = h("input", {
            type: "number",
            min: 0,
            max: 100,
            required: true,
            value: Math.round(mask[edge] * 100),
          });
          input.addEventListener("input", () => {
            mask[edge] = input.valueAsNumber / 100;
            drawMasks();
          });
          return h("label", "grow", `${label} %`, input);
        });
        const remove = button(
          icon("close"),
          { "aria-label": `Remove ${noun} ${index + 1}` },
          () => {
            masks.splice(index, 1);
            drawAll();
          },
        );
        return h("div", "copyable", inputs, remove);
      }),
    );
  };

  /** @param {PointerEvent} event */
  const point = ({ clientX, clientY }) => {
    const { left, top, width, height } = canvas.getBoundingClientRect();
    return [(clientX - left) / width, (clientY - top) / height].map((n) =>
      Math.min(1, Math.max(0, n)),
    );
  };
  canvas.addEventListener("pointerdown", (down) => {
    const [x, y] = point(down);
    const mask = { x0: x, y0: y, x1: x, y1: y };
    masks.push(mask);
    canvas.setPointerCapture(down.pointerId);
    canvas.onpointermove = (move) => {
      const [toX, toY] = point(move);
      Object.assign(mask, {
        x0: Math.min(x, toX),
        y0: Math.min(y, toY),
        x1: Math.max(x, toX),
        y1: Math.max(y, toY),
      });
      drawMasks();
    };
    canvas.onlostpointercapture = () => {
      canvas.onpointermove = null;
      if (mask.x1 - mask.x0 < LEAST || mask.y1 - mask.y0 < LEAST) masks.pop();
      drawAll();
    };
  });

  const add = button([icon("plus"), `Add a ${noun}`], "", () => {
    masks.push({ x0: 0.35, y0: 0.35, x1: 0.65, y1: 0.65 });
    drawAll();
  });
  drawAll();
  dialog(title, (close) => [
    h("p", "muted", about),
    canvas,
    form(list, "Save", () => save(masks).then(close), add),
  ]);
}

// Recording the owner's voice for the library.

import { dialog, field, form } from "../forms.js";
import { button, fill, h, icon } from "../ui.js";

/** A recording that is forgotten stops by itself. */
const LONGEST_MS = 5 * 60_000;

/** @param {(sound: Blob, name: string) => Promise<unknown>} save */
export function recordVoice(save) {
  const body = h("div", "stack");
  /** @type {MediaRecorder | undefined} */
  let recorder;
  const stop = () => recorder?.stream.getTracks().forEach((track) => track.stop());

  const start = async () => {
    const stream = await navigator.mediaDevices.getUserMedia({ audio: true }).catch(() => {
      throw new Error(
        "The microphone cannot be used. Allow it in this browser's settings for the site.",
      );
    });
    recorder = new MediaRecorder(stream);
    if (!shown.open) return stop();
    const limit = setTimeout(stop, LONGEST_MS);
    recorder.addEventListener("dataavailable", ({ data }) => {
      clearTimeout(limit);
      review(data);
    });
    recorder.start();
    const done = () => {
      recorder?.stop();
      stop();
    };
    fill(body, h("p", "waiting", "Recording"), button("Stop recording", "primary danger", done));
  };

  /** @param {Blob} sound */
  const review = (sound) => {
    const name = field("Name", "name", { value: "My voice", required: true, maxlength: 80 });
    const keep = form(
      name,
      "Save",
      (values) => save(sound, values.name).then(() => shown.close()),
      button("Record again", "", start),
    );
    fill(body, h("audio", { controls: true, src: URL.createObjectURL(sound) }), keep);
  };

  fill(body, button([icon("mic"), "Start recording"], "primary", start));
  const advice =
    "Speak slowly and low, as you do when your dog is settling. Leave out its name and words such as “walk”, which send it looking for you.";
  const shown = dialog("Record your voice", () => [h("p", "muted", advice), body]);
  shown.addEventListener("close", stop);
}

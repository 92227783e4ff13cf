// What the station needs of the device itself. Each is checked over and over, and taken back if
// the system took it away.

import { adviseOnDevice } from "./checks.js";

/** @typedef {import("./checks.js").Checks} Checks */

const INTERVAL = 2000;

/** @type {MediaTrackConstraints} The front camera faces the way that the screen does. */
const VIDEO = { facingMode: "user", width: 1280, height: 720, frameRate: 15 };
/** @type {MediaTrackConstraints} Filters made for speech would take a whine for noise. */
const AUDIO = { echoCancellation: true, noiseSuppression: false, autoGainControl: false };

/**
 * Keeps the camera and microphone open until `signal`. One of them is better than none.
 * @param {Checks} checks
 * @param {(tracks: MediaStreamTrack[]) => void} onChange
 * @param {AbortSignal} signal
 */
export async function keepCapturing(checks, onChange, signal) {
  const stream = new MediaStream();
  /** @type {Map<string, unknown>} Why each device did not open. */
  const errors = new Map();
  /** @param {MediaStreamConstraints} wanted */
  const open = async (wanted) => {
    for (const track of (await navigator.mediaDevices.getUserMedia(wanted)).getTracks()) {
      if (signal.aborted) track.stop();
      else stream.addTrack(track);
    }
  };
  const devices = /** @type {const} */ ([
    ["camera", "video", VIDEO],
    ["microphone", "audio", AUDIO],
  ]);
  signal.addEventListener("abort", () => stream.getTracks().forEach((track) => track.stop()));
  for (const [name] of devices) checks.set(name, "waiting", "Allow it when the browser asks.");
  // One question for both. If that fails, asking for each below tells which is at fault.
  await open({ video: VIDEO, audio: AUDIO }).catch(() => {});

  let known = "";
  await repeat(signal, async () => {
    for (const [name, kind, wanted] of devices) {
      const find = () => stream.getTracks().find((track) => track.kind === kind);
      const old = find();
      if (old?.readyState === "ended") stream.removeTrack(old);
      if (!find() && (await mayAsk(name, errors.get(name)))) {
        await open({ [kind]: wanted }).catch((error) => errors.set(name, error));
      }
      const track = find();
      if (signal.aborted) return;
      if (track) errors.delete(name);
      if (!track) checks.set(name, "bad", adviseOnDevice(name, errors.get(name)));
      else if (track.muted) checks.set(name, "bad", "It is paused. Keep this page in front.");
      else checks.set(name, "good");
    }
    const tracks = stream.getTracks();
    const ids = tracks.map(({ id }) => id).join();
    if (ids !== known) onChange(tracks);
    known = ids;
  });
}

/**
 * After a no, the user is not asked again until the site's settings say yes.
 * @param {"camera" | "microphone"} name
 * @param {unknown} error
 */
async function mayAsk(name, error) {
  if (/** @type {Error | undefined} */ (error)?.name !== "NotAllowedError") return true;
  const permission = await navigator.permissions?.query({ name }).catch(() => undefined);
  return permission?.state === "granted";
}

/**
 * Holds a wake lock, which the browser drops whenever the page is hidden.
 * @param {Checks} checks
 * @param {AbortSignal} signal
 */
export function keepAwake(checks, signal) {
  /** @type {WakeLockSentinel | undefined} */
  let lock;
  return repeat(signal, async () => {
    try {
      if (!lock || lock.released) lock = await navigator.wakeLock.request("screen");
      if (!signal.aborted) checks.set("awake", "good");
    } catch {
      const advice = "Turn off battery saving, or set the screen's auto-lock to Never.";
      if (!signal.aborted) checks.set("awake", "warn", `The screen may lock. ${advice}`);
    }
  }).then(() => lock?.release());
}

/**
 * Only Chromium's browsers tell. In the rest there is no such row.
 * @param {Checks} checks
 * @param {AbortSignal} signal
 */
export async function watchPower(checks, signal) {
  /** @type {{charging: boolean} | undefined} */
  const battery = await Reflect.get(navigator, "getBattery")?.call(navigator);
  if (!battery) return;
  await repeat(signal, async () => {
    if (battery.charging) checks.set("power", "good");
    else checks.set("power", "warn", "Plug in the charger: a battery will not last the day.");
  });
}

/** Plays a soft note, by which to set the volume. */
export function playNote() {
  const audio = new AudioContext();
  const [note, volume] = [new OscillatorNode(audio, { frequency: 523 }), new GainNode(audio)];
  volume.gain.setValueAtTime(0.2, 0).exponentialRampToValueAtTime(0.001, 1);
  note.connect(volume).connect(audio.destination);
  note.onended = () => audio.close();
  note.start();
  note.stop(1);
}

/** @param {AbortSignal} signal @param {() => Promise<void>} step */
async function repeat(signal, step) {
  while (!signal.aborted) {
    await step();
    await new Promise((resume) => setTimeout(resume, INTERVAL));
  }
}

// The dog's station: sends the camera and microphone, and shows the screen stream.

import { Checks, adviseOnLink } from "./checks.js";
import { keepAwake, keepCapturing, playNote, watchPower } from "./devices.js";
import { keepLinked } from "./link.js";

/** Milliseconds for which a passed self-check stays in view before the page goes black. */
const DIM_AFTER = 20_000;
const MAX_BITRATE = 1_500_000;
/** Every RTMP player knows H.264, so VP9 is only for a device that cannot encode that. */
const SENT_CODECS = ["video/H264", "video/VP9", "video/rtx"];
/** Remembers across a reload that the station was running, and as what. */
const RUNNING = "barkline-station";

/** @typedef {"both" | "screen"} Mode */
/** @typedef {import("./link.js").Outcome} Outcome */

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const display = /** @type {HTMLVideoElement} */ (byId("screen"));
const preview = /** @type {HTMLVideoElement} */ (byId("preview"));

/** @type {{camera: string, udp_port: number}} */
const about = await (await fetch("about")).json();
let running = new AbortController();
let dimTimer = 0;

/** @param {"start" | "checks" | "dark" | "revoked"} view */
function show(view) {
  document.body.dataset["view"] = view;
  planDimming();
}

function planDimming() {
  clearTimeout(dimTimer);
  const { view, level } = document.body.dataset;
  if (view === "checks" && (level === "good" || level === "warn")) {
    dimTimer = setTimeout(() => show("dark"), DIM_AFTER);
  }
}

/**
 * @param {Mode} mode
 * @param {boolean} tapped whether someone chose this device just now, over any other
 */
function start(mode, tapped) {
  const { signal } = (running = new AbortController());
  sessionStorage.setItem(RUNNING, mode);
  document.body.dataset["mode"] = mode;
  const checks = new Checks(byId("checks"), (level) => {
    document.body.dataset["level"] = level;
    byId("verdict").textContent = {
      good: "Ready. The screen goes black in a moment, and lights up for calls.",
      warn: "Ready, with something to look at. The screen goes black in a moment.",
      waiting: "Checking…",
      bad: "Something needs fixing.",
    }[level];
    // Permissions are fixed from the address bar.
    if (level === "bad" && document.body.dataset["view"] === "checks") leaveFullScreen();
    planDimming();
  });
  show(tapped ? "checks" : "dark");
  playScreen(checks, signal);
  if (mode === "both") send(checks, tapped, signal);
  keepAwake(checks, signal);
  watchPower(checks, signal);
}

/** @param {"start" | "revoked"} view */
function stop(view) {
  running.abort();
  sessionStorage.removeItem(RUNNING);
  display.srcObject = preview.srcObject = null;
  leaveFullScreen();
  show(view);
}

/** @param {Checks} checks @param {"sending" | "screen"} name @returns {(outcome: Outcome) => void} */
function reporter(checks, name) {
  checks.set(name, "waiting");
  return (outcome) => {
    if (outcome.kind === "revoked") stop("revoked");
    else checks.set(name, ...adviseOnLink(outcome, about.udp_port));
  };
}

/** @param {Checks} checks @param {AbortSignal} signal */
function playScreen(checks, signal) {
  const codecs = RTCRtpReceiver.getCapabilities("video")?.codecs ?? [];
  if (!codecs.some(({ mimeType }) => mimeType === "video/H264")) {
    checks.set("screen", "bad", "This browser cannot show H.264. Use Chrome, Edge or Safari.");
    return;
  }
  const play = async () => {
    display.muted = false;
    try {
      await display.play();
      checks.set("sound", "good");
    } catch (error) {
      // Any other error only means that a newer connection took the element over.
      if (/** @type {Error} */ (error).name !== "NotAllowedError") return;
      checks.set("sound", "bad", "Tap the screen once, to let the browser play sound.");
      display.muted = true;
      await display.play().catch(() => {});
    }
  };
  document.addEventListener("click", () => display.muted && play(), { signal });
  const report = reporter(checks, "screen");
  keepLinked(
    {
      url: () => "whep",
      prepare(peer) {
        const receive = (/** @type {string} */ kind) =>
          peer.addTransceiver(kind, { direction: "recvonly" }).receiver.track;
        // This also clears the last picture of a broken call.
        display.srcObject = new MediaStream([receive("video"), receive("audio")]);
        play();
      },
      report,
    },
    signal,
  );
}

/** @param {Checks} checks @param {boolean} tapped @param {AbortSignal} signal */
function send(checks, tapped, signal) {
  let link = new AbortController();
  let takesOver = tapped;
  signal.addEventListener("abort", () => link.abort());
  /** @param {MediaStreamTrack[]} tracks */
  const relink = (tracks) => {
    link.abort();
    link = new AbortController();
    preview.srcObject = new MediaStream(tracks.filter(({ kind }) => kind === "video"));
    if (tracks.length === 0) return checks.remove("sending");
    const report = reporter(checks, "sending");
    keepLinked(
      {
        url: () => (takesOver ? "whip" : "whip?if_free=true"),
        prepare: (peer) => tracks.forEach((track) => addTrack(peer, track)),
        report(outcome) {
          takesOver &&= outcome.kind !== "up";
          report(outcome);
        },
      },
      link.signal,
    );
  };
  keepCapturing(checks, relink, signal);
}

/** @param {RTCPeerConnection} peer @param {MediaStreamTrack} track */
function addTrack(peer, track) {
  const sendEncodings = track.kind === "video" ? [{ maxBitrate: MAX_BITRATE }] : [];
  const transceiver = peer.addTransceiver(track, { direction: "sendonly", sendEncodings });
  if (track.kind !== "video") return;
  // A weak network then costs frames and not size, each change of which would cut a clip short.
  const { sender } = transceiver;
  sender
    .setParameters({ ...sender.getParameters(), degradationPreference: "maintain-resolution" })
    .catch(() => {});
  const known = RTCRtpSender.getCapabilities("video")?.codecs ?? [];
  transceiver.setCodecPreferences?.(
    SENT_CODECS.flatMap((wanted) => known.filter(({ mimeType }) => mimeType === wanted)),
  );
}

/** Browsers allow it only in answer to a tap, and iPhones not at all. It is only nicer. */
function fillScreen() {
  document.documentElement.requestFullscreen?.().catch(() => {});
}

function leaveFullScreen() {
  if (document.fullscreenElement) document.exitFullscreen().catch(() => {});
}

for (const id of ["start", "start-screen", "dim"]) byId(id).addEventListener("click", fillScreen);
byId("start").addEventListener("click", () => start("both", true));
byId("start-screen").addEventListener("click", () => start("screen", true));
byId("stop").addEventListener("click", () => stop("start"));
byId("dim").addEventListener("click", () => show("dark"));
byId("light").addEventListener("click", () => show("checks"));
byId("note").addEventListener("click", playNote);
document.addEventListener("pointerdown", planDimming);
addEventListener("pagehide", () => running.abort());
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

document.title = `${about.camera} · barkline station`;
for (const name of document.querySelectorAll(".camera")) name.textContent = about.camera;
const screenOnly = location.hash === "#screen";
byId("start").hidden = byId("both-hint").hidden = screenOnly;
byId("start-screen").classList.toggle("primary", screenOnly);

const before = sessionStorage.getItem(RUNNING);
if (before === "both" || before === "screen") start(before, false);
else show("start");

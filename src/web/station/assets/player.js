// A camera's live picture, from one long HTTPS response of fragmented MP4.

/** Seconds of picture kept in hand against uneven delivery, and the most before it skips ahead. */
const CUSHION = 0.6;
const MAX_CUSHION = 2.5;
/** Seconds that delivery may fall behind the camera before a smaller picture is asked for. */
const MAX_LAG = 4;
/** Seconds of played picture that are kept. It must span the camera's longest keyframe interval. */
const KEPT = 30;
/** Milliseconds without a byte after which the connection is taken for dead. */
const STALL = 20_000;
const RETRY = 2000;
const HEVC = "hvc1.1.6.L120.90";

/** @type {typeof MediaSource | undefined} iPhones have only the managed kind. */
const Source = window.MediaSource ?? Reflect.get(window, "ManagedMediaSource");

/** @typedef {"connecting" | "playing" | "offline" | "failed"} State */

class Refused extends Error {
  /** @param {number} status @param {string} cause */
  constructor(status, cause) {
    super(`${cause.charAt(0).toUpperCase()}${cause.slice(1)}.`);
    this.status = status;
  }
}

/** The camera's own picture is too much for this connection or this browser. */
class TooMuch extends Error {}

/**
 * Plays `camera` in `video`, muted, for as long as that is in view. It reconnects by itself.
 * @param {HTMLVideoElement} video
 * @param {string} camera
 * @param {(state: State, message: string) => void} onState
 * @returns {{stop(): void}}
 */
export function play(video, camera, onState) {
  if (!Source) {
    onState("failed", "This browser cannot play the live picture. An iPhone needs iOS 17.1.");
    return { stop() {} };
  }
  Object.assign(video, { muted: true, playsInline: true, disableRemotePlayback: true });
  const url = `/api/cameras/${encodeURIComponent(camera)}/live.mp4`;
  const hevc = Source.isTypeSupported(`video/mp4; codecs="${HEVC}"`);
  let low = false;
  let inView = false;
  /** @type {AbortController | undefined} */
  let run;

  /** @param {AbortSignal} signal */
  const keepPlaying = async (signal) => {
    onState("connecting", "Connecting…");
    while (!signal.aborted) {
      const began = performance.now();
      try {
        await stream(video, new Source(), `${url}?hevc=${hevc}&low=${low}`, signal);
      } catch (error) {
        if (signal.aborted) return;
        if (error instanceof Refused) {
          // If there is no room to convert it, the camera's own picture is better than none.
          low &&= error.status !== 429;
          onState(error.status === 409 ? "offline" : "failed", error.message);
        } else {
          low ||= error instanceof TooMuch;
          onState("connecting", "Reconnecting…");
        }
      }
      await new Promise((resume) => setTimeout(resume, began + RETRY - performance.now()));
    }
  };

  const update = () => {
    if (inView && !document.hidden) {
      if (!run) keepPlaying((run = new AbortController()).signal);
    } else {
      run?.abort();
      run = undefined;
    }
  };
  const playing = () => onState("playing", low ? "Live, in lower quality" : "Live");
  const sight = new IntersectionObserver((entries) => {
    inView = entries.at(-1)?.isIntersecting ?? false;
    update();
  });
  sight.observe(video);
  document.addEventListener("visibilitychange", update);
  video.addEventListener("playing", playing);
  return {
    stop() {
      sight.disconnect();
      document.removeEventListener("visibilitychange", update);
      video.removeEventListener("playing", playing);
      inView = false;
      update();
    },
  };
}

/**
 * Plays one response to its end.
 * @param {HTMLVideoElement} video
 * @param {MediaSource} source
 * @param {string} url
 * @param {AbortSignal} signal
 */
async function stream(video, source, url, signal) {
  /** @type {SourceBuffer | undefined} */
  let buffer;
  let head = new Uint8Array();
  let leastDelay = Infinity;
  for await (const chunk of download(url, signal)) {
    if (buffer) {
      await append(video, buffer, chunk);
    } else {
      head = new Uint8Array(await new Blob([head, chunk]).arrayBuffer());
      const codecs = codecsOf(head);
      if (!codecs) continue;
      video.src = URL.createObjectURL(source);
      await once(source, "sourceopen");
      URL.revokeObjectURL(video.src);
      buffer = source.addSourceBuffer(`video/mp4; codecs="${codecs}"`);
      await append(video, buffer, head);
    }
    const { buffered } = buffer;
    if (buffered.length === 0) continue;
    const [start, end] = [buffered.start(buffered.length - 1), buffered.end(buffered.length - 1)];

    const delay = performance.now() / 1000 - end;
    leastDelay = Math.min(leastDelay, delay);
    if (delay - leastDelay > MAX_LAG) throw new TooMuch();

    if (end - start < CUSHION) continue;
    if (video.currentTime < start || end - video.currentTime > MAX_CUSHION) {
      video.currentTime = end - CUSHION;
    }
    // A phone that saves power refuses even muted play until it is tapped, so this keeps trying.
    if (video.paused) video.play().catch(() => {});
    if (end - buffered.start(0) > 2 * KEPT) {
      buffer.remove(0, end - KEPT);
      await once(buffer, "updateend");
    }
  }
}

/**
 * The pieces of a response as they arrive.
 * @param {string} url
 * @param {AbortSignal} signal
 */
async function* download(url, signal) {
  const request = new AbortController();
  const abort = () => request.abort();
  signal.addEventListener("abort", abort);
  let watchdog = setTimeout(abort, STALL);
  try {
    const response = await fetch(url, { signal: request.signal });
    if (!response.ok || !response.body) {
      throw new Refused(response.status, (await response.json()).error);
    }
    const reader = response.body.getReader();
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      clearTimeout(watchdog);
      watchdog = setTimeout(abort, STALL);
      yield read.value;
    }
  } finally {
    clearTimeout(watchdog);
    signal.removeEventListener("abort", abort);
    abort();
  }
}

/**
 * @param {HTMLVideoElement} video
 * @param {SourceBuffer} buffer
 * @param {Uint8Array<ArrayBuffer>} bytes
 */
async function append(video, buffer, bytes) {
  if (video.error) throw new TooMuch();
  buffer.appendBuffer(bytes);
  await once(buffer, "updateend");
}

/**
 * The codecs that an MP4's header names, once all of that has arrived.
 * @param {Uint8Array} head
 */
function codecsOf(head) {
  const text = new TextDecoder("latin1").decode(head);
  const length = text.indexOf("moof");
  if (length < 0) return undefined;
  const header = text.slice(0, length);
  const record = header.indexOf("avcC");
  const profile = Array.from(head.subarray(record + 5, record + 8), (byte) =>
    byte.toString(16).padStart(2, "0"),
  );
  const codecs = [
    record >= 0 && `avc1.${profile.join("")}`,
    header.includes("hvcC") && HEVC,
    header.includes("mp4a") && "mp4a.40.2",
  ];
  return codecs.filter(Boolean).join(",");
}

/** @param {EventTarget} target @param {string} event */
function once(target, event) {
  return new Promise((resolve) => target.addEventListener(event, resolve, { once: true }));
}

// One WebRTC connection to barkline, by WHIP or WHEP, that comes back by itself.

/** Milliseconds allowed for an answer, and then for the media path. */
const PATIENCE = 8000;
/** Milliseconds between tries: the first, and the longest that it grows to. */
const FIRST_RETRY = 500;
const LAST_RETRY = 5000;

/**
 * @typedef {{kind: "up" | "lost" | "unreachable" | "blocked" | "taken" | "revoked" | "refused", cause?: string}} Outcome
 * @typedef {object} Plan
 * @property {() => string} url where the offer goes
 * @property {(peer: RTCPeerConnection) => void} prepare adds the tracks
 * @property {(outcome: Outcome) => void} report
 */

/**
 * Keeps a connection up until `signal`.
 * @param {Plan} plan
 * @param {AbortSignal} signal
 */
export async function keepLinked(plan, signal) {
  let retry = FIRST_RETRY;
  while (!signal.aborted) {
    const outcome = await link(plan, signal);
    if (signal.aborted) return;
    plan.report(outcome);
    retry = outcome.kind === "lost" ? FIRST_RETRY : Math.min(retry * 2, LAST_RETRY);
    await new Promise((resume) => setTimeout(resume, retry));
  }
}

/**
 * Connects once, and returns how that ended.
 * @param {Plan} plan
 * @param {AbortSignal} signal
 * @returns {Promise<Outcome>}
 */
async function link(plan, signal) {
  // There are no ICE servers: barkline learns this device's address from its first packet.
  const peer = new RTCPeerConnection({ bundlePolicy: "max-bundle" });
  /** @type {string | null} */
  let session = null;
  const leave = () => {
    peer.close();
    // If this is lost, barkline ends the session after ten silent seconds.
    if (session) fetch(session, { method: "DELETE", keepalive: true }).catch(() => {});
    session = null;
  };
  signal.addEventListener("abort", leave);
  try {
    plan.prepare(peer);
    await peer.setLocalDescription(await peer.createOffer());
    const response = await fetch(plan.url(), {
      method: "POST",
      headers: { "Content-Type": "application/sdp" },
      body: peer.localDescription?.sdp ?? "",
      signal: AbortSignal.timeout(PATIENCE),
    });
    if (response.status === 401) return { kind: "revoked" };
    if (response.status === 409) return { kind: "taken" };
    if (!response.ok) return { kind: "refused", cause: (await response.json()).error };
    session = response.headers.get("Location");
    await peer.setRemoteDescription({ type: "answer", sdp: await response.text() });

    const deadline = performance.now() + PATIENCE;
    await until(() => isUp(peer) || signal.aborted || performance.now() > deadline);
    if (!isUp(peer)) return { kind: "blocked" };
    plan.report({ kind: "up" });
    await until(() => !isUp(peer));
    return { kind: "lost" };
  } catch {
    return { kind: "unreachable" };
  } finally {
    signal.removeEventListener("abort", leave);
    leave();
  }
}

/**
 * barkline's goodbye shows only in the transport, and a cut network only in the connection.
 * @param {RTCPeerConnection} peer
 */
function isUp(peer) {
  const closed = peer.getReceivers().some(({ transport }) => transport?.state === "closed");
  return peer.connectionState === "connected" && !closed;
}

/**
 * It polls, since browsers differ in which changes fire an event.
 * @param {() => boolean} holds
 */
async function until(holds) {
  while (!holds()) await new Promise((resume) => setTimeout(resume, 200));
}

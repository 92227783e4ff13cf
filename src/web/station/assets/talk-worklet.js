// Runs on the audio thread: turns the microphone into pieces of 16-bit samples at 16 kHz.

const RATE = 16_000;
const PIECE = RATE / 10;

/** @type {{sampleRate: number, AudioWorkletProcessor: new () => {port: MessagePort}, registerProcessor(name: string, processor: unknown): void}} */
const worklet = /** @type {never} */ (globalThis);

class Talk extends worklet.AudioWorkletProcessor {
  piece = new Int16Array(PIECE);
  filled = 0;
  /** The input since the last output sample, which becomes its average. */
  sum = 0;
  count = 0;
  phase = 0;

  /** @param {Float32Array[][]} inputs */
  process(inputs) {
    for (const sample of inputs[0]?.[0] ?? []) {
      this.sum += Math.max(-1, Math.min(1, sample));
      this.count += 1;
      this.phase += RATE;
      if (this.phase < worklet.sampleRate) continue;
      // A headset may run below 16 kHz, and then one input fills several samples.
      for (; this.phase >= worklet.sampleRate; this.phase -= worklet.sampleRate) {
        this.put(this.sum / this.count);
      }
      this.sum = this.count = 0;
    }
    return true;
  }

  /** @param {number} sample */
  put(sample) {
    this.piece[this.filled++] = sample * 32_767;
    if (this.filled === PIECE) {
      this.port.postMessage(this.piece);
      this.filled = 0;
    }
  }
}

worklet.registerProcessor("talk", Talk);

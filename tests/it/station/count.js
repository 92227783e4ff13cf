(selector) => {
  const video = document.querySelector(selector);
  const seen = (window.seen = { frames: 0, lit: 0, backwards: 0, sound: 0 });

  const canvas = new OffscreenCanvas(16, 9).getContext("2d", { willReadFrequently: true });
  let last = 0;
  video.addEventListener("loadstart", () => (last = 0));
  const look = (_, { mediaTime }) => {
    canvas.drawImage(video, 0, 0, 16, 9);
    const { data } = canvas.getImageData(0, 0, 16, 9);
    seen.frames += 1;
    seen.lit += data.some((level, at) => at % 4 < 3 && level > 64);
    seen.backwards += mediaTime < last;
    last = mediaTime;
    video.requestVideoFrameCallback(look);
  };
  video.requestVideoFrameCallback(look);

  const audio = new AudioContext();
  const meter = new AnalyserNode(audio);
  const source = video.srcObject
    ? audio.createMediaStreamSource(video.srcObject)
    : audio.createMediaElementSource(video);
  source.connect(meter);
  const samples = new Float32Array(meter.fftSize);
  setInterval(() => {
    meter.getFloatTimeDomainData(samples);
    seen.sound += !video.muted && samples.some((sample) => sample > 0.02);
  }, 100);
}

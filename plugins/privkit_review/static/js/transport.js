// A video's scrubber, and playing it.

import { seek } from "./actions.js";
import { byId, setText } from "./dom.js";
import { onChange, ui, update } from "./store.js";
import { clock } from "./words.js";

export function playOrPause() {
  const times = ui.footage?.times;
  if (!times || !ui.footage.isVideo) return;
  if (ui.isPlaying) return update({ isPlaying: false });
  update({ isPlaying: true, frame: ui.frame === times.length - 1 ? 0 : ui.frame });
  let [seconds, last] = [times[ui.frame], performance.now()];

  function advance() {
    if (!ui.isPlaying) return;
    // Where frames come slowly it plays slowly, so that none goes by unseen.
    const next = ui.shownFrame === ui.frame ? ui.frame + 1 : ui.frame;
    const now = performance.now();
    seconds = Math.min(seconds + (now - last) / 1000, times[ui.frame + 2] ?? Infinity);
    last = now;
    if (next === times.length) return update({ isPlaying: false });
    if (next !== ui.frame && seconds >= times[next]) update({ frame: next });
    requestAnimationFrame(advance);
  }
  requestAnimationFrame(advance);
}

onChange(() => {
  const times = ui.footage?.isVideo && ui.footage.times;
  byId("transport").hidden = !times;
  if (!times) return;
  const scrubber = byId("scrubber");
  scrubber.max = times.length - 1;
  scrubber.value = ui.frame;
  scrubber.ariaValueText = `${clock(times[ui.frame])}, frame ${ui.frame + 1} of ${times.length}`;
  setText(byId("clock"), `${clock(times[ui.frame])} / ${clock(times.at(-1))}`);
  setText(byId("play"), ui.isPlaying ? "Pause" : "Play");
  byId("people").style.setProperty("--playhead", ui.frame / Math.max(1, times.length - 1));
});

byId("scrubber").oninput = (event) => seek(event.target.valueAsNumber);
byId("play").onclick = playOrPause;

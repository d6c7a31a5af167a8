// The open file's frames, and where each person is in them.

import { getJson, getPicture } from "./api.js";
import { onChange, ui, update } from "./store.js";

const ASSUMED = 2;

class Footage {
  #closing = new AbortController();
  #outlines = {};
  #paths = new Map();
  times = null;
  problem = "";

  constructor(file) {
    this.index = file.index;
    this.digest = file.digest;
    this.isVideo = file.kind === "video";
  }

  async load() {
    try {
      const { outlines, paths } = await getJson(`files/${this.index}/shapes`, this.#closing.signal);
      this.#outlines = outlines;
      for (const [number, rows] of Object.entries(paths)) {
        const sightings = rows.map(([frame, basis, box]) => [frame, { box, isSure: basis !== ASSUMED }]);
        this.#paths.set(Number(number), new Map(sightings));
      }
      this.times = this.isVideo ? await getJson(`files/${this.index}/times`, this.#closing.signal) : [0];
    } catch (error) {
      this.problem = error.message;
    }
    if (this === ui.footage) update();
  }

  close() {
    this.#closing.abort();
  }

  picture(side, frame) {
    return getPicture(`files/${this.index}/${side}/${frame}`, this.#closing.signal);
  }

  outline(person) {
    return person.isDrawn ? null : this.#outlines[person.number];
  }

  boxAt(person, frame) {
    const path = this.#paths.get(person.number);
    if (path) return path.get(frame)?.box;
    const [first, last] = this.span(person);
    return first <= frame && frame <= last ? person.box : undefined;
  }

  isSureAt(person, frame) {
    const path = this.#paths.get(person.number);
    return path ? Boolean(path.get(frame)?.isSure) : Boolean(this.boxAt(person, frame));
  }

  // The first and last frame in which they are treated.
  span(person) {
    const frames = [...(this.#paths.get(person.number)?.keys() ?? [])];
    if (frames.length) return [frames[0], frames.at(-1)];
    return person.seconds ? person.seconds.map((time) => this.frameAt(time)) : [0, this.times.length - 1];
  }

  // Halfway through a track, a person is seldom cut off by the picture's edge.
  bestFrame(person) {
    const sure = [...(this.#paths.get(person.number) ?? [])].filter(([, seen]) => seen.isSure);
    return sure.length ? sure[sure.length >> 1][0] : this.span(person)[0];
  }

  frameAt(seconds) {
    return Math.max(0, this.times.findLastIndex((time) => time <= seconds));
  }
}

onChange((file) => {
  if (ui.footage?.index === file.index && ui.footage.digest === file.digest) return;
  ui.footage?.close();
  ui.footage = file.digest ? new Footage(file) : null;
  ui.shownFrame = null;
  ui.footage?.load();
});

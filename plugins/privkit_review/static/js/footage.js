// The open file's frames, and where each person is in them.

import { getJson, getPicture } from "./api.js";
import { onChange, ui, update } from "./store.js";

const ASSUMED = 2;

// A track that is split gets new paths.
const tracksOf = (file) => file.people.filter((person) => !person.isDrawn).length;

class Footage {
  #closing = new AbortController();
  #outlines = {};
  #paths = new Map();
  times = null;
  version = 0;
  problem = "";

  constructor(file) {
    this.index = file.index;
    this.digest = file.digest;
    this.tracks = tracksOf(file);
    this.isVideo = file.kind === "video";
  }

  async load() {
    try {
      const { outlines, paths } = await getJson(`files/${this.index}/shapes`, this.#closing.signal);
      this.#outlines = outlines;
      this.#paths.clear();
      this.version += 1;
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

  picture(side, frame, signal = this.#closing.signal) {
    return getPicture(`files/${this.index}/${side}/${frame}`, signal);
  }

  outline(person) {
    return person.painted || (person.isDrawn ? null : this.#outlines[person.number]);
  }

  boxAt(person, frame) {
    const path = this.#paths.get(person.number);
    if (path) return path.get(frame)?.box;
    const [first, last] = this.span(person);
    return first <= frame && frame <= last ? this.drawnBox(person, frame) : undefined;
  }

  // Straight from each place to the next. A run follows the picture between them.
  drawnBox(person, frame) {
    const places = [{ at: person.seconds?.[0] ?? 0, box: person.box }, ...person.then];
    const next = places.findIndex(({ at }) => this.frameAt(at) > frame);
    if (next <= 0) return places.at(next).box;
    const [from, to] = [places[next - 1], places[next]];
    const share = (frame - this.frameAt(from.at)) / (this.frameAt(to.at) - this.frameAt(from.at));
    return from.box.map((edge, side) => Math.round(edge + share * (to.box[side] - edge)));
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
  const { footage } = ui;
  if (footage?.index === file.index && footage.digest === file.digest) {
    if (footage.tracks !== tracksOf(file)) Object.assign(footage, { tracks: tracksOf(file) }).load();
    return;
  }
  ui.footage?.close();
  ui.footage = file.digest ? new Footage(file) : null;
  ui.shownFrame = null;
  ui.footage?.load();
});

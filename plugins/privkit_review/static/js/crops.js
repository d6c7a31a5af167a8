// Small pictures of people, cut from frames that are fetched once each, and one at a time.

import { element } from "./dom.js";
import { ui } from "./store.js";

const HEIGHT = 112;
// Of a standing person, the upper part says more than a sliver of all of them.
const TALLEST = 1.5;

let wishes = [];
let isWorking = false;
let last = {};

export function crop(frame, box) {
  const canvas = element("canvas", { width: 1, height: 1 });
  wishes.push({ canvas, frame, box, footage: ui.footage, width: ui.state.file.size[0] });
  if (!isWorking) {
    isWorking = true;
    queueMicrotask(work);
  }
  return canvas;
}

async function work() {
  while ((wishes = wishes.filter((wish) => wish.canvas.isConnected)).length) {
    const { footage, frame } = wishes.reduce((a, b) => (b.frame < a.frame ? b : a));
    if (last.footage !== footage || last.frame !== frame) {
      last.picture?.close();
      // The main picture says what is wrong with a frame that cannot be had.
      last = { footage, frame, picture: await footage.picture("before", frame).catch(() => null) };
    }
    const isMet = (wish) => wish.footage === footage && wish.frame === frame;
    if (last.picture) for (const wish of wishes.filter(isMet)) paint(wish, last.picture);
    wishes = wishes.filter((wish) => !isMet(wish));
  }
  isWorking = false;
}

function paint({ canvas, box, width }, picture) {
  const [left, top, right, bottom] = box.map((edge) => (edge * picture.width) / width);
  const [across, down] = [right - left, Math.min(bottom - top, TALLEST * (right - left))];
  canvas.height = HEIGHT;
  canvas.width = Math.min(Math.ceil((HEIGHT * across) / down), 4 * HEIGHT);
  const context = canvas.getContext("2d");
  context.imageSmoothingQuality = "high";
  context.drawImage(picture, left, top, across, down, 0, 0, canvas.width, HEIGHT);
}

// The second picture: a preview of the choices, or the saved file. It marks what a warning is about.

import { byId, placeOver, setText } from "./dom.js";
import { onChange, ui, update } from "./store.js";

const CAPTIONS = {
  preview: "Preview: small and unchecked. The saved file can differ.",
  waiting: "Making the preview…",
  result: "After: the saved file",
};
let shown = {};
let stopper = null;

export function paint(canvas, picture) {
  canvas.width = picture.width;
  canvas.height = picture.height;
  canvas.getContext("2d").drawImage(picture, 0, 0);
  picture.close();
}

// The last preview stays up until the next is ready.
async function loadPreview(wish) {
  stopper?.abort();
  stopper = new AbortController();
  const own = (shown = { wish, isWaiting: true, isOfOtherFile: shown.index !== ui.index || shown.isOfOtherFile, index: ui.index });
  try {
    const picture = await ui.footage.picture("preview", ui.frame, stopper.signal);
    if (own !== shown) return;
    paint(byId("after").querySelector("canvas"), picture);
    own.isOfOtherFile = false;
  } catch (error) {
    own.problem = `There is no preview. ${error.message}`;
  }
  own.isWaiting = false;
  if (own === shown) update();
}

onChange((file, state) => {
  if (ui.view !== "preview") {
    stopper?.abort();
    shown = {};
  } else if (ui.footage?.times && !ui.unsaved && !ui.isPlaying) {
    const wish = JSON.stringify([file.index, file.digest, ui.frame, state.others, file.people]);
    if (wish !== shown.wish) loadPreview(wish);
  }
  const isWaiting = ui.view === "preview" && (shown.isWaiting || ui.unsaved > 0 || ui.isPlaying);
  setText(byId("after-caption"), shown.problem ?? CAPTIONS[isWaiting ? "waiting" : ui.view] ?? "");
  byId("after").classList.toggle("stale", Boolean(isWaiting || shown.problem));
  byId("after").classList.toggle("foreign", Boolean(shown.isOfOtherFile));
  for (const mark of document.querySelectorAll(".spot")) {
    mark.hidden = ui.view !== "result" || ui.spot?.frame !== ui.frame;
    if (!mark.hidden) placeOver(mark, ui.spot.box, file.size);
  }
});

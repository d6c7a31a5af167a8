// The mouse on the picture: a click selects, and a drag paints, or adds, moves or resizes a box.

import { addBox, select } from "./actions.js";
import { boxToMove, isLargeEnough, moved } from "./boxes.js";
import { paint, showStroke } from "./brush.js";
import { byId, clamp, placeOver } from "./dom.js";
import { moveBox } from "./routes.js";
import { selectedPerson, ui, update } from "./store.js";

const DRAG_PIXELS = 6;
// On the screen. Anything smaller is a click that slipped: zoom in for a tiny box.
const SMALLEST_NEW_BOX = 12;
const overlay = byId("overlay");
let drag = null;

function pointOf(event) {
  const { left, top, width, height } = overlay.getBoundingClientRect();
  const shares = [(event.clientX - left) / width, (event.clientY - top) / height];
  return shares.map((share, axis) => Math.round(clamp(share, 0, 1) * ui.state.file.size[axis]));
}

const between = ([x, y], [otherX, otherY]) => [
  Math.min(x, otherX),
  Math.min(y, otherY),
  Math.max(x, otherX),
  Math.max(y, otherY),
];

function draggedBox([x, y]) {
  const { from, person, corner } = drag;
  if (!person) return between(from, [x, y]);
  if (!corner) return moved(boxToMove(person), x - from[0], y - from[1]);
  const opposite = corner.split(",").map((edge) => boxToMove(person)[(Number(edge) + 2) % 4]);
  return between(opposite, [x, y]);
}

export function cancelDrag() {
  drag = null;
  byId("draft").hidden = true;
  showStroke([]);
}

overlay.onpointerdown = (event) => {
  if (event.button !== 0) return;
  const { target, clientX, clientY } = event;
  const person = target.closest("#grip") ? selectedPerson() : null;
  const clicked = person?.number ?? (Number(target.dataset.person) || null);
  drag = { from: pointOf(event), clientX, clientY, person, clicked, corner: target.dataset.corner };
  if (ui.brush) drag.points = [drag.from];
  overlay.setPointerCapture(event.pointerId);
  update({ isPlaying: false });
};

overlay.onpointermove = (event) => {
  if (!drag) return;
  const distance = Math.hypot(event.clientX - drag.clientX, event.clientY - drag.clientY);
  if (!(drag.hasMoved ||= distance >= DRAG_PIXELS)) return;
  if (drag.points) {
    drag.points.push(pointOf(event));
    return showStroke(drag.points);
  }
  drag.box = draggedBox(pointOf(event));
  byId("draft").hidden = false;
  placeOver(byId("draft"), drag.box, ui.state.file.size);
};

overlay.onpointerup = (event) => {
  if (!drag) return;
  const { box, person, clicked, points, hasMoved, clientX, clientY } = drag;
  if (points) {
    drag = null;
    return paint(points, { isClick: !hasMoved });
  }
  cancelDrag();
  const side = Math.min(Math.abs(event.clientX - clientX), Math.abs(event.clientY - clientY));
  if (!box || (!person && side < SMALLEST_NEW_BOX)) select(clicked);
  else if (!isLargeEnough(box)) return;
  else if (person) moveBox(selectedPerson(), box);
  else addBox(box);
};

overlay.onpointercancel = cancelDrag;

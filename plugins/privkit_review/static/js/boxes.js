// Boxes around people who were missed, from the keyboard and by their numbers.

import { addBox } from "./actions.js";
import { byId, clamp, placeOver, say } from "./dom.js";
import { isFollowed, moveBox } from "./routes.js";
import { isChoosing, onChange, selectedPerson, ui, update } from "./store.js";
import { revealSelected, visibleBox } from "./zoom.js";

const SMALLEST = 2;
const STEPS_ACROSS = 100;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const fields = [...document.querySelectorAll("[data-edge]")];

export const isLargeEnough = ([left, top, right, bottom]) =>
  Math.min(right - left, bottom - top) >= SMALLEST;

export const boxToMove = (person) => ui.footage.drawnBox(person, ui.frame);

export function moved([left, top, right, bottom], across, down) {
  const [width, height] = ui.state.file.size;
  const [x, y] = [clamp(across, -left, width - right), clamp(down, -top, height - bottom)];
  return [left + x, top + y, right + x, bottom + y];
}

function resized([left, top, right, bottom], across, down) {
  const [width, height] = ui.state.file.size;
  const newRight = clamp(right + across, left + SMALLEST, width);
  return [left, top, newRight, clamp(bottom + down, top + SMALLEST, height)];
}

export function addInTheMiddle() {
  if (ui.shownFrame === null) return;
  update({ view: isChoosing() ? ui.view : "choose", isPlaying: false, brush: null });
  const [left, top, right, bottom] = visibleBox();
  const [x, y] = [0.42 * (right - left), 0.3 * (bottom - top)];
  addBox([Math.floor(left + x), Math.floor(top + y), Math.ceil(right - x), Math.ceil(bottom - y)]);
}

byId("grip").onkeydown = (event) => {
  const person = selectedPerson();
  if (event.key === "Enter") byId("choices").querySelector(":checked").focus();
  else if (ARROWS[event.key]) {
    const step = Math.ceil(Math.max(...ui.state.file.size) / STEPS_ACROSS / ui.zoom);
    const change = event.shiftKey ? resized : moved;
    moveBox(person, change(boxToMove(person), ...ARROWS[event.key].map((way) => way * step)));
    revealSelected();
    say(`Box ${boxToMove(person).join(", ")}`);
  } else return;
  event.preventDefault();
};

// A field still being typed in is saved when it loses the focus, perhaps to another person.
let typedFor = null;
for (const field of fields) {
  field.onfocus = () => (typedFor = ui.selected);
  field.onchange = () => {
    const person = ui.state.file.people.find(({ number }) => number === typedFor);
    if (!person) return;
    const edge = Number(field.dataset.edge);
    const limit = ui.state.file.size[edge % 2];
    const box = boxToMove(person).with(edge, clamp(Math.round(field.valueAsNumber), 0, limit));
    if (isLargeEnough(box)) moveBox(person, box);
    else update({ error: "A box needs its left before its right, and its top above its bottom." });
    field.value = boxToMove(person)[edge];
  };
}

// The second click of a double click adds no second box.
byId("add-box").onclick = (event) => event.detail < 2 && addInTheMiddle();

onChange((file) => {
  const person = selectedPerson();
  const box = person?.isDrawn && !person.painted && ui.shownFrame !== null && boxToMove(person);
  byId("add-box").ariaDisabled = ui.shownFrame === null;
  byId("box-fields").hidden = !box;
  byId("grip").hidden = !box || Boolean(ui.brush) || !(isFollowed(person) || ui.footage.boxAt(person, ui.shownFrame));
  if (!box) return;
  placeOver(byId("grip"), box, file.size);
  for (const field of fields) {
    if (field !== document.activeElement) field.value = box[field.dataset.edge];
  }
});

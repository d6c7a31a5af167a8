// Boxes around people who were missed, from the keyboard and by their numbers.

import { addBox, dropOrRestore, place } from "./actions.js";
import { byId, clamp, placeOver, say } from "./dom.js";
import { onChange, selectedPerson, ui, update } from "./store.js";
import { revealSelected, visibleBox } from "./zoom.js";

const SMALLEST = 2;
const STEPS_ACROSS = 100;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const fields = [...document.querySelectorAll("[data-edge]")];

export const isLargeEnough = ([left, top, right, bottom]) =>
  Math.min(right - left, bottom - top) >= SMALLEST;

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
  update({ view: "choose", isPlaying: false });
  const [left, top, right, bottom] = visibleBox();
  const [x, y] = [0.42 * (right - left), 0.3 * (bottom - top)];
  addBox([Math.floor(left + x), Math.floor(top + y), Math.ceil(right - x), Math.ceil(bottom - y)]);
}

byId("grip").onkeydown = (event) => {
  const person = selectedPerson();
  if (event.key === "Enter") byId("choices").querySelector(":checked").focus();
  else if (event.key === "Delete" || event.key === "Backspace") dropOrRestore(person);
  else if (ARROWS[event.key]) {
    const step = Math.ceil(Math.max(...ui.state.file.size) / STEPS_ACROSS / ui.zoom);
    const change = event.shiftKey ? resized : moved;
    place(person, { box: change(person.box, ...ARROWS[event.key].map((way) => way * step)) });
    revealSelected();
    say(`Box ${person.box.join(", ")}`);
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
    const box = person.box.with(edge, clamp(Math.round(field.valueAsNumber), 0, limit));
    if (isLargeEnough(box)) place(person, { box });
    else update({ error: "A box needs its left before its right, and its top above its bottom." });
    field.value = person.box[edge];
  };
}

function setSeconds(end) {
  const [person, { times }] = [selectedPerson(), ui.footage];
  const [first, last] = person.seconds ?? [0, times.at(-1)];
  // Rounded up, so that it lies within this frame and not in the one before.
  const now = Math.ceil(times[ui.frame] * 1000) / 1000;
  const later = Math.max(now, times.at(-1));
  const seconds = end === "first" ? [now, last < now ? later : last] : [first > now ? 0 : first, now];
  place(person, { seconds });
}

byId("add-box").onclick = addInTheMiddle;
byId("start-here").onclick = () => setSeconds("first");
byId("end-here").onclick = () => setSeconds("last");
byId("whole-video").onclick = () => place(selectedPerson(), { seconds: null });

onChange((file) => {
  const person = selectedPerson();
  const isBox = Boolean(person?.isDrawn) && ui.shownFrame !== null;
  byId("add-box").ariaDisabled = ui.shownFrame === null;
  byId("box-fields").hidden = !isBox;
  byId("box-times").hidden = !isBox || file.kind !== "video";
  byId("grip").hidden = !isBox || !ui.footage.boxAt(person, ui.shownFrame);
  if (!isBox) return;
  placeOver(byId("grip"), person.box, file.size);
  for (const field of fields) {
    if (field !== document.activeElement) field.value = person.box[field.dataset.edge];
  }
});

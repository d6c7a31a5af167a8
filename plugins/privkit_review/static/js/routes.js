// A box that the user drew in a video: when it holds, and where it moves.

import { place } from "./actions.js";
import { byId } from "./dom.js";
import { onChange, selectedPerson, ui, update } from "./store.js";
import { clock, secondsOf } from "./words.js";

const fields = [byId("from-time"), byId("to-time")];

// Rounded up, so that it lies within this frame and not in the one before.
const now = () => Math.ceil(ui.footage.times[ui.frame] * 1000) / 1000;
const secondsFor = (person) => person.seconds ?? [0, ui.footage.times.at(-1)];

export const isFollowed = (person) => person.then.length > 0 || ui.following === person.number;

// For a box that moves, this sets its place at the present time and leaves the others.
export function moveBox(person, box) {
  if (!isFollowed(person)) return place(person, { box });
  const [first, last] = secondsFor(person);
  const others = [{ at: first, box: person.box }, ...person.then].filter(({ at }) => ui.footage.frameAt(at) !== ui.frame);
  const [start, ...then] = [...others, { at: now(), box }].sort((a, b) => a.at - b.at);
  place(person, { box: start.box, then, seconds: [start.at, Math.max(last, now())] });
}

function setSeconds(person, end, time) {
  const seconds = secondsFor(person).with(end, time);
  const isOutside = person.then.some(({ at }) => at <= seconds[0] || at > seconds[1]);
  if (!(time >= 0 && time <= ui.footage.times.at(-1) + 0.01)) {
    update({ error: `Type a time from 0:00 to ${clock(ui.footage.times.at(-1))}, such as 0:02.50.` });
  } else if (seconds[0] > seconds[1]) {
    update({ error: `The start, ${clock(seconds[0])}, would come after the end, ${clock(seconds[1])}.` });
  } else if (isOutside) {
    update({ error: "That leaves out a place that you gave for this box. Undo that place first." });
  } else place(person, { seconds });
}

// A field still being typed in is saved when it loses the focus, perhaps to another person.
let typedFor = null;
fields.forEach((field, end) => {
  field.onfocus = () => (typedFor = ui.selected);
  field.onchange = () => {
    const person = ui.state.file.people.find(({ number }) => number === typedFor);
    if (!person) return;
    setSeconds(person, end, secondsOf(field.value));
    field.value = clock(secondsFor(person)[end]);
  };
});

byId("start-here").onclick = () => setSeconds(selectedPerson(), 0, now());
byId("end-here").onclick = () => setSeconds(selectedPerson(), 1, now());
byId("whole-video").onclick = () => {
  ui.following = null;
  place(selectedPerson(), { seconds: null, then: [] });
};
byId("follow").onclick = () => {
  const person = selectedPerson();
  if (isFollowed(person)) return;
  ui.following = person.number;
  place(person, { seconds: [now(), now()] });
};

onChange((file) => {
  const person = selectedPerson();
  const isBox = Boolean(person?.isDrawn) && ui.shownFrame !== null && file.kind === "video";
  byId("box-times").hidden = !isBox;
  if (!isBox) return;
  byId("follow").ariaPressed = isFollowed(person);
  fields.forEach((field, end) => {
    if (field !== document.activeElement) field.value = clock(secondsFor(person)[end]);
  });
});

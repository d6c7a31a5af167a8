// What the user can do. A change shows at once, and privkit's answer then has the last word.

import { byId, clamp, say } from "./dom.js";
import { isChoosing, selectedPerson, ui, update } from "./store.js";
import { send } from "./sync.js";
import { choiceOf } from "./words.js";

export function edit(change, options) {
  const { index, digest } = ui.state.file;
  return send(`files/${index}/edit`, { digest, edit: change }, options);
}

export function select(number) {
  const brush = number && ui.brush;
  update({ selected: number, view: isChoosing() ? ui.view : "choose", brush, error: "" });
  const person = selectedPerson();
  if (person && ui.footage?.times && !ui.footage.boxAt(person, ui.frame)) {
    seek(ui.footage.bestFrame(person));
  }
}

export function seek(frame) {
  update({ frame: clamp(frame, 0, (ui.footage?.times?.length ?? 1) - 1), isPlaying: false });
}

export function choose(people, choice) {
  const present = people.filter((person) => person && !person.isDropped);
  if (!present.length) return;
  for (const person of present) person.choice = choice;
  edit({ action: "choose", numbers: present.map((person) => person.number), choice });
  say(`${present.length > 1 ? "Everyone" : `Person ${present[0].number}`}: ${choiceOf(present[0]).label}`);
}

export async function addBox(box) {
  const answer = await edit({ action: "place", box });
  if (answer?.file.index !== ui.index) return;
  select(answer.file.people.findLast((person) => !person.isLate).number);
  byId("grip").focus({ preventScroll: true });
}

export function place(person, changes) {
  const { number, box, seconds, then } = Object.assign(person, changes);
  edit({ action: "place", number, box, seconds, then }, { mergeKey: `${ui.index}/${number}` });
}

export function undo() {
  if (ui.state.file.canUndo || ui.unsaved) send(`files/${ui.state.file.index}/undo`);
}

// Goes to where something in the verdict or a warning is about.
export function showSpot({ box, seconds }) {
  if (seconds !== null && ui.footage?.times) seek(ui.footage.frameAt(seconds + 0.001));
  update({ spot: { box, frame: ui.frame } });
}

export function dropOrRestore(person) {
  edit({ action: person.isDropped ? "restore" : "drop", number: person.number });
  if (person.isDrawn) {
    update({ selected: null });
    byId("add-box").focus();
    say(`Box ${person.number} was deleted.`);
  }
}

export function setDefault(choice) {
  ui.state.others = choice;
  send("default", { choice });
}

export function protect({ allowEmpty = false } = {}) {
  ui.state.file.isOrdered = true;
  send(`files/${ui.state.file.index}/protect`, { allow_empty: allowEmpty });
}

export function protectAll() {
  ui.state.file.isOrdered = true;
  send("protect");
}

export const retry = () => send(`files/${ui.state.file.index}/retry`);

export const stop = () => send("stop");

export async function quit() {
  await send("quit");
  update({ hasEnded: true, isPlaying: false });
}

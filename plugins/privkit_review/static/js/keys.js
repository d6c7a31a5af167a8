// Shortcuts. Everything that they do can also be reached with Tab.

import { choose, dropOrRestore, seek, select, undo } from "./actions.js";
import { addInTheMiddle } from "./boxes.js";
import { toggleBrush } from "./brush.js";
import { options, shortcutOf } from "./choices.js";
import { byId } from "./dom.js";
import { selectInList } from "./people.js";
import { cancelDrag } from "./pointer.js";
import { isChoosing, selectedPerson, ui, update } from "./store.js";
import { openFile } from "./sync.js";
import { playOrPause } from "./transport.js";
import { zoomBy } from "./zoom.js";

function stepPerson(way) {
  const { people } = ui.state.file;
  if (!people.length) return;
  const place = people.indexOf(selectedPerson());
  selectInList(people.at(place < 0 ? Math.min(way, 0) : (place + way) % people.length).number);
  byId("people").querySelector(":checked")?.focus({ preventScroll: true });
}

function stepFile(way) {
  if (ui.state.files[ui.index + way]) openFile(ui.index + way);
}

function chooseByKey(key) {
  const person = isChoosing() && selectedPerson();
  const option = person && options(person).find((each) => shortcutOf(each) === key);
  if (option && !option.obstacle) choose([person], option.name);
}

function deleteBox() {
  const person = isChoosing() && selectedPerson();
  if (person?.isDrawn && !person.isLate) dropOrRestore(person);
}

const SHORTCUTS = {
  N: () => stepPerson(1),
  P: () => stepPerson(-1),
  B: addInTheMiddle,
  A: () => toggleBrush("add"),
  E: () => toggleBrush("take"),
  V: () => update({ view: ui.view === "preview" ? "choose" : "preview" }),
  DELETE: deleteBox,
  BACKSPACE: deleteBox,
  K: playOrPause,
  " ": playOrPause,
  ",": () => seek(ui.frame - 1),
  ".": () => seek(ui.frame + 1),
  "+": () => zoomBy(2),
  "=": () => zoomBy(2),
  "-": () => zoomBy(1 / 2),
  "[": () => stepFile(-1),
  "]": () => stepFile(1),
  "?": () => byId("keys").showModal(),
  ESCAPE() {
    cancelDrag();
    if (ui.brush) update({ brush: null });
    else if (isChoosing()) select(null);
  },
};

addEventListener("keydown", (event) => {
  const isOn = (selector) => event.target.matches?.(selector);
  const key = event.key.toUpperCase();
  const hasCommandKey = event.metaKey || event.ctrlKey !== event.altKey;
  const isIdle = !ui.state || ui.isGone || ui.hasEnded || byId("keys").open;
  if (isIdle || isOn("input[type=number], input[type=text]")) return;
  if (hasCommandKey) return key === "Z" && !event.shiftKey && undo();
  // Space presses whichever control has the focus.
  if (key === " " && (isOn("button, select, a, [type=checkbox]") || !ui.footage?.isVideo)) return;
  // A menu would take a letter as the start of an entry, and Space would scroll.
  if (key === " " || (isOn("select") && key.length === 1)) event.preventDefault();
  if (event.repeat && key === "B") return;
  if (SHORTCUTS[key]) SHORTCUTS[key]();
  else chooseByKey(key);
});

byId("show-keys").onclick = SHORTCUTS["?"];

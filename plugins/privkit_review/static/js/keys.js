// Shortcuts. Everything that they do can also be reached with Tab.

import { choose, seek, select } from "./actions.js";
import { addInTheMiddle } from "./boxes.js";
import { options, shortcutOf } from "./choices.js";
import { byId } from "./dom.js";
import { selectInList } from "./people.js";
import { cancelDrag } from "./pointer.js";
import { selectedPerson, ui } from "./store.js";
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
  const person = ui.view === "choose" && selectedPerson();
  const option = person && options(person).find((each) => shortcutOf(each) === key);
  if (option) choose([person], option.name);
}

const SHORTCUTS = {
  N: () => stepPerson(1),
  P: () => stepPerson(-1),
  B: addInTheMiddle,
  K: playOrPause,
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
    if (ui.view === "choose") select(null);
  },
};

addEventListener("keydown", (event) => {
  const isTyping = event.target.matches?.("input[type=number], select");
  const isForTheBrowser = event.metaKey || event.ctrlKey !== event.altKey;
  const isIdle = !ui.state || ui.isGone || ui.hasEnded || byId("keys").open;
  const key = event.key.toUpperCase();
  if (isTyping || isForTheBrowser || isIdle || (event.repeat && key === "B")) return;
  if (SHORTCUTS[key]) SHORTCUTS[key]();
  else chooseByKey(key);
});

byId("show-keys").onclick = SHORTCUTS["?"];

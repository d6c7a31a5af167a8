// All that the page shows. Each part draws itself from this whenever it changes.

export const ui = {
  state: null,
  index: 0,
  footage: null,
  selected: null,
  // "choose" and "preview" both allow edits.
  view: "choose",
  brush: null,
  following: null,
  spot: null,
  overlaps: [],
  frame: 0,
  shownFrame: null,
  isPlaying: false,
  zoom: 1,
  unsaved: 0,
  // About the user's last action, and about the last request for news.
  error: "",
  fault: "",
  isGone: false,
  hasEnded: false,
};

const listeners = [];

export function onChange(listener) {
  listeners.push(listener);
}

export function update(changes = {}) {
  Object.assign(ui, changes);
  if (ui.state) for (const listener of listeners) listener(ui.state.file, ui.state);
}

export const isChoosing = () => ui.view !== "result";

export function selectedPerson() {
  return ui.state.file.people.find((person) => person.number === ui.selected);
}

// Each person's outline and number, over the picture.

import { byId, element, setText, syncList } from "./dom.js";
import { isChoosing, onChange, ui } from "./store.js";
import { tagPlaces } from "./tags.js";
import { choiceOf } from "./words.js";
// Loaded first, so that the picture has its size by the time that numbers are placed on it.
import "./zoom.js";

const area = ([left, top, right, bottom]) => (right - left) * (bottom - top);
const rectangle = ([left, top, right, bottom]) => `M${left},${top}H${right}V${bottom}H${left}Z`;

// The smallest come last, and so on top, where they can be clicked.
function sightings(file) {
  if (ui.shownFrame === null) return [];
  return file.people
    .map((person) => ({ person, box: ui.footage.boxAt(person, ui.shownFrame) }))
    .filter(({ box }) => box)
    .sort((a, b) => area(b.box) - area(a.box));
}

function mark(target, person) {
  target.dataset.person = person.number;
  target.dataset.effect = choiceOf(person).effect;
  target.classList.toggle("selected", person.number === ui.selected);
  target.classList.toggle("late", person.isLate);
  target.classList.toggle("assumed", !ui.footage.isSureAt(person, ui.shownFrame));
}

onChange((file) => {
  byId("overlay").hidden = !isChoosing();
  if (file.size) byId("outlines").setAttribute("viewBox", `0 0 ${file.size.join(" ")}`);
  const seen = sightings(file);
  const key = ({ person }) => person.number;

  syncList(byId("outlines"), seen, {
    key,
    create: () => document.createElementNS("http://www.w3.org/2000/svg", "path"),
    update(path, { person, box }) {
      path.setAttribute("d", ui.footage.outline(person)?.path || rectangle(box));
      mark(path, person);
    },
  });
  // A number on every guessed place would hide those who are really there.
  const tagged = seen.filter(({ person }) => person.number === ui.selected || ui.footage.isSureAt(person, ui.shownFrame));
  const places = tagged.length && tagPlaces(tagged, file.size);
  syncList(byId("tags"), tagged, {
    key,
    create: () => element("span", { className: "tag" }),
    update(tag, { person }) {
      const label = person.number === ui.selected && !ui.brush ? ` · ${choiceOf(person).label}` : "";
      const [across, down] = places.get(person);
      tag.style.left = `${100 * across}%`;
      tag.style.top = `${100 * down}%`;
      tag.style.setProperty("--lean", label ? across : 0.5);
      setText(tag, `${person.number}${label}`);
      mark(tag, person);
    },
  });
});

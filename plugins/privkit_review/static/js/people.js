// The list of people: a card for each in a photo, and a strip for each track of a video.

import { seek, select } from "./actions.js";
import { crop } from "./crops.js";
import { byId, clamp, element, hasChanged, setText, syncList } from "./dom.js";
import { isChoosing, onChange, ui, update } from "./store.js";
import { choiceOf, titleOf } from "./words.js";
import { revealSelected } from "./zoom.js";

// Strips share their moments, so that few frames are needed however many tracks there are.
const MOMENTS = 20;
const list = byId("people");

export function selectInList(number) {
  select(number);
  revealSelected();
}

function create({ number }) {
  const radio = element("input", { type: "radio", name: "person", className: "unseen" });
  radio.onclick = () => (isChoosing() ? selectInList(number) : update({ selected: number }));
  const strip = element("span", { className: "strip" });
  strip.onclick = (event) => {
    event.preventDefault();
    const { left, width } = strip.getBoundingClientRect();
    seek(Math.round(clamp((event.clientX - left) / width, 0, 1) * (ui.footage.times.length - 1)));
    radio.focus({ preventScroll: true });
    radio.click();
  };
  const words = [element("b"), element("span", { className: "choice" })];
  const card = [element("span", { className: "portrait" }), element("span", { className: "words" }, ...words)];
  return element("label", { className: "person" }, radio, element("span", { className: "card" }, ...card), strip);
}

function moments(person, footage) {
  const lastFrame = Math.max(1, footage.times.length - 1);
  const [first, last] = footage.span(person);
  const bar = element("span", { className: "bar" });
  bar.style.left = `${(100 * first) / lastFrame}%`;
  bar.style.right = `${100 - (100 * last) / lastFrame}%`;
  const cells = Array.from({ length: MOMENTS }, (_, moment) => {
    const frame = Math.round(((moment + 0.5) / MOMENTS) * (footage.times.length - 1));
    const box = footage.boxAt(person, frame);
    const className = footage.isSureAt(person, frame) ? "moment" : "moment assumed";
    return element("span", { className }, box && crop(frame, box));
  });
  return [bar, ...cells];
}

function updateRow(row, person) {
  const { footage } = ui;
  const { label, effect } = choiceOf(person);
  const isDefault = !person.choice && !person.isDropped;
  const radio = row.querySelector("input");
  row.dataset.effect = effect;
  radio.checked = person.number === ui.selected;
  const remark = person.isLate ? " (found late)" : isDefault ? " (default)" : "";
  setText(row.querySelector("b"), titleOf(person) + (person.sameAs.length ? ` = ${person.sameAs.join(", ")}` : ""));
  setText(row.querySelector(".choice"), label + remark);
  if (hasChanged(radio, radio.checked) && radio.checked) scrollTo(row);
  if (hasChanged(row, [person.box, person.seconds, person.then, footage.version])) {
    const frame = footage.bestFrame(person);
    const box = footage.boxAt(person, frame) ?? person.box;
    row.querySelector(".portrait").replaceChildren(crop(frame, box));
    if (footage.isVideo) row.querySelector(".strip").replaceChildren(...moments(person, footage));
  }
}

// Only the list scrolls. On a narrow screen, the page would move the picture out of sight.
function scrollTo(row) {
  const [own, all] = [row, list].map((each) => each.getBoundingClientRect());
  list.scrollTop += Math.min(0, own.top - all.top) + Math.max(0, own.bottom - all.bottom);
  list.scrollLeft += Math.min(0, own.left - all.left) + Math.max(0, own.right - all.right);
}

onChange((file) => {
  const isReady = Boolean(ui.footage?.times);
  const marks = " A dashed box, faded in its strip, is a place that is treated in case someone is still there.";
  byId("cast").hidden = !isReady || (!isChoosing() && file.kind !== "video");
  byId("hint").hidden = !isChoosing();
  setText(byId("hint"), `Anyone without a number was missed. Drag a box around them, or press B.${file.kind === "video" ? marks : ""}`);
  if (hasChanged(list, file.index)) list.scrollTo(0, 0);
  list.className = file.kind === "video" ? "strips" : "cards";
  syncList(list, isReady ? file.people : [], {
    key: (person) => `${file.index}/${file.digest}/${person.number}`,
    create,
    update: updateRow,
  });
});

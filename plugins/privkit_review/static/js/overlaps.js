// The warning, before Protect, that someone who is kept will be partly covered.

import { select, seek } from "./actions.js";
import { getJson } from "./api.js";
import { byId, element, hasChanged } from "./dom.js";
import { isChoosing, onChange, ui, update } from "./store.js";
import { choiceOf, clock, titleOf } from "./words.js";

const note = byId("overlap");
let latest = 0;

async function load(index) {
  const asked = ++latest;
  const overlaps = await getJson(`files/${index}/overlaps`).catch(() => []);
  if (asked === latest) update({ overlaps });
}

function warnings(file) {
  const people = new Map(file.people.map((person) => [person.number, person]));
  const isCovered = ({ number, other, is_large: isLarge }) => {
    const [own, theirs] = [people.get(number), people.get(other)];
    if (!isLarge || !own || !theirs || own.isDropped || own.inFrontOf.includes(other)) return false;
    const isBody = theirs.isDrawn || !choiceOf(theirs).is_for_faces;
    return choiceOf(own).effect !== "changed" && choiceOf(theirs).effect === "changed" && isBody;
  };
  return [...Map.groupBy(ui.overlaps.filter(isCovered), ({ number }) => number)].map(([number, all]) => {
    const frames = [Math.min(...all.map((each) => each.frames[0])), Math.max(...all.map((each) => each.frames[1]))];
    const when = ui.footage.isVideo ? ` between ${frames.map((frame) => clock(ui.footage.times[frame])).join(" and ")}` : "";
    const others = all.map((each) => titleOf(people.get(each.other)).toLowerCase()).join(", ");
    const text = `overlaps ${others}${when}, and may come out partly covered.`;
    return { number, text, frame: frames[0] };
  });
}

function row({ number, text, frame }) {
  const go = () => (seek(frame), select(number));
  return element("p", {}, element("button", { className: "link", onclick: go }, `Person ${number}`), ` ${text}`);
}

onChange((file) => {
  const isReady = Boolean(ui.footage?.times);
  const places = file.people.map((each) => [each.number, each.box, each.seconds, each.then, each.painted, each.isDropped]);
  if (hasChanged(load, [file.index, file.digest])) ui.overlaps = [];
  if (isReady && !ui.unsaved && hasChanged(warnings, [file.index, file.digest, places])) load(file.index);
  const shown = isReady && isChoosing() ? warnings(file) : [];
  note.hidden = !shown.length;
  if (!hasChanged(note, shown)) return;
  const advice = "Say who stands in front, or that it is one person, or correct an outline.";
  note.replaceChildren(...shown.map(row), element("small", {}, advice));
});

// Fits the pictures to their place, enlarges them, and keeps before and after on the same spot.

import { byId, clamp } from "./dom.js";
import { onChange, selectedPerson, ui, update } from "./store.js";

const MOST = 8;
const viewports = [...document.querySelectorAll(".viewport")];
const [main] = viewports;

function fit() {
  const size = ui.state?.file.size;
  if (!size || !main.offsetWidth) return;
  const [width, height] = size;
  // With the scroll bars' room, or their coming and going would change the scale.
  const scale = ui.zoom * Math.min(main.offsetWidth / width, main.offsetHeight / height);
  for (const viewport of viewports) {
    viewport.classList.toggle("zoomed", ui.zoom > 1);
    viewport.firstElementChild.style.width = `${Math.floor(width * scale)}px`;
    viewport.firstElementChild.style.height = `${Math.floor(height * scale)}px`;
  }
}

// The part of the picture that is on the screen, in its own pixels.
export function visibleBox() {
  const [sheet, view] = [byId("sheet"), main].map((each) => each.getBoundingClientRect());
  const [width, height] = ui.state.file.size;
  const across = (x) => clamp((x - sheet.left) / sheet.width, 0, 1) * width;
  const down = (y) => clamp((y - sheet.top) / sheet.height, 0, 1) * height;
  return [across(view.left), down(view.top), across(view.right), down(view.bottom)];
}

function centreOn([left, top, right, bottom]) {
  const scale = byId("sheet").offsetWidth / ui.state.file.size[0];
  main.scrollLeft = (scale * (left + right) - main.clientWidth) / 2;
  main.scrollTop = (scale * (top + bottom) - main.clientHeight) / 2;
}

const selectedBox = () => {
  const person = selectedPerson();
  return person && ui.footage?.times ? ui.footage.boxAt(person, ui.frame) : undefined;
};

export function revealSelected() {
  const box = selectedBox();
  if (box && ui.zoom > 1) centreOn(box);
}

export function zoomBy(factor) {
  if (ui.shownFrame === null) return;
  const middle = selectedBox() ?? visibleBox();
  update({ zoom: clamp(ui.zoom * factor, 1, MOST) });
  centreOn(middle);
}

onChange((file) => {
  if (file.size) byId("stage").style.setProperty("--aspect", file.size.join(" / "));
  byId("zoom-in").ariaDisabled = ui.shownFrame === null || ui.zoom === MOST;
  byId("zoom-out").ariaDisabled = ui.zoom === 1;
  fit();
});

new ResizeObserver(() => requestAnimationFrame(() => update())).observe(main);
for (const viewport of viewports) {
  viewport.onscroll = () => {
    for (const other of viewports) other.scrollTo(viewport.scrollLeft, viewport.scrollTop);
  };
}
byId("zoom-in").onclick = () => zoomBy(2);
byId("zoom-out").onclick = () => zoomBy(1 / 2);

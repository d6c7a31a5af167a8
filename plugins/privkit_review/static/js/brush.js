// Correcting an outline. A drag paints with the brush, and a click takes a patch of one colour.

import { edit } from "./actions.js";
import { byId, say } from "./dom.js";
import { isChoosing, onChange, selectedPerson, ui, update } from "./store.js";

const trail = byId("stroke").firstElementChild;
const buttons = { add: byId("paint-on"), take: byId("paint-off") };
let strokes = 0;

const canPaint = () => ui.state.file.kind === "photo" && isChoosing() && selectedPerson()?.isDropped === false;

// The brush keeps its size on the screen, so zooming in makes it finer.
function radius() {
  const scale = ui.state.file.size[0] / byId("sheet").offsetWidth;
  return Math.max(1, Math.round((byId("brush-size").valueAsNumber * scale) / 2));
}

export function toggleBrush(brush) {
  if (!canPaint()) return;
  update({ brush: ui.brush === brush ? null : brush });
  if (ui.brush) say("Drag to paint, or click a patch of one colour.");
}

export function showStroke(points) {
  trail.setAttribute("stroke-width", 2 * radius());
  trail.setAttribute("d", points.length ? `M${points.join(" ")} ${points.at(-1)}` : "");
}

export async function paint(points, { isClick }) {
  const stroke = ++strokes;
  const size = isClick ? {} : { radius: radius() };
  await edit({ action: "paint", number: ui.selected, adds: ui.brush === "add", points, ...size });
  if (stroke === strokes) showStroke([]);
}

onChange((file) => {
  if (!canPaint()) ui.brush = null;
  byId("brush").hidden = !canPaint();
  byId("brush-size-field").hidden = !ui.brush;
  byId("overlay").dataset.brush = ui.brush ?? "";
  for (const [brush, button] of Object.entries(buttons)) button.ariaPressed = ui.brush === brush;
  if (file.size) byId("stroke").setAttribute("viewBox", `0 0 ${file.size.join(" ")}`);
});

for (const [brush, button] of Object.entries(buttons)) button.onclick = () => toggleBrush(brush);

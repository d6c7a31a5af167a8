// What surrounds the picture: the file's name, the two views, progress, and anything gone wrong.

import { protect, quit, stop, undo } from "./actions.js";
import { byId, setText, showText } from "./dom.js";
import { onChange, ui, update } from "./store.js";

const VIEWS = ["choose", "preview", "result"];
const GONE =
  "privkit is no longer running, so nothing more can be saved here. Start privkit review again " +
  "and open its new address. Your earlier choices are in the plan.";

function noticeFor(file) {
  if (file.notice) return file.notice;
  if (file.setAside && !file.published) return `The file with your earlier choices is now at ${file.setAside}.`;
  if (file.stage === "outdated" && file.published) {
    return "The saved file does not have your latest choices. Protect it again.";
  }
  return file.hasOtherOutput && file.digest
    ? `${file.output} is there from before, and may not have these choices.`
    : "";
}

function showProgress({ activity, files }) {
  const isOrdered = files.some((file) => file.isOrdered);
  byId("progress").hidden = !activity && !isOrdered;
  byId("stop").hidden = !isOrdered;
  const name = activity && files.length > 1 ? `${files[activity.file].name}: ` : "";
  setText(byId("progress-text"), activity ? name + activity.text : "Starting");
  if (activity?.fraction) byId("progress-bar").value = activity.fraction;
  else byId("progress-bar").removeAttribute("value");
}

onChange((file, state) => {
  byId("desk").hidden = byId("quit").hidden = byId("show-keys").hidden = ui.hasEnded;
  byId("desk").inert = ui.isGone;
  byId("farewell").hidden = !ui.hasEnded;
  const kept = state.isPlanSaved ? `Your choices are in ${state.plan}. ` : "";
  setText(byId("farewell-text"), `${kept}You can close this tab.`);
  const trouble = ui.isGone ? GONE : ui.error || ui.fault || state.planProblem;
  setText(byId("trouble"), ui.hasEnded ? "" : trouble);
  byId("trouble-banner").hidden = ui.hasEnded || !trouble;
  byId("dismiss").hidden = trouble !== ui.error;
  const saved = state.isPlanSaved && !trouble ? `Choices saved in ${state.plan}` : "";
  setText(byId("saved"), ui.unsaved ? "Saving…" : saved);

  setText(byId("name"), file.name);
  byId("name").title = file.path;
  showText(byId("notice"), noticeFor(file));
  for (const view of VIEWS) byId(`view-${view}`).ariaPressed = ui.view === view;
  byId("undo").ariaDisabled = !file.canUndo;
  byId("view-preview").ariaDisabled = ui.shownFrame === null;
  byId("view-result").ariaDisabled = !file.result;

  showProgress(state);
  const isDone = file.stage === "published";
  const idle = isDone ? "Protected" : file.result ? "Protect again" : `Protect this ${file.kind ?? "file"}`;
  setText(byId("protect"), file.isOrdered ? "Protecting…" : idle);
  byId("protect").ariaDisabled = file.isOrdered || !file.digest || isDone;
});

// A button that is really disabled would drop the keyboard's focus.
addEventListener(
  "click",
  (event) => event.target.closest?.("[aria-disabled=true]") && event.stopPropagation(),
  { capture: true },
);
for (const view of VIEWS) byId(`view-${view}`).onclick = () => update({ view, error: "" });
byId("undo").onclick = undo;
byId("dismiss").onclick = () => update({ error: "" });
byId("protect").onclick = () => protect();
byId("stop").onclick = stop;
byId("quit").onclick = () => {
  const isWorking = ui.state?.files.some((file) => file.isOrdered);
  if (!isWorking || confirm("Files are still being protected. Quit anyway?")) quit();
};

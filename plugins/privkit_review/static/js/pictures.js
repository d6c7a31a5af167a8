// The picture, or before and after side by side, or the reason why there is none.

import { retry } from "./actions.js";
import { paint } from "./after.js";
import { byId, setText, showText } from "./dom.js";
import { onChange, ui, update } from "./store.js";
import { optionAdvice } from "./words.js";

const SLOW_MILLISECONDS = 400;

let drawn = {};
let isLoading = false;

const isSame = (a, b) => ["footage", "frame", "published"].every((name) => a[name] === b[name]);

// One request at a time, for the latest wish, so that scrubbing skips frames and never lags.
async function load(wanted) {
  const { footage, frame, published } = wanted;
  const sides = published ? ["before", "after"] : ["before"];
  const notice = setTimeout(() => showText(byId("loading"), "Reading the file…"), SLOW_MILLISECONDS);
  isLoading = true;
  try {
    const pictures = await Promise.all(sides.map((side) => footage.picture(side, frame)));
    if (footage === ui.footage) {
      sides.forEach((side, at) => paint(byId(side).querySelector("canvas"), pictures[at]));
      ui.shownFrame = frame;
    }
  } catch (error) {
    if (footage === ui.footage) wanted.problem = error.message;
  }
  clearTimeout(notice);
  showText(byId("loading"), "");
  isLoading = false;
  drawn = wanted;
  update();
}

function whyEmpty(file, problem) {
  if (file.problem) return ["This file could not be searched", `${file.problem} ${optionAdvice(file.problem)}`];
  if (file.morePages) return ["This file has several pages", "The page shows single pictures only. Protect gives everyone in it the choices of the plan."];
  if (problem) return ["This file cannot be shown", problem];
  if (file.stage === "searching") return ["Finding people…", "The first search also loads the models, or downloads them."];
  if (!file.digest) return ["Waiting", "It is searched when the current file is done."];
  if (ui.shownFrame === null) return ["Reading the file…", ""];
  if (ui.view === "result" && !file.published) {
    const wasSaved = file.result.status === "published";
    if (wasSaved && file.setAside) return ["The earlier file was set aside", `It is now at ${file.setAside}.`];
    return wasSaved
      ? ["The saved file is gone", "It was moved, deleted or changed after it was checked."]
      : ["Nothing was written", "So there is no after picture."];
  }
  return null;
}

onChange((file) => {
  const { footage, frame } = ui;
  const isResult = ui.view === "result";
  const wanted = { footage, frame, published: isResult ? file.published : null };
  if (footage?.times && !isLoading && !isSame(wanted, drawn)) load(wanted);

  const problem = footage?.problem || (drawn.footage === footage && drawn.problem);
  const reason = whyEmpty(file, problem);
  const hasBefore = ui.shownFrame !== null && !problem;
  byId("before").hidden = !hasBefore;
  byId("before-caption").hidden = ui.view === "choose";
  byId("after").hidden = !hasBefore || !(wanted.published || ui.view === "preview");
  byId("after").classList.toggle("pending", drawn.published !== wanted.published);
  byId("empty").hidden = !reason;
  byId("retry").hidden = !file.problem;
  setText(byId("empty-title"), reason?.[0] ?? "");
  setText(byId("empty-text"), reason?.[1] ?? "");
  byId("stage").dataset.view = ui.view;
});

byId("retry").onclick = retry;

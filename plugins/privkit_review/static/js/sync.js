// Keeps the page and privkit in step: changes go out at once and in order, and news is polled.

import { GoneError, getJson, post } from "./api.js";
import { ui, update } from "./store.js";

const BUSY_MILLISECONDS = 300;
const IDLE_MILLISECONDS = 1500;

const outbox = [];
let epoch = 0;
let timer;

export function send(path, body, { mergeKey } = {}) {
  epoch += 1;
  // A held arrow key makes changes faster than they can be saved, and only the last one counts.
  const waiting = outbox.length > 1 && outbox.at(-1);
  if (mergeKey && waiting.mergeKey === mergeKey) {
    waiting.body = body;
    update();
    return waiting.answer;
  }
  const letter = { path, body, mergeKey };
  letter.answer = new Promise((resolve) => (letter.resolve = resolve));
  outbox.push(letter);
  update({ unsaved: outbox.length, error: "" });
  if (outbox.length === 1) deliver();
  return letter.answer;
}

async function deliver() {
  while (outbox.length) {
    const letter = outbox[0];
    const answer = await post(letter.path, letter.body).catch((error) => {
      ui.error = `That was not saved. ${error.message}`;
    });
    outbox.shift();
    if (answer?.file?.index === ui.index && !outbox.length) take(answer);
    letter.resolve(answer);
  }
  update({ unsaved: 0 });
  refresh();
}

export async function refresh() {
  clearTimeout(timer);
  if (ui.hasEnded) return;
  const asked = ++epoch;
  try {
    const state = await getJson(`files/${ui.index}/state`);
    // An answer from before the latest change would undo that change on the screen.
    if (asked !== epoch || outbox.length) return;
    take(state);
  } catch (error) {
    if (asked !== epoch) return;
    if (!ui.state && ui.index) return openFile(0);
    update(error instanceof GoneError ? { isGone: true } : { fault: error.message });
  }
  const isBusy = ui.state?.activity || ui.state?.files.some((file) => file.isOrdered);
  timer = setTimeout(refresh, isBusy || !ui.state?.file.digest ? BUSY_MILLISECONDS : IDLE_MILLISECONDS);
}

function take(state) {
  const [earlier, file] = [ui.state?.file, state.file];
  const isOther = earlier?.index !== file.index || earlier.digest !== file.digest;
  const hasFinished = earlier?.isOrdered && !file.isOrdered;
  const hasResult = file.result && file.stage !== "outdated";
  const isRecalled = hasResult && !earlier?.result;
  if (isOther) Object.assign(ui, { selected: null, following: null, frame: 0, isPlaying: false, zoom: 1, error: "" });
  if (isOther || hasFinished || isRecalled || (!file.result && ui.view === "result")) {
    Object.assign(ui, { view: hasResult ? "result" : "choose", spot: null });
  }
  update({ state, isGone: false, fault: "" });
}

export function openFile(index) {
  history.replaceState(null, "", `#${index + 1}`);
  ui.index = index;
  return refresh();
}

export function start() {
  addEventListener("beforeunload", (event) => {
    if (outbox.length > 1) event.preventDefault();
  });
  const place = Number.parseInt(location.hash.slice(1), 10);
  openFile(place > 0 ? place - 1 : 0);
}

// The audit's verdict, with what was done to whom and what was measured.

import { protect, showSpot } from "./actions.js";
import { byId, element, hasChanged, say } from "./dom.js";
import { onChange, ui, update } from "./store.js";
import { KEEP, capitalized, clock, describe, named, optionAdvice, stageOf } from "./words.js";

const UNFOUND = "Anyone who was never found is not hidden, so look at the picture before you publish it.";
const panel = byId("result-panel");

function section(title, rows) {
  return rows.length && element("section", {}, element("h4", {}, title), element("ul", {}, ...rows));
}

function backToChoices() {
  update({ view: "choose" });
  byId("view-choose").focus();
}

function wayOn({ status, verdict }) {
  if (status === "published") return [];
  if (status === "nobody-found") {
    const saveAnyway = () => protect({ allowEmpty: true });
    return [element("button", { onclick: saveAnyway }, "There is nobody: save it as it is")];
  }
  const advice = status === "withheld" ? "Choose another method, and protect it again." : optionAdvice(verdict);
  return [advice && element("p", {}, advice), element("button", { onclick: backToChoices }, "Change the choices")];
}

function verdict({ result, stage, published, output, index }) {
  const { label, tone } = stageOf({ stage: result.status, colour: result.colour });
  const link = element("a", { href: `files/${index}/published`, target: "_blank" }, output);
  const card = element(
    "div",
    { className: "verdict" },
    element("h3", {}, stage === "outdated" ? "From an earlier run" : label),
    element("p", { id: "verdict" }, result.verdict),
    result.colour === "amber" && result.checks.some((check) => !check.passed) && !result.concerns.length && element("p", {}, "An advisory check did not pass: see below."),
    published && element("p", {}, UNFOUND),
    published && element("p", {}, "Saved as ", link),
    ...wayOn(result),
  );
  card.dataset.tone = stage === "outdated" ? "warn" : tone;
  return card;
}

function checkRow(check) {
  const [word, tone] = check.passed ? ["Pass", "good"] : check.required ? ["Fail", "bad"] : ["Warn", "warn"];
  const facts = [
    check.meaning && check.what,
    `${check.value}, limit ${check.limit}`,
    check.failedFor.length && named(check.failedFor),
    !check.required && "advisory",
    check.model && `by ${check.model}${check.modelTookPart ? ", which also helped to make it" : ""}`,
  ];
  const mark = element("span", { className: "mark" }, word);
  mark.dataset.tone = tone;
  const details = element("small", {}, facts.filter(Boolean).join(" · "));
  return element("li", { className: "check" }, mark, element("span", {}, check.meaning || capitalized(check.what), details));
}

function concernRow({ text, spots }) {
  const buttons = spots.map((spot) => {
    const when = spot.seconds === null ? "" : ` at ${clock(spot.seconds)}`;
    return element("button", { onclick: () => showSpot(spot) }, `Show person ${spot.person}${when}`);
  });
  return element("li", {}, text, element("div", { className: "actions" }, ...buttons));
}

// Beside the people, since one may say that someone did not get what they chose.
function remarks(people) {
  const all = people.flatMap(({ number, notes }) => notes.map((note) => ({ number, note })));
  return [...Map.groupBy(all, (each) => each.note)].map(([note, same]) => {
    const who = same.length < people.length ? `${named(same.map((each) => each.number))}: ` : "";
    return element("small", { className: "remark" }, capitalized(who + note));
  });
}

function peopleRows(people) {
  const groups = Map.groupBy(people, (person) => person.treatedBy.join("+") || KEEP);
  return [...groups].map(([choice, members]) => {
    const { label, effect } = describe(choice);
    const numbers = element("small", {}, capitalized(named(members.map((each) => each.number))));
    const row = element("li", { className: "dotted" }, element("span", {}, label, numbers, ...remarks(members)));
    row.dataset.effect = effect;
    return row;
  });
}

function contents(file) {
  const { concerns, people, checks, notices, caveats } = file.result;
  const lines = (texts) => texts.map((text) => element("li", {}, text));
  const checkSection = section("Checks on the saved file", checks.map(checkRow));
  const isPublished = file.result.status === "published";
  return [
    verdict(file),
    section("Not as chosen", concerns.map(concernRow)),
    !isPublished && checkSection,
    section("People", peopleRows(people.filter((each) => !each.isThing))),
    isPublished && section("What this does not hide", lines(caveats)),
    isPublished && checkSection,
    section("Notes", lines(notices)),
  ].filter(Boolean);
}

onChange((file) => {
  panel.hidden = ui.view !== "result";
  if (!hasChanged(panel, [file.index, file.result, file.stage, file.published])) return;
  panel.replaceChildren(...(file.result ? contents(file) : []));
  if (file.result && file.stage !== "outdated") say(file.result.verdict);
});

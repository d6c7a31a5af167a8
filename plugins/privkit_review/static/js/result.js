// The audit's verdict, with what was done to whom and what was measured.

import { protect } from "./actions.js";
import { byId, element, hasChanged, say } from "./dom.js";
import { onChange, ui } from "./store.js";
import { KEEP, capitalized, describe, stageOf } from "./words.js";

const panel = byId("result-panel");

function section(title, rows) {
  return rows.length && element("section", {}, element("h4", {}, title), element("ul", {}, ...rows));
}

function verdict({ result, stage, published, output, index }) {
  const { label, tone } = stageOf({ stage: result.status });
  const link = element("a", { href: `files/${index}/published`, target: "_blank" }, output);
  const saveAnyway = element("button", { onclick: () => protect({ allowEmpty: true }) });
  saveAnyway.append("There is nobody: save it as it is");
  const card = element(
    "div",
    { className: "verdict" },
    element("h3", {}, stage === "outdated" ? "From an earlier run" : label),
    element("p", { id: "verdict" }, result.verdict),
    published && element("p", {}, "Saved as ", link),
    result.status === "withheld" && element("p", {}, "Choose another method, and protect it again."),
    result.status === "nobody-found" && saveAnyway,
  );
  card.dataset.tone = stage === "outdated" ? "warn" : tone;
  return card;
}

function checkRow(check) {
  const [word, tone] = check.passed ? ["Pass", "good"] : check.required ? ["Fail", "bad"] : ["Warn", "warn"];
  const facts = [
    `${check.value}, limit ${check.limit}`,
    check.failedFor.length && `person ${check.failedFor.join(", ")}`,
    !check.required && "advisory",
    check.model && `by ${check.model}${check.modelTookPart ? ", which also helped to make it" : ""}`,
  ];
  const mark = element("span", { className: "mark" }, word);
  mark.dataset.tone = tone;
  const details = element("small", {}, facts.filter(Boolean).join(" · "));
  return element("li", { className: "check" }, mark, element("span", {}, capitalized(check.what), details));
}

function peopleRows(people) {
  const groups = Map.groupBy(people, (person) => person.treatedBy.join("+") || KEEP);
  return [...groups].map(([choice, members]) => {
    const { label, effect } = describe(choice);
    const numbers = element("small", {}, `Person ${members.map((each) => each.number).join(", ")}`);
    const row = element("li", { className: "dotted" }, element("span", {}, label, numbers));
    row.dataset.effect = effect;
    return row;
  });
}

function contents(file) {
  const { people, checks, notices, caveats } = file.result;
  const notes = people.flatMap(({ number, notes }) => notes.map((note) => `Person ${number}: ${note}`));
  const lines = (texts) => texts.map((text) => element("li", {}, text));
  const checkSection = section("Checks on the saved file", checks.map(checkRow));
  const isPublished = file.result.status === "published";
  return [
    verdict(file),
    !isPublished && checkSection,
    section("People", peopleRows(people)),
    isPublished && section("What this does not hide", lines(caveats)),
    isPublished && checkSection,
    section("Notes", lines([...notes, ...notices])),
  ].filter(Boolean);
}

onChange((file) => {
  panel.hidden = ui.view !== "result";
  if (!hasChanged(panel, [file.index, file.result, file.stage, file.published])) return;
  panel.replaceChildren(...(file.result ? contents(file) : []));
  if (file.result && file.stage !== "outdated") say(file.result.verdict);
});

// How the selected person stands to the others: in front of them, the same as them, or someone else.

import { edit, select } from "./actions.js";
import { byId, hasChanged, say, setText } from "./dom.js";
import { onChange, selectedPerson, ui } from "./store.js";
import { choiceOf, named } from "./words.js";

function neighbours(person) {
  const met = ui.overlaps.flatMap(({ number, other }) => (number === person.number ? other : other === person.number ? number : []));
  const present = new Set(ui.state.file.people.filter((each) => !each.isDropped).map((each) => each.number));
  return [...new Set([...met, ...person.inFrontOf])].filter((n) => present.has(n) && !person.sameAs.includes(n)).sort((a, b) => a - b);
}

function showSame(person, file) {
  const others = file.people.filter((each) => each !== person && !each.isDropped && !each.isThing);
  const rows = [["", "nobody else"], ...others.map(({ number }) => [String(number), `person ${number}`])];
  byId("same-field").hidden = person.isDropped || person.isThing || !others.length;
  if (hasChanged(byId("same"), rows)) byId("same").replaceChildren(...rows.map(([value, text]) => new Option(text, value)));
  byId("same").value = person.sameAs[0] ?? "";
}

onChange((file) => {
  const person = selectedPerson();
  if (!person) return;
  const met = person.isDropped ? [] : neighbours(person);
  byId("front-field").hidden = !met.length;
  byId("front").checked = person.inFrontOf.length > 0;
  setText(byId("front-text"), `Stands in front of ${named(person.inFrontOf.length ? person.inFrontOf : met)}`);
  byId("thing-field").hidden = !person.isDrawn || person.isLate;
  byId("thing").checked = person.isThing;
  byId("split").hidden = file.kind !== "video" || person.isDrawn || person.isDropped;
  byId("another-look").hidden = !choiceOf(person).has_looks;
  showSame(person, file);
});

function change(action, fields, shownAtOnce = {}) {
  Object.assign(selectedPerson(), shownAtOnce);
  return edit({ action, number: ui.selected, ...fields });
}

byId("front").onchange = ({ target }) => {
  const of = target.checked ? neighbours(selectedPerson()) : [];
  change("front", { of }, { inFrontOf: of });
};
byId("thing").onchange = ({ target }) => change("thing", { is_thing: target.checked }, { isThing: target.checked });
byId("same").onchange = ({ target }) => {
  const other = Number(target.value) || null;
  change("join", { other }, { sameAs: other ? [other] : [] });
};
byId("another-look").onclick = () => {
  change("look");
  say("They get another look. The preview shows it.");
};
byId("split").onclick = async () => {
  const answer = await change("split", { frame: ui.frame });
  if (answer?.file.index === ui.index) select(answer.file.people.findLast((each) => !each.isDrawn).number);
};

// The panel in which one person gets their choice, and everyone else the default.

import { choose, dropOrRestore, setDefault } from "./actions.js";
import { byId, element, hasChanged, setText, showText, syncList } from "./dom.js";
import { onChange, selectedPerson, ui } from "./store.js";
import { KEEP, choiceOf, clock, countOf, describe, named, offers } from "./words.js";

const DEFAULT_WARNINGS = {
  kept: "With this default, anyone without a choice stays visible.",
  visible: "With this default, people who look still see everyone.",
};

export function shortcutOf({ name }) {
  if (name === KEEP) return "0";
  const place = offers().findIndex((offer) => offer.name === name) + 1;
  return name ? (place >= 1 && place <= 9 ? String(place) : "") : "D";
}

export function options(person) {
  const others = describe(ui.state.others);
  const isOffered = !person.choice || offers().some((offer) => offer.name === person.choice);
  return [
    { ...others, name: "", label: `Default: ${others.label}`, summary: "" },
    ...(isOffered ? [] : [describe(person.choice)]),
    // High up, since with many protectors the end of the list is out of sight.
    ...offers().filter((offer) => offer.name === KEEP),
    ...offers().filter((offer) => offer.name !== KEEP),
  ];
}

function about(person, file) {
  if (person.isDropped) return "Marked as a false find. This place is neither treated nor checked.";
  const when = person.seconds ? `${person.seconds.map(clock).join(" to ")}.` : "The whole video.";
  return [
    file.kind === "video" && when,
    person.isDrawn && "All of this box is treated.",
    person.isDrawn && file.kind === "video" && "It does not move, so make it hold their whole path.",
    !person.isDrawn && person.isDoubtful && "A doubtful find.",
    person.mightBe.length && `May be person ${person.mightBe.join(" or ")} again.`,
  ]
    .filter(Boolean)
    .join(" ");
}

// The finder can see one person twice, and then keeping only one of the two keeps little.
function overlapWarning(person, file) {
  const isIn = (a, b) => ui.footage?.outline(b) && ui.footage.outline(a)?.inside.includes(b.number);
  const isHidden = (each) => choiceOf(each).effect === "changed";
  if (person.isDropped || isHidden(person)) return "";
  const others = file.people.filter((each) => isHidden(each) && (isIn(person, each) || isIn(each, person)));
  if (!others.length) return "";
  const who = named(others.map((each) => each.number));
  return `This outline overlaps ${who}, and there hiding wins. If it is one person, give each the same choice.`;
}

function createOption({ name }) {
  const radio = element("input", { type: "radio", name: "choice", value: name });
  radio.onchange = () => choose([selectedPerson()], name);
  const words = element("span", {}, element("b"), element("small"));
  return element("label", {}, radio, words, element("kbd", { ariaHidden: true }));
}

function showPerson(person, file) {
  setText(byId("person-name"), `Person ${person.number}`);
  showText(byId("person-about"), about(person, file));
  syncList(byId("choices"), person.isDropped ? [] : options(person), {
    key: (option) => option.name,
    create: createOption,
    update(row, option) {
      row.dataset.effect = option.effect;
      row.querySelector("input").checked = option.name === person.choice;
      setText(row.querySelector("b"), option.label);
      showText(row.querySelector("small"), option.summary);
      showText(row.querySelector("kbd"), shortcutOf(option));
    },
  });
  byId("to-everyone").hidden = person.isDropped || file.count < 2;
  const dropping = person.isDrawn ? "Delete this box" : "Not a person";
  setText(byId("drop"), person.isDropped ? "It is a person" : dropping);
}

function showEveryone(file) {
  const found = file.count ? countOf(file.count, file.kind) : "Nobody was found";
  const invitation = file.count
    ? "Click a person to choose what happens to them."
    : "If someone is there, drag a box around them.";
  const tracks = file.kind === "video" && file.count ? " One person can have several tracks." : "";
  setText(byId("count"), file.digest ? found : "");
  setText(byId("invitation"), file.digest ? invitation + tracks : "");
  const groups = [...Map.groupBy(file.people.map(choiceOf), (choice) => choice.label)];
  if (!hasChanged(byId("tallies"), groups)) return;
  byId("tallies").replaceChildren(
    ...groups.map(([label, choices]) => {
      const row = element("li", {}, label, element("b", {}, String(choices.length)));
      row.dataset.effect = choices[0].effect;
      return row;
    }),
  );
}

function showDefault({ defaults, others }) {
  const choices = [...new Set([...defaults, others])].map(describe);
  if (hasChanged(byId("default"), choices)) {
    byId("default").replaceChildren(...choices.map(({ label, name }) => new Option(label, name)));
  }
  if (byId("default").value !== others) byId("default").value = others;
  showText(byId("default-warning"), DEFAULT_WARNINGS[describe(others).effect] ?? "");
}

onChange((file, state) => {
  const person = selectedPerson();
  byId("choose-panel").hidden = byId("default-field").hidden = ui.view !== "choose";
  byId("person").hidden = !person;
  byId("nobody-selected").hidden = Boolean(person);
  if (person) showPerson(person, file);
  else showEveryone(file);
  showText(byId("overlap"), person && ui.view === "choose" ? overlapWarning(person, file) : "");
  showDefault(state);
});

byId("default").onchange = (event) => setDefault(event.target.value);
byId("drop").onclick = () => dropOrRestore(selectedPerson());
byId("to-everyone").onclick = () => {
  const { people, count, kind } = ui.state.file;
  const person = selectedPerson();
  const question = `Give "${choiceOf(person).label}" to all ${countOf(count, kind)} in this ${kind}?`;
  if (confirm(question)) choose(people, person.choice);
};

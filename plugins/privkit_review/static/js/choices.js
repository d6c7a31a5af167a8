// The panel in which one person gets their choice, and everyone else the default.

import { choose, dropOrRestore, setDefault } from "./actions.js";
import { byId, element, hasChanged, setText, showText, syncList } from "./dom.js";
import { isFollowed } from "./routes.js";
import { isChoosing, onChange, selectedPerson, ui } from "./store.js";
import { KEEP, choiceOf, clock, countOf, describe, offers, tallyOf, titleOf } from "./words.js";

const LARGE_DOWNLOAD = 200e6;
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
    { ...others, name: "", label: `Default: ${others.label}`, summary: "", download: 0, obstacle: "" },
    ...(isOffered ? [] : [describe(person.choice)]),
    // High up, since with many protectors the end of the list is out of sight.
    ...offers().filter((offer) => offer.name === KEEP),
    ...offers().filter((offer) => offer.name !== KEEP),
  ];
}

function during(person) {
  const { times } = ui.footage;
  const range = (seconds) => [...new Set(seconds.map(clock))].join(" to ");
  if (person.isDrawn) return person.seconds ? `${range(person.seconds)}.` : "The whole video.";
  const [seen, all] = [range(person.seconds), range(ui.footage.span(person).map((frame) => times[frame]))];
  const guessed = ` Treated from ${all}, in case they are there unseen. That extra time is faded on the strip.`;
  return `Seen ${seen.includes(" ") ? "from" : "at"} ${seen}.${seen === all ? "" : guessed}`;
}

function about(person, file) {
  if (person.isDropped) return "Marked as not a person. Nothing is hidden here, and nothing is checked.";
  const { effect, is_for_faces: isForFaces } = choiceOf(person);
  const isWhole = person.isDrawn && !person.painted && !person.isOutlined && effect !== "kept";
  const isMovable = person.isDrawn && !person.isLate && file.kind === "video";
  return [
    file.kind === "video" && ui.footage?.times && during(person),
    person.isLate && "Only the check of the saved file found them, so they got the default.",
    isWhole && (isForFaces ? "All of this box counts as the face, and is covered. Make it fit the face." : "All of this box is treated."),
    isMovable && (isFollowed(person) ? "Go to another time and move the box. privkit follows them in between." : "It stays in one place."),
    !person.isDrawn && person.isDoubtful && "A doubtful find.",
    person.mightBe.length && !person.sameAs.length && `May be person ${person.mightBe.join(" or ")} again.`,
    ui.brush && "Drag to paint, or click a patch of one colour.",
  ]
    .filter(Boolean)
    .join(" ");
}

function summaryOf({ summary, obstacle, download }) {
  if (obstacle) return `Not available. ${obstacle}`;
  return download > LARGE_DOWNLOAD ? `${summary} Its first use downloads ${Math.round(download / 1e6)} MB.` : summary;
}

function createOption({ name }) {
  const radio = element("input", { type: "radio", name: "choice", value: name });
  radio.onchange = () => choose([selectedPerson()], name);
  const words = element("span", {}, element("b"), element("small"));
  return element("label", {}, radio, words, element("kbd", { ariaHidden: true }));
}

function showPerson(person, file) {
  setText(byId("person-name"), titleOf(person));
  showText(byId("person-about"), about(person, file));
  syncList(byId("choices"), person.isDropped ? [] : options(person), {
    key: (option) => option.name,
    create: createOption,
    update(row, option) {
      row.dataset.effect = option.effect;
      row.querySelector("input").checked = option.name === person.choice;
      row.querySelector("input").disabled = Boolean(option.obstacle);
      setText(row.querySelector("b"), option.label);
      showText(row.querySelector("small"), summaryOf(option));
      showText(row.querySelector("kbd"), shortcutOf(option));
    },
  });
  byId("to-everyone").hidden = person.isDropped || file.count < 2;
  byId("drop").hidden = person.isLate;
  const dropping = person.isDrawn ? "Delete this box" : "Not a person";
  setText(byId("drop"), person.isDropped ? "It is a person" : dropping);
}

function showEveryone(file) {
  const invitation = file.people.length
    ? "Click a person to choose what happens to them."
    : "If someone is there, drag a box around them.";
  const tracks = file.kind === "video" && file.count ? " One person can have several tracks." : "";
  setText(byId("count"), file.digest ? tallyOf(file) : "");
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

function showDefault({ defaults, others, files }) {
  const reach = files.length > 1 ? `, in all ${files.length} files` : "";
  setText(byId("default-label"), `Default, for anyone without a choice${reach}`);
  const choices = [...new Set([...defaults, others])].map(describe);
  if (hasChanged(byId("default"), choices)) {
    byId("default").replaceChildren(...choices.map(({ label, name }) => new Option(label, name)));
  }
  if (byId("default").value !== others) byId("default").value = others;
  showText(byId("default-warning"), DEFAULT_WARNINGS[describe(others).effect] ?? "");
}

onChange((file, state) => {
  const person = selectedPerson();
  byId("choose-panel").hidden = byId("default-field").hidden = !isChoosing();
  byId("person").hidden = !person;
  byId("nobody-selected").hidden = Boolean(person);
  if (person) showPerson(person, file);
  else showEveryone(file);
  showDefault(state);
});

byId("default").onchange = (event) => setDefault(event.target.value);
byId("drop").onclick = () => dropOrRestore(selectedPerson());
byId("to-everyone").onclick = () => {
  const { people, count, kind } = ui.state.file;
  const person = selectedPerson();
  const question = `Give "${choiceOf(person).label}" to all ${countOf(count, kind)} in this ${kind}?`;
  if (confirm(question)) choose(people.filter((each) => !each.isThing), person.choice);
};

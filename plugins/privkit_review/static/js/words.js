// Choices, stages and times in plain words.

import { ui } from "./store.js";

export const KEEP = "keep";

const STAGES = {
  waiting: ["Waiting", "idle"],
  searching: ["Finding people", "busy"],
  unreadable: ["Failed", "bad"],
  queued: ["Queued", "busy"],
  protecting: ["Protecting", "busy"],
  outdated: ["Changed since it was protected", "warn"],
  published: ["Saved and checked", "good"],
  withheld: ["Withheld", "bad"],
  failed: ["Failed", "bad"],
  refused: ["Refused", "bad"],
  "nobody-found": ["Nobody found", "warn"],
};

export function stageOf(file) {
  const ready = [tallyOf(file), file.count && !file.dropped ? "idle" : "warn"];
  const needsALook = file.stage === "published" && file.colour === "amber";
  const [label, tone] = needsALook ? ["Saved, with a warning", "warn"] : (STAGES[file.stage] ?? ready);
  return { label, tone };
}

export function tallyOf({ count, dropped, kind }) {
  if (!dropped) return count ? countOf(count, kind) : "Nobody was found";
  return `${countOf(count, kind)}, and ${dropped} marked as not a person`;
}

export const titleOf = (person) => `${person.isThing ? "Thing" : "Person"} ${person.number}`;

export function countOf(count, kind) {
  const [one, many] = kind === "video" ? ["track", "tracks"] : ["person", "people"];
  return `${count} ${count === 1 ? one : many}`;
}

export const named = (numbers) => `${numbers.length === 1 ? "person" : "people"} ${numbers.join(", ")}`;

// privkit's reasons are written for the command line, and the page has no place to type an option.
export const optionAdvice = (reason) =>
  /\s--[a-z]/.test(reason) ? "To add an option, quit and start privkit review again with it. Your choices are kept." : "";

export function offers() {
  return ui.state.offers[ui.state.file.kind ?? "photo"];
}

// A plan that was edited elsewhere can join choices with "+", or name one that is not installed.
export function describe(choice) {
  const known = [...offers(), ...Object.values(ui.state.offers).flat()];
  const parts = choice.split("+").map(
    (name) =>
      known.find((offer) => offer.name === name) ?? { label: `${name} (not installed)`, effect: "kept" },
  );
  return {
    name: choice,
    label: parts.map((part) => part.label).join(" + "),
    is_for_faces: parts.every((part) => part.is_for_faces || part.effect !== "changed"),
    has_looks: parts.some((part) => part.has_looks),
    summary: parts.map((part) => part.summary ?? "").join(" "),
    effect: parts.some((part) => part.effect === "changed") ? "changed" : parts[0].effect,
  };
}

export function choiceOf(person) {
  if (person.isDropped) return { label: "Not a person", effect: "dropped" };
  const choice = describe(person.choice || (person.isThing ? "redact" : ui.state.others));
  return person.isThing && choice.name === "redact" ? { ...choice, label: "Cover it" } : choice;
}

export function clock(seconds) {
  const hundredths = Math.round(seconds * 100);
  const rest = ((hundredths % 6000) / 100).toFixed(2).padStart(5, "0");
  return `${Math.floor(hundredths / 6000)}:${rest}`;
}

// From "1:02.5" or "62,5". NaN for anything else.
export function secondsOf(text) {
  const parts = text.trim().replace(",", ".").split(":");
  return parts.reduce((sum, part) => 60 * sum + (part === "" ? Number.NaN : Number(part)), 0);
}

export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

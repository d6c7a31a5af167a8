// The list of files, each with how far it has come.

import { protectAll } from "./actions.js";
import { byId, element, hasChanged, setText, syncList } from "./dom.js";
import { onChange, ui } from "./store.js";
import { openFile } from "./sync.js";
import { stageOf } from "./words.js";

const list = byId("files");
let listed;

function create(_, index) {
  const radio = element("input", { type: "radio", name: "file", className: "unseen" });
  radio.onchange = () => openFile(index);
  return element("label", {}, radio, element("b"), element("small", { className: "dotted" }));
}

function updateRow(row, file, index) {
  const { label, tone } = stageOf(file);
  const radio = row.querySelector("input");
  row.title = file.path;
  radio.checked = index === ui.index;
  row.querySelector("small").dataset.tone = tone;
  setText(row.querySelector("b"), file.name);
  setText(row.querySelector("small"), label);
  if (hasChanged(radio, radio.checked) && radio.checked) row.scrollIntoView({ block: "nearest" });
}

onChange((_, { files }) => {
  if (files === listed) return;
  listed = files;
  byId("rail").hidden = files.length === 1;
  syncList(list, files, { key: (_, index) => index, create, update: updateRow });
  const saved = files.filter((file) => file.stage === "published").length;
  const bad = files.filter((file) => stageOf(file).tone === "bad").length;
  const warned = files.filter((file) => file.stage === "published" && file.colour === "amber").length;
  const troubled = (warned ? `, ${warned} with a warning` : "") + (bad ? `. ${bad} withheld or failed` : "");
  setText(byId("tally"), `${saved} of ${files.length} saved${troubled}.`);
  byId("protect-all").ariaDisabled = saved === files.length;
});

byId("protect-all").onclick = protectAll;

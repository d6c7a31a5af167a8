// Building and updating elements. Text is only ever set as text, because file names are in it.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

// Setting the same text again would end a selection, and make a screen reader repeat it.
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

export function showText(target, text) {
  setText(target, text);
  target.hidden = !text;
}

export function say(text) {
  setText(byId("spoken"), text);
}

const lastSeen = new WeakMap();

export function hasChanged(owner, value) {
  const signature = JSON.stringify(value);
  const isNew = lastSeen.get(owner) !== signature;
  lastSeen.set(owner, signature);
  return isNew;
}

// Elements are kept by key, so that the one with the keyboard's focus survives an update.
export function syncList(container, items, { key, create, update }) {
  const keys = items.map((item, place) => String(key(item, place)));
  const existing = new Map([...container.children].map((child) => [child.dataset.key, child]));
  const wanted = new Set(keys);
  for (const [name, child] of existing) if (!wanted.has(name)) child.remove();
  let next = container.firstElementChild;
  items.forEach((item, place) => {
    const child = existing.get(keys[place]) ?? create(item, place);
    child.dataset.key = keys[place];
    if (child === next) next = next.nextElementSibling;
    else container.insertBefore(child, next);
    update(child, item, place);
  });
}

export function placeOver(target, [left, top, right, bottom], [width, height]) {
  target.style.left = `${(100 * left) / width}%`;
  target.style.top = `${(100 * top) / height}%`;
  target.style.width = `${(100 * (right - left)) / width}%`;
  target.style.height = `${(100 * (bottom - top)) / height}%`;
}

export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

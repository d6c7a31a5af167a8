// Where people's numbers go, so that they hide few faces and not each other.

import { byId, clamp } from "./dom.js";
import { ui } from "./store.js";

const [WIDTH, HEIGHT] = [26, 19];
const TALL_ENOUGH_TO_WEAR_ONE = 56;
const SIDESTEPS = [[0, 0], [0, -1], [0, 1], [-1, 0], [1, 0], [-1, -1], [1, -1], [0, -2], [0, 2]];

// For each person, the tag's middle as shares of the picture's width and height.
export function tagPlaces(sightings, size) {
  const scale = (byId("sheet").offsetWidth || size[0]) / size[0];
  const [width, height] = size.map((side) => side * scale);
  const taken = [];
  const isFree = ([x, y]) =>
    taken.every(([otherX, otherY]) => Math.abs(x - otherX) >= WIDTH || Math.abs(y - otherY) >= HEIGHT);

  function placeOf({ person, box }) {
    const [left, top, right, bottom] = box.map((edge) => edge * scale);
    const spot = bottom - top >= TALL_ENOUGH_TO_WEAR_ONE && ui.footage.outline(person)?.spot;
    const [x, y] = spot ? spot.map((edge) => edge * scale) : [(left + right) / 2, top - HEIGHT * 0.7];
    const candidates = SIDESTEPS.map(([across, down]) => [
      clamp(x + across * WIDTH, WIDTH / 2, width - WIDTH / 2),
      clamp(y + down * HEIGHT, HEIGHT / 2, height - HEIGHT / 2),
    ]);
    const place = candidates.find(isFree) ?? candidates[0];
    taken.push(place);
    return [place[0] / width, place[1] / height];
  }

  // The smallest go first, since they have the least room.
  return new Map(sightings.toReversed().map((each) => [each.person, placeOf(each)]));
}

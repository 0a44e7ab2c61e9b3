// What each colour means.

/** @typedef {readonly number[]} Colour red, green and blue from 0 to 255, and perhaps opacity */

export const SKY = [203, 220, 236];
export const WATER = [58, 124, 214];
export const WHITE = [255, 255, 255];
export const INK = [16, 22, 34];
export const START = [52, 214, 110];
export const TARGET = [66, 135, 255];
export const CULPRIT = [255, 40, 70];
const AGENT = [255, 150, 40];
export const PART = [196, 176, 150];
export const UNSENT = [112, 84, 150];
export const OUTDATED = [84, 88, 98];
export const FORBIDDEN = [226, 46, 46];

/** Labels and kinds of move. A map, because a user's label may be any word. */
const NAMED = new Map([
  ["ground", [70, 226, 220]],
  ["water", [70, 110, 255]],
  ["lava", [255, 110, 30]],
  ["hazard", [255, 90, 170]],
  ["door", [255, 190, 50]],
  ["walk", [255, 72, 52]],
  ["jump", [255, 222, 60]],
  ["climb", [170, 255, 80]],
  ["drop", [245, 245, 255]],
  ["link", [226, 92, 255]],
  ["custom", [226, 92, 255]],
  ["swim", [120, 190, 255]],
  ["fly", [255, 170, 220]],
]);
const OTHERS = [
  [176, 120, 255],
  [255, 160, 110],
  [200, 230, 90],
  [255, 130, 230],
  [250, 230, 150],
  [140, 160, 255],
];

/** @type {(name: string) => Colour} */
export function colourOf(name) {
  const hash = [...name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 9973, 0);
  return NAMED.get(name) ?? OTHERS[hash % OTHERS.length];
}

/** Agents of one size share a colour, and those of about a player's are orange. @type {(radius: number, height: number) => Colour} */
export const colourOfBody = (radius, height) =>
  radius === 0.3 && height >= 1.8 && height <= 2 ? AGENT : colourOf(`${radius} ${height}`);

/** @type {(colour: Colour, opacity: number) => Colour} */
export const faded = (colour, opacity) => [colour[0], colour[1], colour[2], opacity * 255];

/** @type {(colour: Colour, light: number) => Colour} */
export const shaded = (colour, light) => [colour[0] * light, colour[1] * light, colour[2] * light, colour[3] ?? 255];

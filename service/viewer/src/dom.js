// The page's elements. Text from the server reaches them only as text.

/** @import {Colour} from "./colours.js" */

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 */
export function find(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no ${id}`);
  return found;
}

/** @type {(id: string) => HTMLElement} */
export const element = (id) => find(id, HTMLElement);

/** @type {(id: string) => HTMLInputElement} */
export const input = (id) => find(id, HTMLInputElement);

/** @type {(id: string, text: string) => void} */
export function say(id, text) {
  if (element(id).textContent !== text) element(id).textContent = text;
}

/** Sets a field, unless someone is typing in it. @type {(id: string, value: string) => void} */
export function fill(id, value) {
  if (document.activeElement !== input(id)) input(id).value = value;
}

/** A list's item with a dot of colour. @type {(colour: Colour, text: string, aside?: string) => HTMLElement} */
export function keyed(colour, text, aside = "") {
  const [item, dot, note] = ["li", "i", "span"].map((tag) => document.createElement(tag));
  dot.style.background = `rgb(${colour[0]} ${colour[1]} ${colour[2]})`;
  item.append(dot, text);
  if (aside) item.append(Object.assign(note, { className: "quiet", textContent: aside }));
  return item;
}

let noticeTimer = 0;

/** Shows an error or a warning for some seconds. @type {(trouble: unknown) => void} */
export function notice(trouble) {
  if (trouble instanceof DOMException && trouble.name === "AbortError") return;
  say("notice", trouble instanceof Error ? trouble.message : String(trouble));
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => say("notice", ""), 6000);
}

/** @type {(milliseconds: number) => Promise<void>} */
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

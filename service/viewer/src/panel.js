// The settings: shows the state in the form, and reads changes back.

import { UNSENT } from "./colours.js";
import { formatCosts, parseCosts } from "./costs.js";
import { element, fill, find, input, keyed, notice, say } from "./dom.js";
import { LAYERS, objectOrNone } from "./state.js";

/** @import {Options, State} from "./state.js" */
/** @import {Tile} from "./tiles.js" */

/** The API's defaults. An option that has its default is left out of requests and links. @type {Options} */
const BODY_DEFAULTS = {
  radius: 0.3,
  height: 1.8,
  jumpHeight: 1.2,
  maxDrop: 3,
  stepHeight: 0.6,
  maxGap: 1,
  canJump: true,
  canClimb: true,
  canOpenDoors: false,
  canClimbWalls: false,
  opens: undefined,
  mode: "walk",
};
/** The same for the options of the path, which a preset leaves alone. @type {Options} */
const PATH_DEFAULTS = { style: "natural", margin: 0.2 };
const DEFAULTS = { ...BODY_DEFAULTS, ...PATH_DEFAULTS };
/** Sizes are rounded up. @type {[string, Options][]} */
const PRESETS = [
  ["Player", {}],
  ["Villager", { height: 2, canOpenDoors: true }],
  ["Enderman", { height: 2.9 }],
  ["Iron golem", { radius: 0.7, height: 2.7, canClimb: false }],
  ["Cow", { radius: 0.45, height: 1.4, canClimb: false }],
  ["Chicken", { radius: 0.2, height: 0.7, canClimb: false, maxDrop: 16 }],
  ["Cart", { radius: 0.5, height: 1, canJump: false, canClimb: false, maxDrop: 1 }],
  ["Horse", { radius: 0.7, height: 1.6, canJump: false, stepHeight: 1, canClimb: false }],
  ["Spider", { radius: 0.7, height: 0.9, canClimbWalls: true }],
  ["Fish", { radius: 0.25, height: 0.3, mode: "aquatic" }],
  ["Bee", { radius: 0.35, height: 0.6, mode: "fly" }],
  ["Bot", { maxGap: 3, canOpenDoors: true }],
];
const SIZES = ["radius", "height", "jumpHeight", "maxDrop", "stepHeight", "maxGap"];
const NUMBERS = [...SIZES, "margin"];
const CHOICES = ["mode", "style"];
const SWITCHES = ["canJump", "canClimb", "canOpenDoors", "canClimbWalls"];
const HINTS = new Map([
  ["path", "Click a start, then a target. Shift-click moves the target."],
  ["place", "Click a face to put a block on it. This changes the server's world."],
  ["remove", "Click a block to remove it. This changes the server's world."],
]);
const MOST_LABELS = 24;

/** @type {(id: string) => HTMLSelectElement} */
const select = (id) => find(id, HTMLSelectElement);

/** `costs` is replaced as a whole. @type {(options: Options, changes: Options) => Options} */
export function changed(options, changes) {
  const isSet = (/** @type {[string, unknown]} */ [name, value]) =>
    value !== DEFAULTS[name] && (name !== "costs" || JSON.stringify(value) !== "{}");
  return Object.fromEntries(Object.entries({ ...options, ...changes }).filter(isSet));
}

/** Whether the form can show this value of an option. A link or a remedy may bring any. @type {(name: string, value: unknown) => boolean} */
function hasControl(name, value) {
  if (NUMBERS.includes(name)) return typeof value === "number";
  if (SWITCHES.includes(name)) return typeof value === "boolean";
  if (CHOICES.includes(name)) return [...select(name).options].some((option) => option.value === value);
  if (name === "opens") return Array.isArray(value) && value.length > 0;
  return name === "costs" && typeof value === "object" && !Array.isArray(value);
}

export class Panel {
  #legend = "";
  #others = "";

  /**
   * @param {State} state
   * @param {(changes: Partial<State>) => void} change
   */
  constructor(state, change) {
    this.state = state;
    this.change = change;
    const setOptions = (/** @type {Options} */ changes) => change({ options: changed(state.options, changes) });
    for (const name of NUMBERS) {
      input(name).onchange = () => {
        const { rangeUnderflow, rangeOverflow } = input(name).validity;
        if (rangeUnderflow || rangeOverflow) input(name).reportValidity();
        else setOptions({ [name]: input(name).value ? input(name).valueAsNumber : DEFAULTS[name] });
      };
    }
    for (const name of SWITCHES) input(name).onchange = () => setOptions({ [name]: input(name).checked });
    for (const name of CHOICES) select(name).onchange = () => setOptions({ [name]: select(name).value });
    input("opens").onchange = () => {
      const names = input("opens").value.match(/[^\s,]+/g);
      setOptions(names ? { opens: [...names], canOpenDoors: true } : { opens: undefined });
    };
    input("costs").onchange = () => {
      try {
        setOptions({ costs: parseCosts(input("costs").value) });
      } catch (error) {
        input("costs").setCustomValidity(error instanceof Error ? error.message : String(error));
        notice(error);
      }
    };
    input("costs").oninput = () => input("costs").setCustomValidity("");
    select("preset").append(
      ...PRESETS.map(([name]) => new Option(name)),
      Object.assign(new Option("Custom"), { disabled: true }),
    );
    select("preset").onchange = () => setOptions({ ...BODY_DEFAULTS, ...PRESETS[select("preset").selectedIndex][1] });
    for (const layer of LAYERS) {
      input(`show-${layer}`).onchange = () =>
        change({ show: new Set(LAYERS.filter((name) => input(`show-${name}`).checked)) });
    }
    input("range").oninput = () => change({ range: input("range").valueAsNumber });
    input("slice").oninput = () =>
      change({ slice: input("slice").value === input("slice").max ? null : input("slice").valueAsNumber });
    for (const radio of this.#tools) radio.onchange = () => this.show();
  }

  get #tools() {
    return [.../** @type {NodeListOf<HTMLInputElement>} */ (document.getElementsByName("tool"))];
  }

  get tool() {
    return this.#tools.find((radio) => radio.checked)?.value ?? "path";
  }

  /** @param {number} index */
  chooseTool(index) {
    this.#tools[index].checked = true;
    this.show();
  }

  /** @param {string[]} names */
  showWorlds(names) {
    const listed = [...select("world").options].map((option) => option.value);
    if (String(listed) !== String(names))
      select("world").replaceChildren(...names.map((name) => new Option(name, name)));
    select("world").value = this.state.world ?? "";
  }

  show() {
    const { show, range, slice } = this.state;
    const options = { ...DEFAULTS, ...this.state.options };
    for (const name of NUMBERS) fill(name, String(options[name]));
    for (const name of SWITCHES) input(name).checked = Boolean(options[name]);
    for (const name of CHOICES) select(name).value = String(options[name]);
    input("margin").disabled = options.style === "shortest";
    fill("opens", Array.isArray(options.opens) ? options.opens.join(", ") : "");
    // Refused text stays, marked, until it is mended.
    if (input("costs").validity.valid) fill("costs", formatCosts(objectOrNone(options.costs)));
    this.#showOthers();
    const preset = PRESETS.findIndex(([, body]) =>
      [...SIZES, ...SWITCHES, "mode", "opens"].every((name) => options[name] === (body[name] ?? DEFAULTS[name])),
    );
    select("preset").selectedIndex = preset < 0 ? PRESETS.length : preset;
    for (const layer of LAYERS) input(`show-${layer}`).checked = show.has(layer);
    input("range").valueAsNumber = range;
    say("range-at", String(range));
    say("slice-at", String(slice ?? "off"));
    say("hint", HINTS.get(this.tool) ?? "");
    element("editing").hidden = this.tool === "path";
  }

  /** Lists the options that act but have no control, each with a button that drops it. */
  #showOthers() {
    const others = Object.entries(this.state.options).filter(([name, value]) => !hasControl(name, value));
    if (JSON.stringify(others) === this.#others) return;
    this.#others = JSON.stringify(others);
    const items = others.map(([name, value]) => {
      const drop = Object.assign(document.createElement("button"), { textContent: "×", ariaLabel: `Drop ${name}` });
      drop.onclick = () =>
        this.change({
          options: Object.fromEntries(Object.entries(this.state.options).filter(([kept]) => kept !== name)),
        });
      const item = document.createElement("li");
      item.append(`${name}: ${JSON.stringify(value)}`, drop);
      return item;
    });
    element("others").replaceChildren(...items);
  }

  /** The slice's limits and the legend follow what is loaded. @param {Tile[]} tiles */
  showTiles(tiles) {
    const filled = tiles.flatMap(({ blocks }) => (blocks && blocks.top > blocks.bottom ? blocks : []));
    if (filled.length) {
      const max = Math.max(...filled.map(({ top }) => top));
      Object.assign(input("slice"), { min: Math.min(...filled.map(({ bottom }) => bottom)) + 1, max });
      input("slice").valueAsNumber = this.state.slice ?? max;
    }
    const entries = new Map(tiles.flatMap((tile) => tile.legend));
    if (tiles.some((tile) => tile.blocks?.unsent.length)) entries.set("unsent chunk", UNSENT);
    const legend = [...entries].sort(
      ([a], [b]) => Number(b === "ground") - Number(a === "ground") || a.localeCompare(b),
    );
    if (String(legend) === this.#legend) return;
    this.#legend = String(legend);
    element("legend").replaceChildren(...legend.slice(0, MOST_LABELS).map(([name, colour]) => keyed(colour, name)));
  }
}

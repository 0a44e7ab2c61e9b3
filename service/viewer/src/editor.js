// Places and removes blocks in the server's world, and takes that back.

import { find, notice } from "./dom.js";
import { written } from "./vector.js";

/** @import {Api} from "./api.js" */
/** @import {Vector} from "./vector.js" */

/**
 * @typedef {{at: Vector, block: string}} Edit
 * @typedef {Edit & {expected: {block: string, epoch: string}}} Undo the server makes it only over what the edit left
 * @typedef {{isMade: boolean, before: string | null, after: string, epoch: string, warnings: string[]}} Answer
 */

/** There is one for the page, so that each world's history outlasts a look at another. */
export class Editor {
  /** By the world's name. @type {Map<string, Undo[]>} */ #histories = new Map();
  /** @type {Api | null} */ #api = null;
  /** Edits and undos run one at a time, in the order of their clicks. @type {Promise<unknown>} */
  #queue = Promise.resolve();

  /** @param {Api} api */
  open(api) {
    this.#api = api;
    if (!this.#histories.has(api.world)) this.#histories.set(api.world, []);
    this.#showUndo();
  }

  /** @param {Edit} edit */
  make(edit) {
    return this.#inTurn(async (api, history) => {
      /** @type {Answer} */
      const { isMade, before, after, epoch, warnings } = await api.json("viewer/edit", edit);
      warnings.forEach(notice);
      if (!isMade) notice("That chunk has not been sent, so the edit was skipped.");
      else if (before && before !== after)
        history.push({ at: edit.at, block: before, expected: { block: after, epoch } });
    });
  }

  undo() {
    return this.#inTurn(async (api, history) => {
      const undo = history.at(-1);
      if (!undo) return;
      /** @type {Answer} */
      const { isMade, before } = await api.json("viewer/edit", undo);
      history.pop();
      if (isMade || before === undo.block) return;
      notice(`The block at ${written(undo.at)} has changed since, so it is left as it is.`);
    });
  }

  /** The job is for the world that is shown now. @type {(job: (api: Api, history: Undo[]) => Promise<void>) => Promise<void>} */
  async #inTurn(job) {
    const api = this.#api;
    const history = api && this.#histories.get(api.world);
    if (!api || !history) return;
    const done = this.#queue.then(() => job(api, history)).finally(() => this.#showUndo());
    this.#queue = Promise.allSettled([done]);
    return done;
  }

  #showUndo() {
    find("undo", HTMLButtonElement).disabled = !this.#histories.get(this.#api?.world ?? "")?.length;
  }
}

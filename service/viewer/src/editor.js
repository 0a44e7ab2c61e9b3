// Places and removes blocks in the server's world, and takes that back.

import { find, notice } from "./dom.js";

/** @import {Api} from "./api.js" */
/** @import {Tiles} from "./tiles.js" */
/** @import {Vector} from "./vector.js" */

/** @typedef {{at: Vector, block: string}} Edit */

export class Editor {
  /** @type {Edit[]} */ #history = [];

  /**
   * @param {Api} api
   * @param {Tiles} tiles
   */
  constructor(api, tiles) {
    this.api = api;
    this.tiles = tiles;
    this.#showUndo();
  }

  /** @param {Edit} edit */
  async make(edit) {
    const before = this.tiles.blockAt(edit.at)?.state;
    if ((await this.#send(edit)) && before) this.#history.push({ at: edit.at, block: before });
    this.#showUndo();
  }

  async undo() {
    const edit = this.#history.at(-1);
    if (!edit) return;
    await this.#send(edit);
    this.#history = this.#history.filter((other) => other !== edit);
    this.#showUndo();
  }

  /** @param {Edit} edit */
  async #send(edit) {
    /** @type {{skipped: number, warnings: string[]}} */
    const { skipped, warnings } = await this.api.json("edits", { edits: [edit] });
    if (skipped) notice("That chunk has not been sent, so the edit was skipped.");
    warnings.forEach(notice);
    return !skipped;
  }

  #showUndo() {
    find("undo", HTMLButtonElement).disabled = !this.#history.length;
  }
}

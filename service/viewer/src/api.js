// Calls to the server, which ask for a token when it wants one.

import { element, find, input, say } from "./dom.js";

/** The token lasts as long as the tab, and is never part of the address. */
const TOKEN = "voxnav-token";

/** An error in the request itself, so that sending it again cannot help. */
export class Refusal extends Error {}

/** @type {Promise<void> | null} */
let asking = null;

/** @type {(why: string) => Promise<void>} */
function askForToken(why) {
  return (asking ??= new Promise((resolve) => {
    const dialog = find("login", HTMLDialogElement);
    const enter = () => {
      const token = input("token").value.trim();
      if (!token) return;
      input("token").value = "";
      // A header holds nothing else, and neither does a token.
      if (/[^!-~]/.test(token))
        return say("login-why", "That token was refused: it may hold only ASCII, and no space.");
      sessionStorage.setItem(TOKEN, token);
      dialog.close();
    };
    say("login-why", why);
    element("enter").onclick = enter;
    input("token").onkeydown = (event) => {
      if (event.key !== "Enter") return;
      // Else the same key would press whatever has the focus once the dialog is gone.
      event.preventDefault();
      enter();
    };
    dialog.onclose = () => {
      asking = null;
      resolve();
    };
    dialog.showModal();
  }));
}

/**
 * @param {string} path under /v1/worlds
 * @param {object} [body] makes it a POST
 * @param {AbortSignal} [signal]
 * @returns {Promise<Response>}
 */
async function send(path, body, signal) {
  for (;;) {
    await asking;
    const token = sessionStorage.getItem(TOKEN);
    const response = await fetch(`v1/worlds${path}`, {
      method: body ? "POST" : "GET",
      headers: token ? { authorization: `Bearer ${token}` } : {},
      body: body && JSON.stringify(body),
      signal,
    }).catch((error) => {
      throw error instanceof TypeError ? new Error("The server does not answer.") : error;
    });
    if (response.ok) return response;
    if (response.status !== 401) {
      const problem = await response.json().catch(() => ({}));
      const detail = problem.detail ?? `The server answered ${response.status}.`;
      throw [400, 413].includes(response.status) ? new Refusal(detail) : new Error(detail);
    }
    if (token === sessionStorage.getItem(TOKEN)) {
      await askForToken(token ? "That token was refused." : "Give one line of its --token-file.");
    }
  }
}

/** @returns {Promise<string[]>} */
export async function worldNames() {
  /** @type {{worlds: {name: string}[]}} */
  const { worlds } = await (await send("")).json();
  return worlds.map((world) => world.name);
}

/** The routes of one world. */
export class Api {
  /** @param {string} world */
  constructor(world) {
    this.world = world;
  }

  /** @type {(route: string, body?: object, signal?: AbortSignal) => Promise<Response>} */
  send(route, body, signal) {
    return send(`/${encodeURIComponent(this.world)}/${route}`, body, signal);
  }

  /** @type {(route: string, body?: object, signal?: AbortSignal) => Promise<any>} */
  async json(route, body, signal) {
    return (await this.send(route, body, signal)).json();
  }

  /** A JSON head and the numbers after it. @type {(route: string, body: object) => Promise<[any, ArrayBuffer]>} */
  async packet(route, body) {
    const bytes = await (await this.send(route, body)).arrayBuffer();
    const end = 4 + new DataView(bytes).getUint32(0, true);
    return [JSON.parse(new TextDecoder().decode(bytes.slice(4, end))), bytes.slice(end)];
  }
}

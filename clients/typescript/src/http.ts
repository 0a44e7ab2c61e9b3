import type { Server } from "./types.js";
import { encode } from "./wire.js";

const TIMEOUT_MS = 30_000;

export interface Problem {
  status: number;
  code: string;
  detail: string;
}

/** A refusal, with the server's `status` and `code`; or status 0 and `unreachable`, or `closed`. */
export class VoxnavError extends Error {
  override readonly name = "VoxnavError";
  readonly status: number;
  readonly code: string;

  /** @internal */
  constructor({ status, code, detail }: Problem) {
    super(detail);
    this.status = status;
    this.code = code;
  }
}

export function hasCode(error: unknown, code: string): boolean {
  return error instanceof VoxnavError && error.code === code;
}

/** Whether the fault is in what was sent, so that sending it again cannot help. */
export function isRefusal(error: unknown): error is VoxnavError {
  return error instanceof VoxnavError && (error.status === 400 || error.status === 413);
}

/** Calls a route under the world's own address. An answer that is a file comes as its bytes. */
export type Request = <Answer>(method: string, route: string, body?: unknown) => Promise<Answer>;

/** Without a world's name, the routes are under the list of worlds. */
export function requester({ url = "http://127.0.0.1:7450", token }: Server, name?: string): Request {
  const base = `${url.replace(/\/+$/, "")}/v1/worlds${name === undefined ? "" : `/${encodeURIComponent(name)}`}`;
  const headers = { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) };
  return async <Answer>(method: string, route: string, body?: unknown) => {
    let response: Response;
    let answer: unknown;
    try {
      const signal = AbortSignal.timeout(TIMEOUT_MS);
      response = await fetch(base + route, { method, headers, body: encode(body), signal });
      const isFile = response.headers.get("content-type") === "application/gzip";
      answer = isFile ? new Uint8Array(await response.arrayBuffer()) : await response.json();
    } catch (error) {
      const reason = String((error as Error).cause ?? error);
      throw new VoxnavError({ status: 0, code: "unreachable", detail: `no answer from ${url}: ${reason}` });
    }
    if (!response.ok) throw new VoxnavError({ ...(answer as Problem), status: response.status });
    return answer as Answer;
  };
}

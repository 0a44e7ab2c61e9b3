import type { Goal } from "./generated/schema.js";
import { VoxnavError } from "./http.js";
import type { Path } from "./path.js";
import { STAND, Steering, type Gait } from "./steering.js";
import type { Body, Move, Point, Settings } from "./types.js";

/** Mishaps in a row, none with fewer waypoints left than the one before, that fail the walk. */
const MOST_MISHAPS = 4;
const RETRY_SECONDS = 1;
/** How far within the body's sides, and below its feet, its floor is looked for. */
const INSET = 0.001;

const HOVER: Move = Object.freeze({ ...STAND, y: 0 });
const HOLD_ON: Move = Object.freeze({ ...STAND, climb: 0 });

interface Trip {
  to: Point | Point[];
  goal: Goal;
  partial: boolean;
  /** Whether the body stays where it is when it has nowhere to go, as a flyer does. */
  hovers: boolean;
  isScaffolding: Settings["isScaffolding"];
}

/** Takes one body to one place, and plans again when the way is blocked or the body is pushed off it. */
export class Walk {
  readonly #path: Path;
  readonly #trip: Trip;
  readonly #gait: Gait;
  #state: Walk["state"] = "planning";
  #steering: Steering | undefined;
  #asking = false;
  #afloat = false;
  #climbing = false;
  #pause = 0;
  #plans = 0;
  #mishaps = 0;
  #fewestLeft = Infinity;
  #error: Error | undefined;

  /** @internal */
  constructor(path: Path, trip: Trip, gait: Gait) {
    [this.#path, this.#trip, this.#gait] = [path, trip, gait];
    path.blocked.connect(() => {
      this.#fewestLeft = Infinity;
      if (this.#state === "walking") this.#state = "planning";
    });
  }

  /** The last three are final. `failed`: there is no way, the body keeps getting stuck, or see `error`. */
  get state(): "planning" | "walking" | "arrived" | "failed" | "stopped" {
    return this.#state;
  }

  /** How many paths it has been given. */
  get plans(): number {
    return this.#plans;
  }

  /** The index of the target that it is heading for, if it was given a list. */
  get target(): number | undefined {
    return this.#path.target;
  }

  /** Why the last plan got no answer. A refusal fails the walk; an outage is waited out. */
  get error(): Error | undefined {
    return this.#error;
  }

  /** Call it once a tick, with the tick's length. */
  steer(body: Body, seconds = 0.05): Move {
    if (this.#state === "planning" && !this.#asking && (this.#pause -= seconds) <= 0) void this.#plan(body.position);
    if (this.#state !== "walking" || !this.#steering) return this.#rest();
    const move = this.#steering.steer(body, seconds);
    this.#path.progress(this.#steering.reached);
    if (move === "arrived") this.#end("arrived");
    if (move === "lost") this.#mishap(this.#path.waypoints().length - this.#steering.reached);
    if (typeof move === "string") return this.#rest();
    this.#afloat = move.y !== undefined;
    this.#climbing = move.climb !== null && !body.onGround;
    return { ...move, scaffolding: this.#touchesScaffolding(body.position) };
  }

  /** A swimmer treads water while it waits for a new plan, and a climber holds on. */
  #rest(): Move {
    if (this.#climbing && this.#state === "planning") return HOLD_ON;
    return this.#trip.hovers || (this.#afloat && this.#state === "planning") ? HOVER : STAND;
  }

  /** Looks under each corner of the body too, since one that stands on scaffolding may have its centre beside it. */
  #touchesScaffolding({ x, y, z }: Point): boolean {
    const [{ radius }, { isScaffolding }] = [this.#gait, this.#trip];
    if (!isScaffolding) return false;
    const sides = [INSET - radius, radius - INSET];
    const soles = sides.flatMap((dx) => sides.map((dz) => ({ x: x + dx, y: y - INSET, z: z + dz })));
    return [{ x, y, z }, ...soles].some(isScaffolding);
  }

  stop(): void {
    if (this.#state === "planning" || this.#state === "walking") this.#end("stopped");
  }

  #end(state: Walk["state"]): void {
    this.#state = state;
    this.#path.destroy();
  }

  #mishap(left: number): void {
    this.#mishaps = left < this.#fewestLeft ? 1 : this.#mishaps + 1;
    this.#fewestLeft = Math.min(left, this.#fewestLeft);
    if (this.#mishaps < MOST_MISHAPS) this.#state = "planning";
    else this.#end("failed");
  }

  async #plan(from: Point): Promise<void> {
    this.#asking = true;
    try {
      const status = await this.#path.compute(from, this.#trip.to, this.#trip.goal);
      this.#error = undefined;
      if (this.#state !== "planning") return;
      const waypoints = this.#path.waypoints();
      if (status !== "success" && !(this.#trip.partial && waypoints.length > 0)) return this.#end("failed");
      this.#plans++;
      this.#steering = new Steering(waypoints, this.#gait);
      this.#state = "walking";
    } catch (error) {
      this.#error = error as Error;
      this.#pause = RETRY_SECONDS;
      const passing = error instanceof VoxnavError && (error.code === "unreachable" || error.status >= 429);
      if (!passing && this.#state === "planning") this.#end("failed");
    } finally {
      this.#asking = false;
    }
  }
}

// WebGL's programs and buffers. Everything is drawn as quads.

/** @import {Vector} from "./vector.js" */

/**
 * @typedef {"blocks" | "panels" | "lines"} Kind
 *
 * @typedef {object} Quads
 * @property {Kind} kind
 * @property {ArrayBuffer} vertices four for each quad
 * @property {Float32Array} heights one for each quad, rising, so that a slice is a range
 */

const [UNSIGNED_BYTE, SHORT, FLOAT] = [0x1401, 0x1402, 0x1406];
/** The bytes of a vertex, and each attribute's size, type and offset. */
const LAYOUTS = {
  blocks: {
    stride: 12,
    attributes: [
      [4, SHORT, 0],
      [4, UNSIGNED_BYTE, 8],
    ],
  },
  panels: {
    stride: 16,
    attributes: [
      [3, FLOAT, 0],
      [4, UNSIGNED_BYTE, 12],
    ],
  },
  lines: {
    stride: 32,
    attributes: [
      [4, FLOAT, 0],
      [4, UNSIGNED_BYTE, 28],
      [3, FLOAT, 16],
    ],
  },
};

export class Gpu {
  #indexed = 0;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    const gl = canvas.getContext("webgl2", { alpha: false });
    if (!gl) throw new Error("The viewer needs WebGL 2, which this browser has turned off or lacks.");
    this.gl = gl;
    this.indices = gl.createBuffer();
  }

  /** Binds the shared indices, and makes them enough for so many quads. @param {number} quads */
  bindIndices(quads) {
    const gl = this.gl;
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, this.indices);
    if (quads <= this.#indexed) return;
    this.#indexed = quads * 2;
    const corners = [0, 1, 2, 0, 2, 3];
    const indices = new Uint32Array(this.#indexed * 6).map((_, i) => Math.floor(i / 6) * 4 + corners[i % 6]);
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, indices, gl.STATIC_DRAW);
  }
}

export class Program {
  /** @type {Map<string, {location: WebGLUniformLocation | null, last: readonly number[]}>} */ #uniforms = new Map();

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {string[]} sources the vertex and the fragment shader
   */
  constructor(gl, sources) {
    this.gl = gl;
    this.program = gl.createProgram();
    const shaders = [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].map((type, i) => {
      const shader = /** @type {WebGLShader} */ (gl.createShader(type));
      gl.shaderSource(shader, sources[i]);
      gl.compileShader(shader);
      gl.attachShader(this.program, shader);
      return shader;
    });
    gl.linkProgram(this.program);
    if (!gl.getProgramParameter(this.program, gl.LINK_STATUS)) {
      throw new Error(`${gl.getProgramInfoLog(this.program)} ${shaders.map((shader) => gl.getShaderInfoLog(shader))}`);
    }
  }

  /** Makes it the current program, and sets uniforms. @param {Record<string, readonly number[]>} uniforms */
  use(uniforms) {
    const gl = this.gl;
    gl.useProgram(this.program);
    for (const [name, values] of Object.entries(uniforms)) {
      const { location, last } = this.#uniforms.get(name) ?? {
        location: gl.getUniformLocation(this.program, name),
        last: [],
      };
      if (values.every((value, i) => value === last[i])) continue;
      this.#uniforms.set(name, { location, last: values });
      if (values.length === 16) gl.uniformMatrix4fv(location, false, values);
      else [gl.uniform1fv, gl.uniform2fv, gl.uniform3fv, gl.uniform4fv][values.length - 1].call(gl, location, values);
    }
  }
}

/** Quads on the graphics card. */
export class Batch {
  /**
   * @param {Gpu} gpu
   * @param {Vector} origin what the vertices count from
   * @param {Quads} quads
   */
  constructor(gpu, origin, { kind, vertices, heights }) {
    const gl = (this.gl = gpu.gl);
    this.origin = origin;
    this.kind = kind;
    this.heights = heights;
    this.array = gl.createVertexArray();
    this.buffer = gl.createBuffer();
    gl.bindVertexArray(this.array);
    gl.bindBuffer(gl.ARRAY_BUFFER, this.buffer);
    gl.bufferData(gl.ARRAY_BUFFER, vertices, gl.STATIC_DRAW);
    LAYOUTS[kind].attributes.forEach(([size, type, offset], i) => {
      gl.enableVertexAttribArray(i);
      gl.vertexAttribPointer(i, size, type, type === UNSIGNED_BYTE, LAYOUTS[kind].stride, offset);
    });
    gpu.bindIndices(heights.length);
  }

  /** How many quads are lower than a height. @param {number} height */
  #below(height) {
    let [low, high] = [0, this.heights.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.heights[middle] < height) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** Draws the quads from one height up to just under another. @type {(low: number, high: number) => void} */
  draw(low, high) {
    const [first, end] = [this.#below(low), this.#below(high)];
    if (end <= first) return;
    this.gl.bindVertexArray(this.array);
    this.gl.drawElements(this.gl.TRIANGLES, (end - first) * 6, this.gl.UNSIGNED_INT, first * 24);
  }

  dispose() {
    this.gl.deleteVertexArray(this.array);
    this.gl.deleteBuffer(this.buffer);
  }
}

/** Batches by name. One that is replaced is freed. */
export class Shelf {
  /** @type {Map<string, Batch>} */ #batches = new Map();

  /** @param {Gpu} gpu */
  constructor(gpu) {
    this.gpu = gpu;
  }

  /** @param {string} name */
  get(name) {
    return this.#batches.get(name);
  }

  /** @type {(origin: Vector, named: Record<string, Quads | null>) => void} */
  put(origin, named) {
    for (const [name, quads] of Object.entries(named)) {
      this.#batches.get(name)?.dispose();
      if (quads?.heights.length) this.#batches.set(name, new Batch(this.gpu, origin, quads));
      else this.#batches.delete(name);
    }
  }

  clear() {
    this.#batches.forEach((batch) => batch.dispose());
    this.#batches.clear();
  }
}

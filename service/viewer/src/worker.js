// Makes tiles' vertices off the page's thread, so that loading never stalls the camera.

import { expand } from "./blocks.js";
import { mesh } from "./mesher.js";
import { outline } from "./navmesh.js";

/** @param {MessageEvent<{job: "blocks" | "navmesh", head: any, numbers: ArrayBuffer}>} message */
onmessage = ({ data: { job, head, numbers } }) => {
  try {
    if (job === "blocks") {
      const cells = expand(head, new Uint16Array(numbers));
      const { solid, clear, ground } = mesh({ ...head, cells });
      postMessage(
        { cells, quads: { solid, clear }, ground },
        { transfer: [cells.buffer, solid.vertices, clear.vertices] },
      );
    } else {
      const made = outline(head, new Float32Array(numbers));
      postMessage(made, { transfer: Object.values(made.quads).map((quads) => quads.vertices) });
    }
  } catch (error) {
    postMessage({ error });
  }
};

// The real binary, named by VOXNAV, on a loopback port of its own.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

export async function serve(flags = [], listen = "127.0.0.1:0") {
  const args = ["serve", "--listen", listen, "--log-level", "error", ...flags];
  const child = spawn(process.env.VOXNAV ?? "voxnav", args, { stdio: ["ignore", "pipe", "inherit"] });
  const kill = () => child.kill("SIGKILL");
  process.on("exit", kill);
  const exited = once(child, "exit");
  const failed = exited.then(([code]) => Promise.reject(new Error(`voxnav ended with ${code}`)));
  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), failed]);
  const url = line.replace("listening on ", "");
  return {
    url,
    address: new URL(url).host,
    async stop() {
      process.off("exit", kill);
      kill();
      await exited;
    },
  };
}

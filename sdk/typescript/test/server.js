// The real binary, for the SDK's tests and the pages'.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Endpoint } from "guildhall";

export const ROOT = resolve(import.meta.dirname, "../../..");
export const ADMIN_KEY = "an admin key for tests";
const BINARY =
  process.env.GUILDHALL_BINARY ?? resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "debug/guildhall");

// `fetch` and browsers refuse some ports, of which 10080 is the highest.
let nextPort = 10_100 + (process.pid % 50) * 20;

/** Below the ports that the system hands out, so that it stays free across a restart. */
export async function freeAddress() {
  for (;;) {
    const probe = createServer().listen(nextPort++, "127.0.0.1");
    if (!(await once(probe, "listening").catch(() => false))) continue;
    const { port } = probe.address();
    await once(probe.close(), "close");
    return `127.0.0.1:${port}`;
  }
}

export async function startServer(...flags) {
  const [data, listen, admin] = [mkdtempSync(join(tmpdir(), "guildhall-")), await freeAddress(), await freeAddress()];
  let child;
  const server = {
    url: `http://${listen}`,
    adminUrl: `http://${admin}`,
    admin: new Endpoint(`http://${admin}`).admin(ADMIN_KEY),
    greeting: "",
    async run() {
      const all = ["serve", "--data", data, "--listen", listen, "--admin-listen", admin, ...flags];
      child = spawn(BINARY, all, { env: { GUILDHALL_ADMIN_KEY: ADMIN_KEY }, stdio: ["ignore", "pipe", "inherit"] });
      server.greeting = "";
      await new Promise((ready, failed) => {
        child.stdout.on("data", (text) => (server.greeting += text).includes("--demo") && ready());
        child.on("error", failed).on("exit", () => failed(new Error("the server exited")));
      });
    },
    async kill() {
      if (child.kill("SIGKILL")) await once(child, "exit");
    },
    async stop() {
      await server.kill();
      rmSync(data, { recursive: true });
    },
  };
  await server.run();
  return server;
}

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT, startServer } from "./server.js";

test("packed and installed in an empty project, it runs and type-checks the README's example", async (t) => {
  const [server, project] = [await startServer("--demo"), mkdtempSync(join(tmpdir(), "guildhall-"))];
  t.after(() => server.stop().then(() => rmSync(project, { recursive: true })));
  // Without what `npm test` tells its children about this workspace.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(?!config_registry)/.test(name)),
  );
  const run = (program, ...words) =>
    execFileSync(program, words, { cwd: project, env, encoding: "utf8", timeout: 180_000 });
  const example = readFileSync(`${ROOT}/README.md`, "utf8").match(/```js\n(.*?)```/s)[1];
  assert.ok(example.trimEnd().split("\n").length <= 20);

  writeFileSync(join(project, "package.json"), "{}");
  const packed = run("npm", "pack", "--silent", `${ROOT}/sdk/typescript`).trim();
  run("npm", "install", "--no-audit", "--no-fund", `./${packed}`);
  for (const name of ["example.mjs", "example.mts"]) {
    writeFileSync(join(project, name), example.replace("http://127.0.0.1:7700", server.url));
  }
  assert.equal(run("node", "example.mjs"), "Bob is a mage, and says: Hello from another game!\n");
  run(
    `${ROOT}/node_modules/.bin/tsc`,
    "--noEmit",
    "--strict",
    "--module",
    "nodenext",
    "--target",
    "es2022",
    "example.mts",
  );
});

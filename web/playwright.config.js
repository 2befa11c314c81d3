import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));

export default {
  testDir: "tests",
  workers: 1,
  forbidOnly: true,
  reporter: "list",
  // Only a broken test waits this long.
  timeout: 240_000,
  expect: { timeout: 45_000 },
  use: {
    actionTimeout: 45_000,
    viewport: { width: 1360, height: 860 },
    launchOptions: {
      executablePath: process.env.CHROMIUM ?? onPath.find(existsSync) ?? "chromium",
      args: ["--disable-quic"],
    },
  },
};

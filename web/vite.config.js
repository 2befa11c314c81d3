import { basename, join } from "node:path";

// The binary embeds these four files of each page by name.
const page = basename(process.argv.find((argument) => argument.startsWith("src/")));

export default {
  publicDir: "../shared/public",
  build: {
    outDir: join(process.env.GUILDHALL_WEB_DIST ?? join(import.meta.dirname, "dist"), page),
    emptyOutDir: true,
    modulePreload: false,
    chunkSizeWarningLimit: 1000,
    license: { fileName: "licenses.md" },
    rolldownOptions: {
      onLog: (level, log, report) => log.code === "MODULE_LEVEL_DIRECTIVE" || report(level, log),
      output: { entryFileNames: "app.js", assetFileNames: "app[extname]", comments: { legal: true } },
    },
  },
};

// Bundles codemirror.js into the pages' folder of vendored files, with the licence of each package in it.

import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const here = fileURLToPath(new URL(".", import.meta.url));
const { metafile, outputFiles } = buildSync({
  absWorkingDir: here,
  entryPoints: ["codemirror.js"],
  bundle: true,
  minify: true,
  format: "esm",
  metafile: true,
  write: false,
});

const folders = Object.keys(metafile.inputs).map((path) => /^node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0]);
const packagesByLicence = new Map();
for (const folder of [...new Set(folders)].filter(Boolean).sort()) {
  const { name, version } = JSON.parse(readFileSync(`${here}${folder}/package.json`, "utf8"));
  const licence = readFileSync(`${here}${folder}/LICENSE`, "utf8").trim();
  packagesByLicence.set(licence, [...(packagesByLicence.get(licence) ?? []), `${name} ${version}`]);
}
const notices = [...packagesByLicence].map(([licence, packages]) => `${packages.join(", ")}:\n\n${licence}`);
const heading = "CodeMirror, from https://codemirror.net. This file is made by `make editor`.";
writeFileSync(
  `${here}../../server/brisca/web/static/vendor/codemirror.js`,
  `/*\n${[heading, ...notices].join("\n\n")}\n*/\n${outputFiles[0].text}`,
);

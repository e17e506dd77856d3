// Run by `leeway policy build`, with a WIT file and where to write the component.

import { readFile, writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { argv } from "node:process";

import { componentize } from "@bytecodealliance/componentize-js";

const [wit, output] = argv.slice(2);

/** @type {Parameters<typeof componentize>[2] & {witWorld: string}} */
const options = {
  sourcePath: resolve("leeway/component.js"),
  // The text, because `witPath` cannot read files on Node 20.
  witWorld: await readFile(wit, "utf8"),
  worldName: "component",
  // `stdio` stays, or an uncaught error would be a bare trap.
  disableFeatures: ["clocks", "fetch-event", "http", "random"],
};
await writeFile(output, (await componentize(options)).component);

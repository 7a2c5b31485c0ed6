// Reads a JSON list of [latex, isBlock], and writes the list of their HTML.
import { readFileSync } from "node:fs";
import katex from "katex";

const typeset = ([latex, displayMode]) =>
  katex.renderToString(latex, { displayMode, fleqn: true, throwOnError: false, strict: false });
process.stdout.write(JSON.stringify(JSON.parse(readFileSync(0, "utf-8")).map(typeset)));

// Runs pack.py in Pyodide, with this folder as /work.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { loadPyodide } from "pyodide";

const pyodide = await loadPyodide();
pyodide.mountNodeFS("/work", fileURLToPath(new URL(".", import.meta.url)));
pyodide.runPython(readFileSync(new URL("pack.py", import.meta.url), "utf-8"));

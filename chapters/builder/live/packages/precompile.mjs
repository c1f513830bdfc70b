// Runs precompile.py in Pyodide, since only the page's own Python writes bytecode that it can read.
import { readFileSync } from "node:fs";
import { loadPyodide } from "pyodide";

// Without the columns of each expression, which only a full traceback shows, bytecode is smaller.
const python = await loadPyodide({ env: { PYTHONNODEBUGRANGES: "1" } });
python.mountNodeFS("/work", process.cwd());
python.runPython(readFileSync("precompile.py", "utf-8"));

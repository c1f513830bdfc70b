// The large scripts, which load only once a reader edits or runs a cell.
import { Editor } from "./editor.js";
import { typeset } from "./typeset.js";

window.dblearnTools = { Editor, typeset };

// CodeMirror, set up for a cell of Python. Tab is left alone, so that it still leaves the cell.
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { pythonLanguage } from "@codemirror/lang-python";
import { bracketMatching, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";

export function Editor({ source, label, onchange, onrun }) {
  const run = () => {
    onrun();
    return true; // or Enter would also start a new line
  };
  const runKeys = ["Shift-Enter", "Mod-Enter"].map((key) => ({ key, run }));
  const view = new EditorView({
    doc: source,
    extensions: [
      keymap.of([...runKeys, ...defaultKeymap, ...historyKeymap]),
      history(),
      lineNumbers(),
      pythonLanguage,
      indentUnit.of("    "),
      bracketMatching(),
      syntaxHighlighting(classHighlighter),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      EditorView.updateListener.of(
        ({ docChanged, state }) => docChanged && onchange(state.doc.toString()),
      ),
    ],
  });
  return {
    node: view.dom,
    /** As an edit of its own, which can be undone. */
    replace(insert) {
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert } });
    },
    focus(anchor, head = anchor) {
      const within = (place) => Math.min(place, view.state.doc.length);
      view.dispatch({ selection: { anchor: within(anchor), head: within(head) } });
      view.focus();
    },
  };
}

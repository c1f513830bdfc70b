// A cell's Markdown as HTML, with formulas set by the page's KaTeX. HTML in it stays text.
import MarkdownIt from "markdown-it";

const FORMULA = /^(\$\$?)((?:\\.|[^$\\])+)\1/s;

// Quotes curl as in the book. "(c)" stays as it is, and there are no images to be fetched.
const markdown = new MarkdownIt({ typographer: true }).disable(["replacements", "image"]);

markdown.inline.ruler.before("escape", "math", (state, silent) => {
  const found = state.src[state.pos] === "$" && state.src.slice(state.pos).match(FORMULA);
  if (!found) return false;
  if (!silent) Object.assign(state.push("math", "", 0), { markup: found[1], content: found[2] });
  state.pos += found[0].length;
  return true;
});

Object.assign(markdown.renderer.rules, {
  math(tokens, i) {
    const displayMode = tokens[i].markup === "$$";
    const html = katex.renderToString(tokens[i].content, { displayMode, throwOnError: false });
    return `<span class="math ${displayMode ? "display" : "inline"}">${html}</span>`;
  },
  table_open: () => '<div class="wide"><table class="table table-sm table-striped small">',
  table_close: () => "</table></div>",
});

export const typeset = (text) => markdown.render(text);

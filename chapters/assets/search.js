// Follows Quarto's search script, and replaces its matching and its marking of the page.
// builder/search.py writes the index, in which TeX stands between U+E000 and U+E001.
{
  const FORMULA = /\ue000(.*?)\ue001/g;
  const NUMBERED = /\ue000[^\ue001]*quad *\(\d+\)/g;
  const LAYOUT =
    /\\(?:[dt]?frac|left|right|q?quad|text|mathrm|operatorname|mid|begin|end)(?![a-z])/g;
  const GREEK = { α: "alpha", η: "eta", λ: "lambda", φ: "phi", π: "pi", θ: "theta" };

  // Words and numbers with a space on each side. Every way to write "Eq." becomes "eq".
  const words = (text) => {
    const plain = text
      .replace(/\\q?quad *\((\d+)\)/g, " eq $1 ")
      .replace(LAYOUT, " ")
      .normalize("NFKC") // ϕ is φ
      .replaceAll("\\varphi", "φ")
      .toLowerCase()
      .replace(/[αηλφπθ]/g, (letter) => ` ${GREEK[letter]} `)
      .normalize("NFD")
      .replace(/\p{M}/gu, "")
      .replace(/\b(?:equations?|eqn?s?)(?![a-z])/g, "eq ");
    return ` ${(plain.match(/\d+(?:\.\d+)*|\p{L}+/gu) ?? []).join(" ")} `;
  };
  // A query matches the start of a word, but a whole number only itself.
  const needle = (query) => (/ \d+ $/.test(words(query)) ? words(query) : words(query).trimEnd());
  const count = (text, sought) => text.split(sought).length - 1;

  const load = (tag, attributes) =>
    new Promise((onload, onerror) =>
      document.head.append(
        Object.assign(document.createElement(tag), attributes, { onload, onerror }),
      ),
    );

  let index;
  window.readSearchData = () => {
    const katex = offsetURL("chapters/assets/katex/katex.min");
    index ??= Promise.all([
      load("script", { src: offsetURL("search-index.js") }),
      window.katex ?? load("script", { src: `${katex}.js` }),
      window.katex ?? load("link", { rel: "stylesheet", href: `${katex}.css` }),
    ]).then(() =>
      window.searchIndex.map((entry) => ({
        ...entry,
        head: words((entry.section || entry.title).replace(/^[A-Z]?[\d.]+ /, "")),
        body: words(entry.text),
        equations: words(entry.text.match(NUMBERED)?.join(" ") ?? ""),
      })),
    );
    return index;
  };

  const score = ({ head, body, equations }, terms, phrase) => {
    // The words of "Eq. 33" mean nothing apart.
    const sought = /^ eq \d+ $/.test(phrase) ? [phrase] : terms;
    if (!sought.every((term) => head.includes(term) || body.includes(term))) return 0;
    const often = (term) => 1 - 1 / (1 + count(body, term));
    return (
      sought.reduce((sum, term) => sum + 2 * head.includes(term) + often(term), 0) +
      (head.includes(phrase) + often(phrase)) * sought.length +
      2 * equations.includes(phrase)
    );
  };

  // Some 20 words from just before the first match, with formulas typeset.
  const snippet = (text, terms, phrase) => {
    const pieces = text.match(/(?:\ue000.*?\ue001|\S)+/g) ?? [];
    const plain = pieces.map(words);
    const run = (i) => plain.slice(i, i + terms.length).join("");
    const hit = (i) => terms.some((term) => plain[i].includes(term));
    const starts = pieces.map((_, i) => i).filter(hit);
    const first = starts.find((i) => run(i).replace(/ +/g, " ").includes(phrase)) ?? starts[0];
    const from = Math.max(0, (first ?? 0) - 6);
    const shown = pieces.slice(from, from + 20).map((piece, i) => {
      const html = piece
        .split(FORMULA)
        .map((part, odd) =>
          odd % 2
            ? katex.renderToString(part, { throwOnError: false, output: "html" })
            : new Option(part).innerHTML,
        )
        .join("");
      return hit(from + i) ? `<mark class="search-match">${html}</mark>` : html;
    });
    return `${from ? "… " : ""}${shown.join(" ")}${from + 20 < pieces.length ? " …" : ""}`;
  };

  const untypeset = (text) =>
    text.replace(FORMULA, (_, tex) => {
      const node = document.createElement("span");
      katex.render(tex, node, { throwOnError: false, output: "html" });
      return node.textContent;
    });

  window.fuseSearch = (query, entries, { limit }) => {
    const terms = words(query).split(" ").filter(Boolean).map(needle);
    const phrase = needle(query);
    return entries
      .map((entry) => ({ entry, rank: terms.length && score(entry, terms, phrase) }))
      .filter(({ rank }) => rank)
      .sort((a, b) => b.rank - a.rank)
      .slice(0, limit)
      .map(({ entry }) => ({
        title: entry.title,
        section: untypeset(entry.section),
        // With no anchor, Quarto would list a page's opening above its better matches.
        href: entry.href.replace(/#|$/, `?q=${encodeURIComponent(query)}#`),
        text: snippet(entry.text, terms, phrase),
      }));
  };

  // What may be marked in the page: a mark would break a formula's TeX or a figure's script.
  window.getLeafNodes = (root) => {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    const leaves = [];
    while (walker.nextNode()) {
      const leaf = walker.currentNode;
      if (!leaf.parentElement.closest(".math, .dblearn-page, script, style, svg"))
        leaves.push(leaf);
    }
    return leaves;
  };
}

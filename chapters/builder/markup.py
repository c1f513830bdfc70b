"""Turn the chapters' plain Markdown, which Jupyter shows as it is, into Quarto's.

The conventions are listed in docs/contributing.md.
"""

import re
from itertools import groupby
from pathlib import PurePosixPath

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

LINK = re.compile(r"\[([^\[\]]+)\]\(([\w./-]*)(?:#([^\s)]+))?\)")
NOTE = re.compile(
    r'^> (?:<a id="(?P<id>[\w-]*)" class="(?P<kind>\w+)"></a>)?\*\*(?P<title>.+)\*\*\n'
    r"(?P<body>(?:>.*\n?)+)",
    re.MULTILINE,
)
# Quarto's own markup, which Jupyter would print raw.
RAW = re.compile(r"^(?:> )?\s*:::|(?<![\w/])@(?:(?:sec|fig|tbl|eq)-|[a-z]+\d{4})|\{[#.][a-z]", re.M)
UNNUMBERED = ("index", "install", "bibliography")
# What opens the block around a run of cells with each tag.
AROUND = {
    "solution": "::: {.worked}",  # assets/book.lua folds it
    "parameters": '::: {.content-visible when-format="html"}',
}


def raw_markup(text: str) -> list[str]:
    """The start of each piece of Quarto's markup in `text`, outside code and formulas."""
    prose = re.sub(r"(?s)(```|`|\$\$|\$).+?\1", "", text)
    return [prose[found.start() :].strip()[:40] for found in RAW.finditer(prose)]


def for_quarto(text: str, pages: list[str]) -> str:
    """`text` with its links to `pages`, figures and works, and its notes, as Quarto's."""
    return NOTE.sub(_note, LINK.sub(lambda link: _link(link, pages), text))


def _link(link: re.Match[str], pages: list[str]) -> str:
    words, file, anchor = link[1], PurePosixPath(link[2]), link[3] or ""
    if file.name == "references.bib":
        keys = "; ".join(f"@{key}" for key in anchor.split(","))
        return f"[{keys}]" if words.startswith("(") else keys
    page = next((page for page in pages if PurePosixPath(page).name == file.name), None)
    if file.name and not page:
        return link[0]
    label = re.sub(r"[^\w.-]", "", anchor.lower()) or f"sec-{file.stem}"
    if not label.startswith(("sec-", "fig-")):
        return f"[{words}]({f'/{page}' if page else ''}#{label})"
    numbered = re.fullmatch(r"\*[^*]+\*", words) and (anchor or file.stem not in UNNUMBERED)
    return f"@{label}" if numbered else f"[{words}](#{label})"


def _note(note: re.Match[str]) -> str:
    body = re.sub(r"(?m)^> ?", "", note["body"]).strip()
    kind = note["kind"] or "note"
    box = f'::: {{.callout-{kind} icon="false"}}\n## {note["title"]}\n\n{body}\n:::\n'
    return f":::: {{#{note['id']} .entry}}\n{box}::::\n" if note["id"] else box


def titled(text: str, page: str) -> str:
    """`text` with a label on the page's title."""
    name = PurePosixPath(page).stem
    plain = " .unnumbered" if name in UNNUMBERED else ""
    if plain:
        text = re.sub(r"(?m)^##+ .*", r"\g<0> {.unnumbered}", text)
    return re.sub(r"\A# .*", rf"\g<0> {{#sec-{name}{plain}}}", text)


def convert(notebook: NotebookNode, page: str, pages: list[str]) -> None:
    """Rewrite an executed notebook in place."""
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = for_quarto(titled(cell.source, page), pages)
        else:
            options = r"\A(#\|.*\n)+"  # where captions are
            cell.source = re.sub(options, lambda lines: for_quarto(lines[0], pages), cell.source)
        for output in cell.get("outputs", []):
            if "text/markdown" in output.get("data", {}):
                output.data["text/markdown"] = for_quarto(output.data["text/markdown"], pages)
    notebook.cells = _enclose([_as_text(cell) for cell in notebook.cells])


def _as_text(cell: NotebookNode) -> NotebookNode:
    """A hidden cell that only prints Markdown, as that: the contents skip headings in outputs."""
    texts = [output.get("data", {}).get("text/markdown") for output in cell.get("outputs", [])]
    if re.findall(r"(?m)^#\| (.*)", cell.source) == ["echo: false"] and texts and all(texts):
        return new_markdown_cell("\n\n".join(texts), metadata=cell.metadata)
    return cell


def _enclose(cells: list[NotebookNode]) -> list[NotebookNode]:
    def tag(cell: NotebookNode) -> str:
        return next((tag for tag in cell.metadata.get("tags", []) if tag in AROUND), "")

    enclosed = []
    for name, group in groupby(cells, tag):
        run = list(group)
        if name:
            run[0].source = run[0].source.removeprefix("**Solution.**").lstrip()
            run = [new_markdown_cell(AROUND[name]), *run, new_markdown_cell(":::")]
        enclosed += run
    return enclosed

"""Run the chapters with papermill, and leave them where Quarto will render them."""

import html
import os
import re
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from unittest.mock import patch

import nbformat
import papermill
import yaml

from builder import CHAPTERS, BuildError, markup
from dblearn.book import stored
from dblearn.book.findings import STRICT
from dblearn.book.prose import note
from dblearn.widgets.figure import ALT


def execute_all(stage: Path, book: list[str]) -> None:
    pages = [page for page in book if page.endswith(".ipynb")]
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # two kernels at once already fill two cores
    pool = ProcessPoolExecutor(2)
    try:
        notebooks = list(pool.map(_execute, pages[::-1]))[::-1]  # the slow ones come late
    finally:
        pool.shutdown(cancel_futures=True)
    _describe_figures(notebooks)
    for page, notebook in zip(pages, notebooks, strict=True):
        markup.convert(notebook, page, book)
        if page == "index.ipynb":
            # Quarto drops `.unnumbered` from a heading that opens a notebook.
            notebook.cells.insert(0, nbformat.v4.new_markdown_cell("<!-- -->"))
        for cell in notebook.cells:
            cell.metadata = {}  # papermill's timings, which Quarto would copy into the page
        notebook.metadata = {"kernelspec": notebook.metadata.kernelspec}
        nbformat.write(notebook, stage / page)


def _run(source: Path, results: str) -> nbformat.NotebookNode:
    """From a reader's `results`, or from the stored ones, with which every claim must hold."""
    with patch.dict(os.environ, {"DBLEARN_RESULTS": results, STRICT: "" if results else "1"}):
        try:
            return papermill.execute_notebook(
                source, None, cwd=CHAPTERS, progress_bar=False, extra_arguments=["--log-level=50"]
            )
        except papermill.PapermillExecutionError as error:
            if not results:
                raise BuildError(f"{source.name} failed:{error}") from None
            cause = stored.text(f"{error.ename}: {error.evalue}")
    # A reader's run need not have the cells that a chapter is about.
    print(f"{source.name} could not use your run, and shows the book's", flush=True)
    notebook = _run(source, "")
    box = note("Not your run", f"This page could not use yours ({cause}), and shows the book's.")
    notebook.cells.insert(1, nbformat.v4.new_markdown_cell(box))
    return notebook


def _execute(page: str) -> nbformat.NotebookNode:
    source = CHAPTERS / Path(page).name
    notebook = _run(source, os.environ.get("DBLEARN_RESULTS", ""))
    shown = [
        output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])
    ]
    texts = [cell.source for cell in notebook.cells if cell.cell_type == "markdown"]
    texts += [data.get("text/markdown", "") for data in shown]
    if raw := [piece for text in texts for piece in markup.raw_markup(text)]:
        raise BuildError(f"{source.name} holds Quarto's markup, which Jupyter prints raw: {raw}")
    print(f"Ran {source.name} in {notebook.metadata.papermill.duration:.0f} s", flush=True)
    return notebook


def _describe_figures(notebooks: list[nbformat.NotebookNode]) -> None:
    """Give each live figure its cell's alt text."""
    for cell in (cell for notebook in notebooks for cell in notebook.cells):
        for data in (output.get("data", {}) for output in cell.get("outputs", [])):
            if found := ALT.search(data.get("text/html", "")):
                options = yaml.safe_load("\n".join(re.findall(r"(?m)^#\| (.*)", cell.source))) or {}
                alt = html.escape(options.get("fig-alt", "")) or found[1]
                data["text/html"] = data["text/html"].replace(found[1], alt, 1)

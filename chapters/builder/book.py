"""The steps of a build, from laying out the sources to swapping in the finished book."""

import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import yaml

from builder import CHAPTERS, ROOT, BuildError, downloads, live, markup, quarto, search, trainer
from builder.execute import execute_all
from builder.live import runtime
from builder.live.cells import RUNNABLE
from builder.offline import make_self_contained
from dblearn import InputError

MARKER = ".dblearn-book"  # in a folder that a build made, and so may replace


def build(
    out: Path,
    only: list[str] | None = None,
    repository: str | None = None,
    results: Path | None = None,
) -> None:
    """Write the book to `out`, which stays as it was unless everything succeeds."""
    config = yaml.safe_load((ROOT / "_quarto.yml").read_text("utf-8"))
    pages = _pages(config["book"]["chapters"] + config["book"]["appendices"])
    if out.exists() and not (out / MARKER).exists() and (out.is_file() or any(out.iterdir())):
        raise InputError(f"{out} holds something other than a built book; choose another --out")
    if repository:
        repository = config["book"]["repo-url"] = downloads.address(repository)
    if only:
        pages = _narrow(config, pages, only)
    quarto.require()
    needs_python = any(Path(page).stem in RUNNABLE for page in pages)
    python = _python_for_the_page() if needs_python else None

    with tempfile.TemporaryDirectory(prefix="dblearn-book-") as folder:
        stage = Path(folder)
        _lay_out(stage, config, pages, repository)
        runnable = execute_all(stage, pages, results)
        print("Rendering with Quarto", flush=True)
        quarto.render(stage, preview=bool(only))
        _finish(stage / "_book", config, pages, repository)
        if python:
            live.install(stage / "_book", runnable, python)
        _publish(stage / "_book", out)


def _python_for_the_page() -> Path | None:
    """A cluster's node may have neither Node.js nor a network, and can still build a book."""
    try:
        return runtime.prepare()
    except runtime.Unavailable as reason:
        print(f"This book's cells will have no Run buttons: {reason}", file=sys.stderr)
        return None


def _pages(entries: list[Any]) -> list[str]:
    return [p for e in entries for p in (_pages(e["chapters"]) if isinstance(e, dict) else [e])]


def _narrow(config: dict[str, Any], pages: list[str], only: list[str]) -> list[str]:
    """Cut `config` down to an HTML preview of the named pages."""
    known = {Path(page).stem: page for page in pages}
    for name in only:
        if name not in known:
            raise InputError(f"no chapter is called {name!r}; choose from {', '.join(known)}")
    pages = [page for name, page in known.items() if name in only]
    config["book"].update(chapters=pages if "index" in only else ["index.md", *pages])
    del config["book"]["appendices"], config["book"]["downloads"], config["format"]["typst"]
    return pages


def _lay_out(stage: Path, config: dict[str, Any], pages: list[str], repository: str | None) -> None:
    """Everything that Quarto needs but the notebooks."""
    (stage / "_quarto.yml").write_text(yaml.safe_dump(config, sort_keys=False), "utf-8")
    shutil.copytree(CHAPTERS / "assets", stage / "chapters" / "assets")
    shutil.copy(ROOT / config["bibliography"], stage / "chapters")
    if "index.ipynb" not in pages:
        (stage / "index.md").write_text("# Preview {.unnumbered}\n", "utf-8")
    for page in pages:
        if page.endswith(".md"):
            text = (ROOT / page).read_text("utf-8")
            if page == downloads.PAGE:
                text = downloads.fill(text, repository)
            (stage / page).parent.mkdir(exist_ok=True)
            (stage / page).write_text(markup.for_quarto(markup.titled(text, page), pages), "utf-8")


def _finish(book: Path, config: dict[str, Any], pages: list[str], repository: str | None) -> None:
    site = [Path(page).with_suffix(".html") for page in pages]
    pdf = [Path(config["book"]["output-file"] + ".pdf")] if "typst" in config["format"] else []
    # An old wrapper of Quarto drops its exit status.
    if missing := [str(file) for file in site + pdf if not (book / file).is_file()]:
        raise BuildError(f"Quarto did not write {', '.join(missing)}")
    make_self_contained(book)
    search.install(book, site)
    trainer.install(book)
    downloads.offer(book, pages, repository)
    (book / MARKER).touch()


def _publish(book: Path, out: Path) -> None:
    """Copy first and swap last, so that a full disk cannot cost the previous book."""
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=f".{out.name}-") as folder:
        new = shutil.copytree(book, Path(folder, "new"))
        if out.exists():
            out.rename(Path(folder, "old"))
        new.rename(out)

"""What the site offers to take away: the notebooks, the wheel and the source."""

import json
import os
import re
import subprocess
import sys
import tomllib
import zipfile
from html import escape
from pathlib import Path

import nbformat

from builder import ROOT, jupyter
from dblearn import InputError

PAGE = "chapters/install.md"
RELEASE = "{name}-{version}".format_map(
    tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
)
NOTEBOOKS = f"{RELEASE}-notebooks.zip"
WHEEL, SOURCE = f"{RELEASE}-py3-none-any.whl", f"{RELEASE}.tar.gz"
# Colab opens notebooks from GitHub but not from a site, so ci.yml copies ours to this branch.
BRANCH = "notebooks"
INSTALL = """# Install dblearn where it is missing, as on Colab.
from importlib.util import find_spec

if not find_spec("dblearn"):
    %pip install --quiet "git+{repository}{revision}\""""


def in_actions() -> str | None:
    """The repository's address, if GitHub Actions runs this."""
    server, name = os.environ.get("GITHUB_SERVER_URL"), os.environ.get("GITHUB_REPOSITORY")
    return f"{server}/{name}" if server and name else None


def address(repository: str) -> str:
    if not re.fullmatch(r"https://[\w.:-]+(/[\w.~-]+)+/?", repository):
        raise InputError(f"give the repository as https://HOST/OWNER/NAME, not {repository!r}")
    return repository.removesuffix("/").removesuffix(".git")


def _colab(repository: str | None, notebook: str) -> str | None:
    if not repository or not repository.startswith("https://github.com/"):
        return None
    name = repository.removeprefix("https://github.com/")
    return f"https://colab.research.google.com/github/{name}/blob/{BRANCH}/{notebook}"


def fill(page: str, repository: str | None) -> str:
    """The page on installing, with what only the build knows."""
    if _colab(repository, ""):
        colab = "Follow *Open it in Colab* at a chapter's foot. Its first cell installs dblearn."
    elif repository:
        colab = "Download a notebook and upload it to Colab. Its first cell installs dblearn."
    else:
        colab = (
            "Upload a notebook to Colab, and the wheel to its files. Then run this in a new first "
            f"cell:\n\n```python\n%pip install ./{WHEEL}\n```"
        )
    return page.format(
        wheel=f'[The wheel](../downloads/{WHEEL}){{download=""}}',
        source=f'[The source archive](../downloads/{SOURCE}){{download=""}}',
        notebooks=f'[All the notebooks](../downloads/{NOTEBOOKS}){{download=""}}',
        pdf='[The PDF](../dblearn.pdf){download=""}',
        wheel_name=WHEEL,
        source_name=SOURCE,
        folder=RELEASE,
        repository=f"The repository is at <{repository}>." if repository else "",
        colab=colab,
    )


def package(folder: Path) -> None:
    """Build the wheel and the source archive into `folder`."""
    command = [sys.executable, "-m", "hatchling", "build", "--directory", str(folder)]
    subprocess.run(command, cwd=ROOT, check=True)


def offer(book: Path, pages: list[str], repository: str | None) -> None:
    """Put the files into the rendered `book`, and a link to its notebook under each chapter."""
    if PAGE in pages:
        package(book / "downloads")
        _all_notebooks(book / "downloads" / NOTEBOOKS)
    (book / "notebooks").mkdir()
    for page in (Path(page) for page in pages if page.endswith(".ipynb")):
        notebook = _notebook(page.name, repository)
        (book / "notebooks" / page.name).write_text(notebook, "utf-8")
        as_script = f"window.notebookText = {json.dumps(notebook)};"  # see assets/page.js
        (book / "notebooks" / f"{page.name}.js").write_text(as_script, "utf-8")
        html = book / page.with_suffix(".html")
        text = html.read_text("utf-8")
        html.write_text(text.replace("</main>", f"{_foot(page, repository)}</main>"), "utf-8")


def _all_notebooks(path: Path) -> None:
    """With the manual beside them, so that every link arrives."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for source in jupyter.NOTEBOOKS:
            notebook = jupyter.copy(source.name, jupyter.EVERYTHING)
            archive.writestr(f"{RELEASE}/notebooks/{source.name}", nbformat.writes(notebook))
        for page in jupyter.MANUAL:
            archive.write(page, f"{RELEASE}/docs/{page.name}")


def _notebook(name: str, repository: str | None) -> str:
    notebook = jupyter.copy(name)
    if repository:
        commit = os.environ.get("GITHUB_SHA") if repository == in_actions() else None
        code = INSTALL.format(repository=repository, revision=f"@{commit}" if commit else "")
        notebook.cells.insert(0, nbformat.v4.new_code_cell(code, id="install"))
    return nbformat.writes(notebook)


def _foot(page: Path, repository: str | None) -> str:
    up, colab = "../" * len(page.parent.parts), _colab(repository, page.name)
    file = f"{up}notebooks/{page.name}"
    links = [f'<a href="{file}" download>Download this chapter as a notebook</a>']
    links += [f'<a href="{escape(colab)}">Open it in Colab</a>'] if colab else []
    links += [f'<a href="{up}chapters/install.html">How to run it</a>']
    return f'<p class="notebook-download">{" ".join(links)}</p>'

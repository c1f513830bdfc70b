"""A freshly built book, and browsers that can reach nothing but this machine."""

import os
import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest

from tests.browser.reader import ROOT, Reader


@pytest.fixture(scope="session")
def book(tmp_path_factory):
    """Set DBLEARN_TEST_BOOK=_book to test a book that is already built."""
    if built := os.environ.get("DBLEARN_TEST_BOOK"):
        return Path(built).resolve()
    out = tmp_path_factory.mktemp("built") / "book"
    command = [sys.executable, ROOT / "chapters" / "build.py", "--out", out]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return out


@pytest.fixture(scope="session")
def served(book):
    """The book's address, below the server's root as on GitHub Pages."""
    handler = partial(SimpleHTTPRequestHandler, directory=book.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{book.name}"
        server.shutdown()


@pytest.fixture(scope="session", params=["firefox", "chromium"])
def _browser(request):
    """Each test runs in both; `-k chromium` or `-k firefox` picks one."""
    with Reader(request.param) as reader:
        yield reader


@pytest.fixture
def reader(_browser):
    _browser.resize(1280)
    return _browser

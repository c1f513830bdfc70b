"""A figure as a widget in a real JupyterLab."""

import json
import os
import subprocess
import sys
from contextlib import suppress

import nbformat
import pytest
from selenium.webdriver import ActionChains, Keys

from dblearn import widgets
from tests.browser.reader import IN_BROWSER

pytestmark = IN_BROWSER

CELLS = (
    "from dblearn import widgets\nfigure = widgets.Circle(angle=30)\nfigure",
    "print('Python reads', figure.angle)\nfigure.base = 0.25",
)
END_KERNEL = """
const { token } = JSON.parse(document.getElementById("jupyter-config-data").textContent);
const headers = { Authorization: `token ${token}` };
const [{ id }] = await (await fetch("/api/sessions", { headers })).json();
await fetch(`/api/sessions/${id}`, { method: "DELETE", headers });
"""


@pytest.fixture
def lab(reader, tmp_path):
    """The address of a notebook in a server of its own."""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in CELLS])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    stored = widgets.Roots()  # as papermill leaves it
    output = {"text/html": stored._repr_html_(stored._still())}
    notebook.cells[0].outputs = [nbformat.v4.new_output("display_data", output)]
    nbformat.write(notebook, tmp_path / "figure.ipynb")
    folders = "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--port=0"]
    command += ["--ip=127.0.0.1", "--LabApp.news_url=", "--LabApp.extension_manager=readonly"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    env = os.environ | dict.fromkeys(folders, str(tmp_path / "jupyter"))

    def started():
        with suppress(StopIteration, ValueError):
            return json.loads(next(tmp_path.glob("jupyter/jpserver-*.json")).read_text())

    with subprocess.Popen(command, cwd=tmp_path, env=env) as server:
        try:
            about = reader.wait(started)
            yield f"{about['url']}lab/tree/figure.ipynb?token={about['token']}"
        finally:
            reader.driver.get("about:blank")
            server.terminate()
            with suppress(subprocess.TimeoutExpired):
                server.wait(10)
            server.kill()


def test_python_and_the_figure_follow_each_other_and_a_still_remains(reader, lab, tmp_path):
    def execute(cell):
        reader.find(".jp-Cell .cm-content")[cell].click()
        keys = ActionChains(reader.driver).key_down(Keys.CONTROL).send_keys(Keys.ENTER)
        keys.key_up(Keys.CONTROL).perform()

    def idle():
        return any("| Idle" in bar.text for bar in reader.find("#jp-main-statusbar"))

    def written():
        return [cell.text for cell in reader.find(".jp-Cell .cm-content")] == list(CELLS)

    reader.resize(1280, 1400)
    reader.driver.get(lab)
    reader.wait(lambda: idle() and written() and not reader.find("#jupyterlab-splash"), 120)
    reader.wait(lambda: any(i.get_property("naturalWidth") for i in reader.find(".nostretch")))
    assert not reader.find(".dblearn-figure")  # an untrusted notebook shows the still
    execute(0)
    [figure] = reader.wait(lambda: reader.find(".dblearn-figure"), 120)
    assert not reader.find(".dblearn-page")  # the widget, and not the book's stand-in for it
    reader.find(".dblearn-figure input[type=range]")[0].send_keys(Keys.ARROW_RIGHT)
    assert reader.read(figure, "settings")["angle"] == 30.1
    execute(1)
    reader.wait(lambda: reader.read(figure, "settings")["base"] == 0.25)
    assert reader.find(".jp-OutputArea-output pre")[0].text == "Python reads 30.1"
    assert not reader.find(".dblearn-spare")[0].is_displayed()

    # Saved, and opened again after its kernel has gone, it shows the still and no error.
    keys = ActionChains(reader.driver).key_down(Keys.CONTROL).send_keys("s")
    keys.key_up(Keys.CONTROL).perform()
    reader.wait(lambda: "Python reads 30.1" in (tmp_path / "figure.ipynb").read_text("utf-8"))
    reader.run(END_KERNEL)
    reader.driver.get(lab)
    reader.wait(lambda: any(still.is_displayed() for still in reader.find(".dblearn-spare img")))
    assert "model not found" not in reader.find(".jp-Notebook")[0].text

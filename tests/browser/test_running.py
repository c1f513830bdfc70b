"""The theory's cells run in the page, with the network blocked."""

import re

import pytest
from selenium.webdriver import ActionChains, Keys

from builder.live.cells import RUNNABLE
from dblearn.book.exercises import ANSWERS
from dblearn.theory import chains
from dblearn.theory.ledger import RECORDS
from tests.browser.cells import cells
from tests.browser.reader import IN_BROWSER, Reader
from tests.browser.test_pages import TOO_WIDE

pytestmark = IN_BROWSER

LOADED = "return [...document.scripts].filter(({ src }) => src.includes('/python/')).length"


@pytest.fixture
def visit(reader, book, served):
    """Opens a chapter and gives its cells. Of the two browsers, one has it from disk."""

    def chapter(name):
        from_disk = (reader.driver.name == "firefox") == (RUNNABLE.index(name) % 2 == 0)
        page = f"chapters/{name}.html"
        reader.open(book / page if from_disk else f"{served}/{page}")
        return cells(reader)

    yield chapter
    problems = reader.problems()
    reader.run("localStorage.clear()")
    assert problems == []


@pytest.mark.parametrize("name", RUNNABLE)
def test_each_cell_gives_what_the_book_shows_and_each_check_knows_its_solution(visit, reader, name):
    found = [cell for cell in visit(name) if "entry" not in cell.about]
    assert len(found) == len(reader.find(".cell-code")) - len(
        reader.find(".in-notebook .cell-code")
    )
    for cell in reversed(found):  # so that none comes after a cell that it needs
        built = cell.shown
        assert cell.run() == built, cell.about["source"]

    exercises = [(cell, found[i + 1]) for i, cell in enumerate(found) if cell.about["check"]]
    assert len(exercises) == len(reader.find("details.worked:not(.further)"))
    for work, solution in exercises:
        answers = ANSWERS[re.search(r'"(.*?)"', work.about["check"])[1]]
        solved = work.write(solution.about["source"]).run("check")
        assert solved.count("✓") == len(answers), solved
        wrong = work.write(work.about["source"].replace("...", "0.4321")).run("check")
        assert wrong.count("✗") == len(answers), wrong


def test_reading_loads_no_python_and_all_of_it_is_under_12_mb(visit, reader, book):
    visit("bayes")
    assert reader.run(LOADED) == 1 and (book / "python" / "index.js").stat().st_size < 20e3
    assert sum(file.stat().st_size for file in (book / "python").glob("*.js")) < 12e6


def test_a_cell_follows_its_figure_until_it_is_edited(visit, reader):
    cell = visit("unit-circle")[0]
    circle = reader.figure("fig-circle")
    cell.run()
    circle.slide("angle", 45)
    circle.enter("base", "0.2")
    reader.wait(lambda: "At 45° and in base 0.2" in cell.wait())
    assert f"= {chains.right_side(45, 0.2):.3g}$" in cell.shown
    assert "At 45°" in circle.find(".py-echo")[0].get_property("textContent")
    before = cell.write("1 / 0").shown
    circle.slide("angle", 20)
    assert cell.wait() == before and not circle.find(".py-echo")


def test_a_reader_types_errs_loops_and_starts_over(visit, reader):
    first, second, *_ = visit("bayes")
    built = first.shown
    first.find(".py-edit")[0].send_keys(Keys.ENTER)
    reader.wait(lambda: first.find(".cm-focused"))
    keys = ActionChains(reader.driver).send_keys("<b>", Keys.ENTER)
    keys.key_down(Keys.SHIFT).send_keys(Keys.ENTER).key_up(Keys.SHIFT).perform()
    assert first.wait().startswith("Line 1: <b> SyntaxError")
    ActionChains(reader.driver).send_keys(Keys.TAB).perform()
    assert reader.driver.switch_to.active_element == first.find(".py-run")[0]
    assert second.run().startswith("Line 1 of an earlier cell: <b>")

    first.write("print('begun')\nwhile True: pass").press("run")
    reader.wait(lambda: first.shown == "begun")
    figure = reader.figure("fig-family")
    figure.slide("b", 0.5)
    assert figure.settings["b"] == 0.5  # so the page is not frozen
    first.press("stop")
    assert first.wait() == "begun"

    edited = "import sympy as sp\na, b = sp.symbols('a z')\nu, v = 1, sp.Integer(3)"
    first.write(edited)
    assert second.run() == "$a = 3 z$"
    reader.driver.refresh()
    first, second, *_ = cells(reader)
    reader.wait(lambda: first.find(".cm-content"))
    assert (first.code, first.shown) == (edited, "")
    first.press("reset")
    reader.wait(lambda: first.shown == built)
    assert second.run() == "$a = b$" and reader.run("return localStorage.length") == 0


def test_a_claim_of_the_ledger_is_rechecked_and_refused_once_altered(visit, reader):
    reader.resize(375, 667)
    claims = {cell.about["entry"]: cell for cell in visit("ledger") if "entry" in cell.about}
    assert len(claims) == len(RECORDS)
    claim = claims["ledger-25"]
    assert "✓" in claim.run("recheck")
    assert "✗" in claim.write(claim.about["source"].replace("- 1", "- 2")).run()
    assert reader.run(TOO_WIDE) <= 0


def test_webkit_runs_a_cell_moves_a_figure_and_checks_an_answer(book):
    with Reader("webkit") as reader:
        reader.open(book / "chapters" / "unit-circle.html")
        first, *rest = cells(reader)
        built = first.shown
        assert first.run() == built
        reader.figure("fig-circle").press("angle", Keys.RIGHT)
        reader.wait(lambda: "At 30.1°" in first.wait())
        work = next(cell for cell in rest if cell.about["check"])
        assert "✓" in work.write("degrees = 37.17").run("check")

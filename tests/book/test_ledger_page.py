import re

import pytest

from dblearn import InputError
from dblearn.book import ledger
from dblearn.theory.ledger import RECORDS
from dblearn.theory.symbols import a, b, j, v


def test_every_record_has_one_entry_and_one_link_to_it():
    keys = [record.key for record in RECORDS]
    assert re.findall(r'id="ledger-(\w+)"', ledger.entries(RECORDS)) == keys
    links = re.findall(r"\(#ledger-(\w+)\)", str(ledger.summary(RECORDS)))
    assert sorted(links) == sorted(keys)


def test_one_status_keeps_its_headings_and_shows_its_counterexamples():
    records = ledger.having("does_not_follow")
    page = ledger.entries(records)
    headings = re.findall(r"(?m)^## (.*)", page)
    assert headings == ["The first chain", "The dual chain", "Claims in words"]
    assert page.count("Counterexample") == page.count("Most charitable") == len(records)
    assert "$b$ = 0.618" in page
    assert "The left side is 0.382 and the right 0.472" in page


@pytest.mark.parametrize(
    ("key", "chapter", "formula"),
    [
        ("3", "bayes", r"1 = \frac{a}{b} \cdot \frac{v}{u}"),
        ("lemma", "fixed-point", r"\log_{x^{\frac{1}{x}}}(x) = x"),
        ("13", "unit-circle", r"u = (1 - b) \cdot \log_{\lambda}(b^{2})"),
        ("21", "unit-circle", r"b = \log_{\lambda}(1 - u^{2}) \cdot u"),
        ("27", "golden-ratio", "p_2^{2} + p_2 - 1 = 0"),
        ("33", "momentum", r"\alpha = \sqrt{2} \cdot g"),
        ("independence", "bayes", "u = a"),
        ("quarter", "unit-circle", r"\sin{(\phi )} = \log_{\lambda}(\cos{(\phi )})"),
    ],
)
def test_an_entry_displays_its_claim_and_links_to_its_chapter(key, chapter, formula):
    page = ledger.entries([record for record in RECORDS if record.key == key])
    assert re.findall(r"\$\$(.*)\$\$", re.sub(r"\\left|\\right", "", page)) == [formula]
    assert re.findall(r"\(([\w-]+)\.ipynb#.+\)", page) == [chapter]


def test_an_unknown_status_is_refused():
    with pytest.raises(InputError, match=r"status cannot be .wrong.. Choose from all, identity"):
        ledger.having("wrong")


@pytest.mark.parametrize(
    ("key", "changes", "verdict"),
    [
        ("13", {}, "✓"),
        ("1", {"right": a * v}, "✗"),
        ("1", {"status": "postulate"}, "✗"),
        ("1", {"right": j / b}, "✓"),
        ("3", {"left": 2}, "✗"),
        ("1", {"right": (-a) ** 0.5}, "✗"),
    ],
)
def test_an_altered_claim_is_judged_afresh(key, changes, verdict, monkeypatch):
    said = []
    monkeypatch.setattr(ledger, "say", said.append)
    ledger.recheck(key, **changes)
    assert said[-1][0] == verdict

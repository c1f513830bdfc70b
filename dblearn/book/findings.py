"""What the chapters find in the runs: checked against their text, and printed in one way."""

import os
from collections.abc import Hashable, Mapping

from dblearn.book.prose import note, say, table
from dblearn.compare import Difference, verdicts
from dblearn.compare.words import VERDICTS, ends, interval
from dblearn.words import signed

STRICT = "DBLEARN_STRICT"  # set by a build from the stored runs


def claim(holds: bool, text: str) -> None:
    """Check what the prose says. If it is false, fail the build, or tell a reader so."""
    if holds:
        return
    if os.environ.get(STRICT):
        raise AssertionError(f"the book says that {text}, and the stored runs do not")
    differs = f"The text says that {text}. With your run or your parameters, that is not so."
    say(note("Your run differs here", differs, kind="warning"))


def points(d: Difference) -> str:
    return f"{signed(d.mean)} points ({interval(d)})"


def worded(d: Difference, verdict: str) -> str:
    """A verdict that allows for the others in its table, or else the one that `d` has alone."""
    if verdict == "undecided" and d.verdict != verdict:
        return f"{d.verdict}, taken singly"
    return VERDICTS.get(verdict, verdict)


def show_verdicts(first: str, second: str, differences: Mapping[Hashable, Difference]) -> None:
    """The pair's leads with Holm's allowance, given the headings of the first two columns."""
    found = zip(differences.items(), verdicts(differences).verdict, strict=True)
    rows = [(label, signed(d.mean), ends(d), worded(d, verdict)) for (label, d), verdict in found]
    table([first, second, "95 % interval", "The pair is"], rows)

"""The ledger's records as Markdown, for the appendix. Every formula is printed from its claim."""

from collections.abc import Sequence
from dataclasses import replace

import sympy as sp

from dblearn.book.prose import note, say
from dblearn.errors import InputError
from dblearn.theory import symbols
from dblearn.theory.ledger import RECORDS, Record, Status, Unsupported, check
from dblearn.theory.ledger.proof import Claim, counterexample, value
from dblearn.theory.ledger.record import Fact
from dblearn.theory.limits import one_of
from dblearn.theory.symbols import tex

QUANTITIES = {each for each in vars(symbols).values() if isinstance(each, sp.Symbol)}
_MEANINGS = {
    Status.IDENTITY: "Always true.",
    Status.CONDITIONAL: "True, given what the entry names.",
    Status.DEFINITION: "Introduces a quantity.",
    Status.POSTULATE: "A new demand, neither proved nor refuted.",
    Status.DOES_NOT_FOLLOW: "False somewhere that its premises hold.",
}
_SECTIONS = {  # by the record that opens each
    "1": "Bayes' theorem",
    "7": "Fixed points",
    "10": "The first chain",
    "17": "The dual chain",
    "24": "The golden ratio",
    "32": "Momentum and learning rate",
    "complements": "Claims in words",
}
_CHAPTERS = {  # by the equation from which each takes over
    "1": "bayes",
    "7": "fixed-point",
    "10": "unit-circle",
    "24": "golden-ratio",
    "32": "momentum",
}
_PLACES = {  # of the claims that have no number
    "lemma": "fixed-point.ipynb#The-lemma",
    "complements": "bayes.ipynb#Three-assumptions",
    "independence": "bayes.ipynb#Three-assumptions",
    "information": "fixed-point.ipynb#Why-the-paper-wants-one",
    "ambiguity": "fixed-point.ipynb#One-letter,-many-bases",
    "learning": "fixed-point.ipynb#A-base-that-is-learned",
    "circle": "unit-circle.ipynb#equation-16",
    "quarter": "unit-circle.ipynb#equation-16",
    "ends": "unit-circle.ipynb#The-dual-chain",
    "uncertainty": "unit-circle.ipynb#An-uncertainty-principle?",
    "slope": "momentum.ipynb#equation-33",
    "downhill": "momentum.ipynb#equation-32",
}


def having(status: str) -> list[Record]:
    """The records with a status, named in lower case, or "all"."""
    one_of("status", status, ("all", *(each.name.lower() for each in Status)))
    return [record for record in RECORDS if status in ("all", record.status.name.lower())]


def summary(records: Sequence[Record]) -> list[tuple[str, str, str]]:
    """For each status in use: its name, its meaning and links to its entries."""
    rows = []
    for status, meaning in _MEANINGS.items():
        if links := [f"[{_name(r)}](#ledger-{r.key})" for r in records if r.status is status]:
            rows.append((f"**{status.value.capitalize()}**", meaning, ", ".join(links)))
    return rows


def entries(records: Sequence[Record]) -> str:
    """The records under their sections' headings."""
    parts, heading, chapter = [], "", ""
    for record in RECORDS:
        heading, chapter = _SECTIONS.get(record.key, heading), _CHAPTERS.get(record.key, chapter)
        if record in records:
            place = _PLACES.get(record.key, f"{chapter}.ipynb#equation-{record.key}")
            parts += [heading and f"## {heading}", _entry(record, place)]
            heading = ""
    return "\n\n".join(filter(None, parts))


def recheck(
    key: str, left: sp.Expr | None = None, right: sp.Expr | None = None, status: str | None = None
) -> None:
    """Check one record, with either side of its claim or its status altered, and say how it fares.

    recheck("1", right=a * v)
    """
    records = {record.key: record for record in RECORDS}
    record = records[one_of("key", str(key), tuple(records))]
    statuses = {each.name.lower(): each for each in Status}
    said = record.status if status is None else statuses[one_of("status", status, tuple(statuses))]
    old = record.claim.relation
    sides = old.lhs if left is None else left, old.rhs if right is None else right
    claim = replace(record.claim, relation=type(old)(*sides, evaluate=False))
    if strangers := claim.relation.free_symbols - QUANTITIES:
        names = ", ".join(sorted(map(str, strangers)))
        raise InputError(f"the ledger has no quantity {names}; use those of dblearn.theory.symbols")

    say(f"${tex(claim.relation)}$")
    try:
        check(replace(record, claim=claim, statement=tex(claim.relation), status=said))
    except Unsupported as objection:
        say(f"✗ **Refused:** {_reason(objection, claim, said)}")
    except ArithmeticError:
        say("✗ **Refused:** it has no real value at some point that meets its premises.")
    else:
        say(f"✓ **The check agrees:** {said.value}.")


def _reason(objection: Unsupported, claim: Claim, said: Status) -> str:
    if said in (Status.IDENTITY, Status.CONDITIONAL) and counterexample(claim):
        return f"it is false. {_counterexample(claim)}"
    _, _, reason = str(objection).partition(": ")  # what follows the record's key
    return f"{reason or 'the check can neither prove it nor refute it'}."


def _name(record: Record) -> str:
    word = record.key.capitalize().replace("Quarter", "The angle π/4")
    return f"Eq.\N{NO-BREAK SPACE}{word}" if word.isdigit() else word


def _entry(record: Record, place: str) -> str:
    claim, shown = record.claim, tex(record.claim.relation)
    given = "; ".join(": ".join(dict.fromkeys((p.name, tex(p.equation)))) for p in claim.given)
    parts = [
        record.statement.replace(shown, ""),
        f"${shown}$",
        given and f"**Given** {given}.",
        f"{record.note} See [its place in the book]({place}).",
        "\n".join(f"- {_proved(fact)}" for fact in record.facts),
    ]
    if record.charitable:
        parts.append(f"**Counterexample.** {_counterexample(claim)}")
        parts.append(f"**Most charitable reading.** {_proved(record.charitable)}")
    kind = {Status.DOES_NOT_FOLLOW: "important", Status.POSTULATE: "warning"}.get(record.status)
    title, text = f"{_name(record)}: {record.status.value}", "\n\n".join(filter(None, parts))
    return note(title, text, f"ledger-{record.key}", kind or "note")


def _proved(fact: Fact) -> str:
    relations = " and ".join(tex(claim.relation) for claim in fact.claims)
    given = ", ".join(premise.name for premise in fact.claims[0].given)
    return f"{fact.text} *Proved:* {relations}{given and f', given {given}'}."


def _counterexample(claim: Claim) -> str:
    at = counterexample(claim)
    assert at is not None
    quantities = sorted(claim.relation.free_symbols | claim.mentioned, key=str)
    where = ", ".join(f"{tex(name)} = {float(value(name, at)):.3g}" for name in quantities)
    left, right = (float(value(side, at)) for side in claim.relation.args)
    sides = f"The left side is {left:.3g} and the right {right:.3g}.".replace(" -", " −")
    if not where:
        return sides
    return f"At {where}, every premise holds. {sides}" if claim.given else f"Take {where}. {sides}"

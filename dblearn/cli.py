"""The `dblearn` command: parsing and printing. Each command imports what it needs when it runs."""

import argparse
import json
import os
import shlex
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

from dblearn import values
from dblearn.data.reading import READING
from dblearn.errors import InputError
from dblearn.options import OPTIONS, coerce
from dblearn.presets import PRESETS
from dblearn.words import count


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def _sweep(**options: Any) -> None:
    options = coerce(options)  # a mistake is named before the slow imports
    from dblearn.report import verdict
    from dblearn.runner.fill import run_sweep

    results = run_sweep(options, home=Path("runs"))
    if results:
        out = results.folder
        print(verdict.of(results))
        print(f"\nThe results are in {out}. For figures: dblearn report {shlex.quote(str(out))}")


def _compare(folders: list[str], rope: str | None) -> None:
    from dblearn.report import verdict

    margin = values.coerce({"rope": rope}, {"rope": values.positive})
    print("\n\n".join(verdict.comparison(verdict.named(folders), **margin)))


def _export(folder: str) -> None:
    from dblearn.results import load

    results = load(folder)
    if results.missing:
        print(f"dblearn: {results.missing} trainings are not finished", file=sys.stderr)
    results.to_frame().to_csv(sys.stdout, index=False, lineterminator="\n")


def _report(folders: list[str], out: str | None) -> None:
    from dblearn.report import report

    name = "comparison.html" if folders[1:] else "report.html"
    page = Path(out or Path(folders[0], name)).expanduser()
    print(report(folders, page))
    print(f"\nWrote {page}")


def _inspect(path: str, as_json: bool, seed: str, **reading: Any) -> None:
    from dblearn.data import load_images

    images = load_images(path, **coerce({"seed": seed}), **reading)
    found = images.describe()
    if as_json:
        return print(json.dumps(found, indent=2))
    channels, height, width = found["shape"]
    print(f"{found['name']}: {found['train']:,} training and {found['test']:,} test images")
    kind = "grey" if channels == 1 else "colour"
    if images.pixels.dtype.kind == "f":
        kind = f"{count(channels, 'channel')} of values as given"
    print(f"shape:   {height} x {width}, {kind}")
    print(f"classes: {len(found['classes'])} ({', '.join(map(repr, found['classes']))})")
    print(f"sha256:  {found['sha256']}")
    for note in found["notes"]:
        print(f"- {note}")


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _add_flags(parser: argparse.ArgumentParser, title: str, helps: Mapping[str, str]) -> None:
    group = parser.add_argument_group(title)
    for name, text in helps.items():
        bare: dict[str, Any] = {"nargs": "?", "const": "true"} if name in ("dry_run", "raw") else {}
        group.add_argument(_flag(name), help=text.replace("%", "%%"), **bare)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="dblearn", description="Test learning rate 0.016 with momentum 0.874.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, action: Any, text: str, **more: Any) -> argparse.ArgumentParser:
        # No abbreviated flags: a new option would make one ambiguous, and break a user's script.
        sub = commands.add_parser(name, help=text, description=text, allow_abbrev=False, **more)
        sub.set_defaults(action=action)
        return sub

    presets = f"With no grid and no preset, check runs. Presets: {', '.join(PRESETS)}."
    sweep = command("sweep", _sweep, "train a grid under cross-validation", epilog=presets)
    sweep.usage = "dblearn sweep [OPTIONS]"
    _add_flags(sweep, "the sweep", {name: option.help for name, option in OPTIONS.items()})
    inspect = command("inspect", _inspect, "say what is read from a data set, and what is assumed")
    inspect.add_argument("path", metavar="PATH", help="a file, a folder or a data set's name")
    inspect.add_argument("--json", dest="as_json", action="store_true", help="print JSON")
    inspect.add_argument("--seed", default="0", help="decides a held-out test set")
    for sub in sweep, inspect:
        _add_flags(sub, "reading your own data", READING)
    compare = command("compare", _compare, "compare runs on the same folds: recipe against recipe")
    compare.add_argument("--rope", help="points of difference that do not matter (default: 0.1)")
    report = command("report", _report, "print the verdict on one run or several, and write a page")
    report.add_argument("--out", help="default: report.html or comparison.html in the first DIR")
    for sub in compare, report:
        sub.add_argument("folders", metavar="DIR", nargs="+")
    export = command("export", _export, "print a sweep as CSV, a row per model and epoch")
    export.add_argument("folder", metavar="DIR")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    try:
        parsed, unknown = _parser().parse_known_args(argv)
        arguments = vars(parsed)
        action = arguments.pop("action")
        if unknown:
            flags = [_flag(name) for name in arguments if name in OPTIONS | READING]
            hint = values.suggestion(unknown[0].partition("=")[0], [*flags, "--help"])
            raise InputError(f"{unknown[0]} is not an option here. {hint}")
        action(**arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as head, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except InputError as error:
        print(f"dblearn: {error}", file=sys.stderr)
        return 2
    except OSError as error:
        print(f"dblearn: {error}", file=sys.stderr)
        return 1
    except MemoryError:
        print("dblearn: out of memory; use less data or a smaller batch_size", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\ndblearn: stopped. The same command goes on from here.", file=sys.stderr)
        return 130
    return 0

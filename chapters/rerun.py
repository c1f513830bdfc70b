"""Train presets through the notebook with papermill, then build the book from the new results."""

import argparse
import subprocess
import sys
from pathlib import Path

import papermill

import dblearn
from builder import card
from dblearn.book.stored import study_of
from dblearn.errors import InputError
from dblearn.options import coerce
from dblearn.presets import STUDIES, VERDICT

CHAPTERS = Path(__file__).resolve().parent
GROUPS = {"verdict": VERDICT, "studies": STUDIES}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "presets", nargs="*", default=["paper"], metavar="PRESET",
        help="paper by default; `verdict` and `studies` are groups of them",
    )  # fmt: skip
    parser.add_argument("--out", type=Path, help="default: runs/ and the presets' names")
    parser.add_argument(
        "--require-gpu", action="store_true",
        help="test the engines on an NVIDIA GPU first, and fail if `fused` is passed over",
    )  # fmt: skip
    parser.add_argument("--no-book", action="store_true", help="only train")
    args = parser.parse_args()
    names = [name for word in args.presets for name in GROUPS.get(word, [word])]
    try:
        presets = list(dict.fromkeys(coerce({"preset": name})["preset"] for name in names))
    except InputError as error:
        sys.exit(str(error))
    if len(set(map(study_of, presets))) < len(presets):
        sys.exit("two of these presets stand for the same study; run them one at a time")
    if args.require_gpu:
        card.check_engines()
    out = (args.out or Path("runs", "gpu-" * args.require_gpu + "+".join(args.presets))).resolve()
    out.mkdir(parents=True, exist_ok=True)
    for preset in presets:
        study = study_of(preset)
        parameters = {
            "preset": preset,
            "out": str(out / study),
            "device": "cuda" if args.require_gpu else "auto",
            "predictions": study in ("mnist", "grid"),  # the others' are never read
        }
        notebook = CHAPTERS / "mnist-grid.ipynb"
        papermill.execute_notebook(
            notebook, out / f"{study}.ipynb", parameters, progress_bar=False, stdout_file=sys.stdout
        )
        if args.require_gpu:
            card.check_provenance(dblearn.load(out / study), out / study)
    print(f"The results are in {out}")
    if not args.no_book:
        sys.exit(subprocess.call([sys.executable, CHAPTERS / "build.py", "--results", out]))


if __name__ == "__main__":
    main()

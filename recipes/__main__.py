"""Build both bundled models from the data. Run it again to go on after a stop.

python -m recipes DATA --work FOLDER [-o src/moodgraph/bundled] [--only STAGE ...]
"""

import argparse
import sys
from pathlib import Path

import polars as pl

from moodgraph.scoring.folder import write_folder
from recipes import bundle, card
from recipes.claims import claimed_languages
from recipes.corpus import Data
from recipes.offensive import refitted
from recipes.plan import plan
from recipes.stages import Stage


def check_files(data: Data) -> None:
    listed, found = dict(pl.read_csv(card.DATA_FILES).select("file", "sha256").rows()), data.hashes
    if wrong := sorted(name for name in listed | found if listed.get(name) != found.get(name)):
        sys.exit(
            f"{wrong[0]} is missing, changed or not listed in {card.DATA_FILES}. Restore it, or list it."
        )


def write_models(stages: dict[str, Stage], data: Path, output: Path) -> None:
    development = stages["development"].result
    english, student = (
        refitted(stages[name].result, development) for name in ("english-files", "fast-files")
    )
    bundler = bundle.Bundler(development, english, stages["multilingual-files"].result, student)

    def finished(name: str, parts: bundle.Parts, **members: bundle.Parts) -> bundle.Parts:
        manifest, files = parts
        manifest = manifest.replace(languages=claimed_languages(bundle.whole(parts, **members), data))
        manifest = manifest.replace(about=card.about(bundle.whole((manifest, files), **members), name, data))
        write_folder(output / name, manifest, files)
        return manifest, files

    fast = finished("fast", bundler.fast())
    finished("accurate", bundler.accurate(fast[0]), partner=fast)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, required=True, help="keeps each stage's result")
    parser.add_argument("-o", "--output", type=Path, default=Path("src/moodgraph/bundled"))
    parser.add_argument("--only", nargs="+", help="make just these stages, such as teacher or multilingual")
    given = parser.parse_args()
    check_files(data := Data(given.data))
    given.work.mkdir(parents=True, exist_ok=True)
    stages = plan(data, given.work)
    for name in given.only or []:
        stages[name].result  # noqa: B018
    if not given.only:
        write_models(stages, given.data, given.output)

"""A model's sentiment on the test sets that bundled models never see.

    python -m benchmarks.models.accuracy [MODEL]

An unscored post counts as a neutral prediction, so refusing hard posts cannot raise a figure.
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl

import moodgraph
from benchmarks.common import data_folder, markdown_table
from moodgraph.labels import class_numbers
from moodgraph.stats.metrics import measure
from moodgraph.text.languages import language_name
from recipes.corpus import MEASURING_LANGUAGE_SETS

# The three-class sets behind the mean that the README gives.
MAIN_SETS = [
    "ar_arsarcasm2",
    "da_angrytweets",
    "de_potts",
    "es_emoevent",
    "fa_sentipers",
    "fr_deft2017",
    "he_amram",
    "hi_sid573",
    "id_smsa",
    "ko_kote",
    "ru_rusentitweet",
    "th_wisesight",
    "tl_firecs",
    "tr_turkcell",
    "zh_ewect_usual",
]
_TEXT_KINDS = {
    "reviews": "fa_sentipers id_smsa ja_jrte no_norec pl_polemo tl_firecs",
    "film subtitles": "cs_xed nl_xed",
    "comments": "cs_facebook he_amram ko_kote vi_vsmec",
    "posts and comments": "bn_blp23 sv_emoji th_wisesight",
    "Weibo posts": "zh_ewect_usual zh_ewect_virus",
    "tweets and sentences": "hi_sid573",
    "comments in Latin letters": "ur_roman",
    "tweets in Latin letters": "umsab_hi",
    "tweets mixed with English": "sentimix_hinglish",
}


def english_sets(data: Path) -> dict[str, pl.DataFrame]:
    def posts(name: str) -> pl.DataFrame:
        return pl.read_parquet(data / f"{name}.parquet")

    return {
        "SemEval-2017": posts("posts/semeval").filter(part="2017-test"),
        "Airline": posts("posts/airline"),
        "Sanders": posts("posts/sanders").filter(pl.col("label") != "irrelevant"),
        "Reddit on brokers, 2021-25": posts("recent/reddit_brokers"),
        "Reddit on cars, to 2024": posts("recent/reddit_cars"),
    }


def language_sets(data: Path, split: str = "test") -> dict[str, pl.DataFrame]:
    """Each with a `language` column."""
    umsab = pl.read_parquet(data / "posts" / "umsab.parquet").rename({"lang": "language"})
    sets = {f"umsab_{code}": umsab.filter(language=code) for code in umsab["language"].unique().sort()}
    sets["sentimix_hinglish"] = pl.read_parquet(data / "posts" / "sentimix_hinglish.parquet").with_columns(
        language=pl.lit("hi")
    )
    # What de_sb10k has left after UMSAB is nearly all neutral.
    paths = [path for path in sorted((data / "languages").glob("??_*.parquet")) if path.stem != "de_sb10k"]
    sets |= {path.stem: pl.read_parquet(path) for path in paths}
    return {name: posts.filter(split=split) for name, posts in sets.items()}


def figures(model: moodgraph.Model, posts: pl.DataFrame, **question: object) -> dict:
    """Macro figures are over the classes that a set has. In a set of two, neutral is always wrong."""
    probabilities = model.probabilities(posts["text"], **question)
    unscored = np.isnan(probabilities[:, 0])
    probabilities[unscored] = [label == "neutral" for label in model.labels]
    truth = class_numbers(posts["label"], model.labels)
    found = dict(measure(truth, probabilities, model.labels))
    return found | {"unscored": unscored.mean(), "classes": len(set(truth.tolist()))}


def percent(figure: float) -> str:
    return f"{100 * figure:.1f}"


def english_table(found: dict[str, dict]) -> str:
    rows = [
        [
            name,
            f"{row['posts']:,}",
            percent(row["macro_recall"]),
            percent(row["macro_f1"]),
            f"{row['calibration_error']:.3f}",
            f"{row['unscored']:.2%}",
        ]
        for name, row in found.items()
    ]
    return markdown_table(
        ["Test set", "Posts", "Macro recall", "Macro F1", "Calibration error", "Unscored"], rows
    )


def language_table(model: moodgraph.Model, data: Path) -> str:
    """The sets in the languages that the model claims, and the means over groups of sets."""
    claimed = model.manifest.languages["codes"]
    sets = {name: posts for name, posts in language_sets(data).items() if posts["language"][0] in claimed}
    found = {name: figures(model, posts) for name, posts in sets.items()}
    kinds = {name: kind for kind, names in _TEXT_KINDS.items() for name in names.split()}
    rows = sorted(
        [
            language_name(sets[name]["language"][0]),
            f"`{name}`" + " †" * (name in MEASURING_LANGUAGE_SETS),
            kinds.get(name, "tweets") + "; no neutral" * (row["classes"] < 3),
            f"{row['posts']:,}",
            percent(row["macro_f1"]),
            f"{row['calibration_error']:.3f}" if row["classes"] == 3 else "",
            f"{row['unscored']:.1%}",
        ]
        for name, row in found.items()
    )
    groups = {
        "UMSAB's eight languages": [name for name in language_sets(data) if name.startswith("umsab")],
        f"the {len(MAIN_SETS)} main sets of three classes": MAIN_SETS,
        "the sets marked †, Bengali aside": [name for name in MEASURING_LANGUAGE_SETS if name != "bn_blp23"],
    }
    means = [
        f"{percent(np.mean([found[name]['macro_f1'] for name in names]))} over {group}"
        for group, names in groups.items()
        if all(name in found for name in names)
    ]
    error = np.mean([row["calibration_error"] for row in found.values() if row["classes"] == 3])
    unscored = np.average(
        [row["unscored"] for row in found.values()], weights=[row["posts"] for row in found.values()]
    )
    return (
        markdown_table(
            ["Language", "Test set", "Text", "Posts", "Macro F1", "Calibration error", "Unscored"], rows
        )
        + f"\n\nNo model learned from a set marked †. The mean macro F1 is {'; '.join(means)}. "
        f"The mean calibration error is {error:.3f}, and {unscored:.2%} of all these posts are unscored."
    )


if __name__ == "__main__":
    chosen = moodgraph.load(*sys.argv[1:])
    print(
        english_table({name: figures(chosen, posts) for name, posts in english_sets(data_folder()).items()})
    )
    print("\n" + language_table(chosen, data_folder()))

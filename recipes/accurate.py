"""Build the bundled `accurate` model from the teacher and the bundled `fast`.

python recipes/accurate.py DATA_FOLDER -o src/moodgraph/bundled/accurate --teacher FOLDER
"""

import argparse
import json
from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl
from card import describe
from corpus import LABELS, labelled_posts, unlabelled_posts

import moodgraph
from moodgraph import Model
from moodgraph.labels import class_numbers
from moodgraph.scoring.card import model_card
from moodgraph.scoring.cascade import ENGLISH_WORD, FOREIGN_WORDS, with_partner
from moodgraph.scoring.folder import write_folder
from moodgraph.stats.metrics import measure
from moodgraph.text.normalise import LINK
from moodgraph.text.tokens import tokenise
from moodgraph.training.calibration import calibrate

# The encoder's share of an answer, and the confidences of `fast` between which that falls to nothing.
HANDOVER = {"partner": "fast", "share": 0.75, "fading": [0.73, 0.8]}
_FEWEST_USES = 3
_MOST_FOREIGN = 40


def foreign_words(english: pl.Series, others: pl.Series) -> dict[str, int]:
    """Each word's log odds of being in a post that is not plain English.

    A word speaks less for English than against it, since code-mixed posts are full of English words.
    """

    def uses(texts: pl.Series) -> Counter[str]:
        tokens = tokenise(texts)
        counts = zip(tokens.words, np.bincount(tokens.ids).tolist(), strict=True)
        return Counter({word: count for word, count in counts if word.isalpha() and word not in (LINK, "rt")})

    home, away = uses(english), uses(others)
    known, ratio = moodgraph.load().features.vocabulary.rows, home.total() / away.total()
    odds = {
        word: round(10 * np.log((away[word] + 1 / ratio**0.5) * ratio / (home[word] + ratio**0.5)))
        for word in known
        if home[word] / ratio + away[word] >= _FEWEST_USES
    }
    return {word: int(np.clip(value, ENGLISH_WORD, _MOST_FOREIGN)) for word, value in odds.items() if value}


def build_accurate(data: Path, teacher: Model) -> Model:
    posts = labelled_posts(data)
    texts = pl.concat([posts.filter(development=False), unlabelled_posts(data)], how="diagonal")
    words = foreign_words(texts.filter(lang="en")["text"], texts.filter(pl.col("lang") != "en")["text"])
    held = posts.filter(pl.col("source").str.starts_with("semeval"), "development")
    classes, fast = class_numbers(held["label"], LABELS), moodgraph.load("fast")
    manifest = teacher.manifest | {
        "calibration": calibrate(teacher.logits(held["text"]), classes, np.ones(len(LABELS)), "even"),
        "handover": HANDOVER,
        "languages": fast.manifest["languages"],
        "data": teacher.manifest["data"] | {"validation": len(held)},
    }
    files = {**teacher.files, FOREIGN_WORDS: json.dumps(words, ensure_ascii=False).encode()}
    model = Model(*with_partner(manifest, files, (fast.manifest, fast.files)))
    model.manifest["metrics"] = measure(classes, model.in_any_language().probabilities(held["text"]), LABELS)
    return model


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--teacher", type=Path, required=True)
    arguments = parser.parse_args()
    encoder = moodgraph.load(arguments.teacher)
    accurate = build_accurate(arguments.data, encoder)
    describe(accurate, "accurate", arguments.data)
    # The package holds `fast` already, so this folder only names it.
    own = {name: accurate.files[name] for name in [*encoder.files, FOREIGN_WORDS]}
    write_folder(
        arguments.output, accurate.manifest | {"handover": HANDOVER}, own, model_card(accurate.manifest)
    )

"""The language identifier on test splits: `python -m benchmarks.languages.identifier`."""

import time

import polars as pl

from benchmarks.common import data_folder, print_table
from moodgraph.text.languages import claim_for, identify, identify_texts
from moodgraph.text.tokens import split
from recipes.corpus import Data
from recipes.identifier.sources import tagged_sets

CLAIMED = "en ar de es fr it pt hi ur da fa he id ko ru th tl tr zh el no bg hr hu pl sk sv nl cs".split()  # noqa: SIM905
# Null for the languages that the identifier has no code for.
_CODE = pl.when(~pl.col("tag").is_in(["pcm", "ar-Latn", "om", "ti"])).then(pl.col("tag").str.head(2))
_TWO_WORDS = pl.col("text").str.replace_all(r"[@#]\S+|http\S*|\bRT\b", "").str.extract(r"(\p{L}+ \p{L}+)")


def held_out_posts(data: Data, sets: dict[str, pl.DataFrame]) -> pl.DataFrame:
    english = [data.read(name) for name in ("posts/airline", "recent/reddit_brokers", "recent/reddit_cars")]
    english.append(data.read("posts/semeval").filter(part="2017-test"))
    tests = [
        posts.filter(split="test").select("text", "tag", set=pl.lit(name)) for name, posts in sets.items()
    ]
    tests += [
        posts.select("text", tag=pl.lit("en"), set=pl.lit(f"english {n}")) for n, posts in enumerate(english)
    ]
    return pl.concat(tests).filter(pl.int_range(pl.len()).shuffle(0).over("set", "tag") < 6000)


def judged(posts: pl.DataFrame) -> pl.DataFrame:
    found = identify_texts(posts["text"])
    return posts.with_columns(
        right=pl.lit(found.codes().fill_null("")) == _CODE,
        unscored=found.outside({"codes": CLAIMED}),
    )


def rates(posts: pl.DataFrame, column: str) -> str:
    """The percentage over all posts, then its range over the sets and languages."""
    each = 100 * posts.group_by("set", "tag").agg(pl.col(column).mean())[column]
    return f"{100 * posts[column].mean():.1f} ({each.min():.1f} to {each.max():.1f})"


def accuracy(posts: pl.DataFrame) -> None:
    claimed = pl.col("tag").is_in([*CLAIMED, "hi-Latn", "ur-Latn", "es-en"])
    african, tatoeba = pl.col("set") == "afrisenti", pl.col("set") == "parallel_tatoeba"
    groups = {
        "English posts": (pl.col("tag") == "en"),
        "Posts in the other claimed languages": claimed & (pl.col("tag") != "en") & ~tatoeba,
        "Tatoeba sentences in claimed languages": claimed & tatoeba,
        "AfriSenti posts in other languages": african & ~claimed & (pl.col("tag") != "ar-Latn"),
        "Other posts and sentences in other languages": ~african & ~claimed,
    }
    whole, short = judged(posts), judged(posts.with_columns(_TWO_WORDS).drop_nulls())
    rows = [
        [
            name,
            f"{len(some := whole.filter(kept)):,}",
            rates(some, "right"),
            rates(some, "unscored"),
            rates(short.filter(kept), "unscored"),
        ]
        for name, kept in groups.items()
    ]
    print_table(["Text", "Posts", "Named rightly, %", "Unscored, %", "Unscored from two words, %"], rows)
    each = whole.group_by("set", "tag").agg(pl.len(), (pl.col("right", "unscored").mean() * 100).round(1))
    print_table(each.columns, each.sort("set", "tag").rows())


def own_claims(sets: dict[str, pl.DataFrame], tests: pl.DataFrame) -> None:
    """How many test posts a model refuses that was trained on 2,000 posts of the same set and language."""
    parts = []
    for (name, tag), posts in tests.filter(pl.col("set") != "parallel_tatoeba").group_by("set", "tag"):
        if name in sets and len(learned := sets[name].filter(pl.col("split") != "test", tag=tag)):
            claim = claim_for(learned["text"].shuffle(0)[:2000])
            parts.append(posts.with_columns(unscored=identify_texts(posts["text"]).outside(claim)))
    print(f"Unscored by a model trained on such posts, %: {rates(pl.concat(parts), 'unscored')}\n")


def speed(texts: pl.Series) -> None:
    chunks = [split(texts[start : start + 5000]) for start in range(0, len(texts), 5000)]
    for words in "new", "seen":
        start = time.process_time()
        for chunk in chunks:
            identify(chunk).outside({"codes": CLAIMED})
        print(
            f"CPU microseconds a post, words {words}: {1e6 * (time.process_time() - start) / len(texts):.1f}"
        )


if __name__ == "__main__":
    data = Data(data_folder())
    sets = tagged_sets(data)
    speed(sets["sentiment140"]["text"][:100_000])
    tests = held_out_posts(data, sets)
    accuracy(tests)
    own_claims(sets, tests)

"""Find the posts that repeat a test post, word for word or nearly."""

import polars as pl

from moodgraph.text.normalise import LINK, MENTION, anonymise

_WORD = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[\p{L}\p{M}&&[^\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]+"
_RUN = 3  # words
_FEWEST_SHARED = 3  # runs; fewer are a stock phrase
_MOST_USES = 30  # a run that is in more test posts than this identifies none of them


def _words(texts: pl.Series) -> pl.Series:
    plain = anonymise(texts).str.to_lowercase().str.replace_all(rf"{MENTION}|\b(?:{LINK}|rt)\b|'", "")
    return plain.str.extract_all(_WORD).rename("word")


def _runs(words: pl.Series) -> pl.DataFrame:
    """The distinct runs of words in each `post`, with their `count`."""
    flat = words.to_frame().with_row_index("post").explode("word").with_columns(pl.col("word").hash())
    run = pl.struct(pl.col("word").shift(-step).alias(str(step)) for step in range(_RUN)).hash()
    runs = flat.with_columns(run=run).filter(pl.col("post") == pl.col("post").shift(1 - _RUN))
    return runs.select("post", "run").unique().with_columns(count=pl.len().over("post"))


def near_copies(texts: pl.Series, tests: pl.Series) -> pl.Series:
    """Posts with a test post's letters, or that share with one half the word runs of the shorter."""
    words, test_words = _words(texts), _words(tests)
    letters = words.list.join("")
    same = letters.is_in(test_words.list.join("").implode()) & (letters != "") | texts.is_in(tests.implode())
    pairs = _runs(words).join(_runs(test_words.unique()).filter(pl.len().over("run") <= _MOST_USES), on="run")
    shared = pairs.group_by("post", "post_right").agg(
        pl.len(), shorter=pl.min_horizontal("count", "count_right").first()
    )
    near = shared.filter(pl.col("len") >= _FEWEST_SHARED, 2 * pl.col("len") >= pl.col("shorter"))["post"]
    return same.scatter(near.unique().sort(), True)

"""Which posts say the same thing twice, and which of them counts."""

from collections.abc import Sequence

import polars as pl

from moodgraph.scoring.results import LONGEST_POST
from moodgraph.text.normalise import duplicate_keys

LONG_TEXT = 50  # characters of wording; different people do not write this much alike by chance
_DENSE = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]"  # one of these says as much as three letters
_HANDLE = r"\B@\w+(?:[.@-]\w+)*"
# What stands for many different people in a column of authors.
_NOBODY = r"^(anon(ymous)?|unknown|guest|an? \w+ user|\w+ customer|.+\bgoogle|google\b.+|)$"


def text_keys(texts: pl.Series) -> pl.DataFrame:
    """Hashes of each text: `wording` without its handles and `key` with them; and the wording's `length`.

    Both are null for a post with no words of its own, or too long to score.
    """
    too_long = (texts.str.len_chars() > LONGEST_POST).fill_null(False)
    texts = texts.set(too_long, "") if too_long.any() else texts
    words, handles = pl.col("words"), pl.col("text").str.extract_all(_HANDLE).list.join("").str.to_lowercase()
    return pl.DataFrame({"text": texts, "words": duplicate_keys(texts)}).select(
        key=pl.when(words != "").then((words + handles).hash()),
        wording=pl.when(words != "").then(words.hash()),
        length=words.str.len_chars() + 2 * words.str.count_matches(_DENSE),
    )


def known_authors(authors: pl.Expr) -> pl.Expr:
    name = authors.str.strip_chars().str.strip_prefix("@").str.to_lowercase()
    return pl.when(~name.str.contains(_NOBODY)).then(name)


def count_once(posts: pl.DataFrame, groups: Sequence[str] = ()) -> pl.DataFrame:
    """One post of each set of repeats: an author's equal texts, or a long text that anyone copied.

    A hash picks it, so no time, group or row order is favoured. The result is in the order of a hash,
    `order`.
    """
    same = ["key", *["target"] * ("target" in posts.columns)]
    author, is_long = known_authors(pl.col("author")), pl.col("length") >= LONG_TEXT
    writer = pl.when(is_long).then(pl.lit("")).otherwise(pl.coalesce(author, "id"))
    texts = ["text"] * ("text" in posts.columns)
    keys = posts.select(
        pl.row_index("row"),
        unit=pl.struct(*same, writer.alias("writer")).hash(),
        pick=pl.struct("key", "id", "author", "created_at").hash(),
        tie=pl.struct("key", *texts, *groups).hash(),
        anonymous=writer.is_null(),
    ).sort("unit", "pick", "tie")
    unit = pl.col("unit")
    counted = keys.filter(pl.col("anonymous") | unit.ne_missing(unit.shift()))
    copy = pl.row_index() - pl.when(unit.ne_missing(unit.shift())).then(pl.row_index()).forward_fill()
    counted = counted.select("row", order=pl.struct(unit, copy.alias("copy")).hash()).sort("order")
    return posts[counted["row"]].with_columns(counted["order"])


def campaigns(posts: pl.DataFrame, counted: pl.DataFrame, most: int = 10) -> pl.DataFrame:
    """The long texts that were posted most often, to any handles, unless one author wrote all the copies."""
    if "target" in posts.columns:  # a post has a row for each of its targets
        first = pl.col("target") == pl.col("target").min().over("wording")
        posts, counted = posts.filter(first), counted.filter(first)
    copies = posts.filter(pl.col("length") >= LONG_TEXT, pl.col("wording").is_duplicated())
    authors = known_authors(pl.col("author")).drop_nulls().n_unique()
    found = copies.group_by("wording").agg(
        pl.col("text").min(),
        pl.col("prediction").mode().min(),
        posts=pl.len(),
        authors=pl.when(authors > 0).then(authors),
        first=pl.col("created_at").min().dt.to_string("%Y-%m-%dT%H:%M:%SZ"),
        last=pl.col("created_at").max().dt.to_string("%Y-%m-%dT%H:%M:%SZ"),
    )
    found = found.filter(pl.col("posts") >= 3, pl.col("authors").ne_missing(1))
    found = found.sort("posts", "text", descending=[True, False]).head(most)
    kept = counted.select("wording").join(found, on="wording", how="semi").group_by("wording").len("counted")
    return found.join(kept, on="wording", how="left", maintain_order="left").drop("wording")

"""How often each language uses each word, by training posts and public word lists."""

import tomllib
import unicodedata
from pathlib import Path

import numpy as np
import polars as pl
import wordfreq

from moodgraph.text.identifier import SCRIPT_NAMES, SCRIPTS, TAGS, Words
from moodgraph.text.letters import text_of
from moodgraph.text.tokens import split
from recipes.corpus import MEASURING_LANGUAGE_SETS, Data, held_out_texts
from recipes.leaks import near_copies
from recipes.written import written_posts

# In any other script, the script names the language.
SHARED_SCRIPTS = ["LATIN", "CYRILLIC", "ARABIC", "DEVANAGARI"]
LEARNED = [tag for tag in TAGS if SCRIPTS[tag][0] in SHARED_SCRIPTS and tag != "und"]
AFRISENTI_TAGS = {
    "amh": "am",
    "arq": "ar",
    "ary": "ar",
    "hau": "ha",
    "ibo": "ig",
    "kin": "rw",
    "orm": "om",
    "por": "pt",
    "swa": "sw",
    "tir": "ti",
    "tso": "ts",
    "twi": "tw",
    "yor": "yo",
}
_WORDFREQ_CODES = {"no": "nb", "tl": "fil", "hr": "sh", "sr": "sh"}
_SERBIAN = dict(
    zip(["lj", "nj", "dž", *"abvgdđežzijklmnoprstćufhcčš"], "љњџабвгдђежзијклмнопрстћуфхцчш", strict=True)
)
_UNACCENTED = 0.1  # of words, as people type them
_MOST_POSTS = 100_000  # of one set


def tagged_sets(data: Data) -> dict[str, pl.DataFrame]:
    """The `text`, `split` and `tag` of each public set that names its language."""

    def tagged(name: str, tag: pl.Expr) -> pl.DataFrame:
        return data.read(name).select("text", "split", tag=tag)

    language, latin = pl.col("lang"), ~pl.col("text").str.contains(r"\p{Arabic}")
    african = language.replace(AFRISENTI_TAGS)
    sets = {
        "umsab": tagged("posts/umsab", language.replace("hi", "hi-Latn")),
        "sentimix_hinglish": tagged("posts/sentimix_hinglish", pl.lit("hi-Latn")),
        "sentimix_spanglish": tagged("posts/sentimix_spanglish", pl.lit("es-en")),
        "afrisenti": tagged(
            "posts/afrisenti", pl.when((african == "ar") & latin).then(pl.lit("ar-Latn")).otherwise(african)
        ),
    }
    for path in sorted((data.folder / "languages").glob("*.parquet")):
        tag = pl.lit("ur-Latn") if path.stem == "ur_roman" else pl.col("language")
        sets[path.stem] = tagged(f"languages/{path.stem}", tag)
    for name in "posts/goemotions", "posts/sentiment140", "tasks/hate_davidson", "tasks/emotion_semeval2018":
        sets[name.partition("/")[2]] = tagged(name, pl.lit("en"))
    return sets


def training_posts(data: Data) -> pl.DataFrame:
    """`text` and `tag`, without near copies of test posts."""
    sets = [
        posts.filter(split="train").drop("split")
        for name, posts in tagged_sets(data).items()
        if name not in MEASURING_LANGUAGE_SETS
    ]
    sets += [
        data.read("posts/unlabelled").select("text", tag="lang"),
        data.read("recent/unlabelled").select("text", tag=pl.lit("en")),
        written_posts(0).select("text", tag=pl.lit("en")),
    ]
    some = pl.int_range(pl.len()).shuffle(0).over("tag") < _MOST_POSTS
    posts = pl.concat([posts.filter(some, pl.col("tag").is_in(LEARNED)) for posts in sets])
    posts = posts.unique(maintain_order=True)
    return posts.filter(~near_copies(posts["text"], held_out_texts(data)))


def _counted(tag: str, texts: pl.Series, weights: np.ndarray | None = None) -> pl.DataFrame:
    """The `count` of each `word` in the language's script."""
    tokens = split(texts)
    words = Words(tokens.words)
    spellings = pl.Series(text_of(words.letters.codes).split("\n")[:-1])
    uses = pl.DataFrame({"word": spellings.gather(tokens.ids), "post": tokens.posts()})
    uses = uses.filter(words.scripts[tokens.ids] == SCRIPT_NAMES.index(SCRIPTS[tag][0]))
    uses = uses.with_columns(count=1.0 if weights is None else weights[uses["post"]])
    return uses.group_by("word").agg(pl.col("count").sum()).sort("word")


def _unaccented(word: str) -> str:
    plain = unicodedata.normalize("NFD", word.translate(str.maketrans("łđı", "ldi")))
    return "".join(letter for letter in plain if not unicodedata.combining(letter))


def _cyrillic(word: str) -> str:
    for latin, letter in _SERBIAN.items():
        word = word.replace(latin, letter)
    return word


def _listed(tag: str) -> pl.DataFrame | None:
    """Word counts from wordfreq or common_words.toml, as if from a text of the size that they are worth."""
    common = tomllib.loads(Path(__file__).with_name("common_words.toml").read_text("utf-8"))
    if tag in common:
        words = common[tag].split()
        return _counted(tag, pl.Series(words), 300 / (np.arange(len(words)) + 5) + 2)
    if (code := _WORDFREQ_CODES.get(tag, tag)) not in wordfreq.available_languages("small"):
        return None
    listed = wordfreq.get_frequency_dict(code, "small")
    words, counts = list(listed), 1e6 * np.array(list(listed.values()))
    if tag == "sr":
        words = list(map(_cyrillic, words))
    elif SCRIPTS[tag] == ["LATIN"]:
        words += map(_unaccented, listed)
        counts = np.concatenate([counts * (1 - _UNACCENTED), counts * _UNACCENTED])
    return _counted(tag, pl.Series(words), counts)


def word_counts(posts: pl.DataFrame) -> pl.DataFrame:
    """`tag`, `word` and `count`, and whether that is `from_posts`."""
    parts = []
    for tag in LEARNED:
        if len(texts := posts.filter(tag=tag)["text"]):
            parts.append(_counted(tag, texts).with_columns(tag=pl.lit(tag), from_posts=True))
        if (listed := _listed(tag)) is not None:
            parts.append(listed.with_columns(tag=pl.lit(tag), from_posts=False))
    return pl.concat(parts)

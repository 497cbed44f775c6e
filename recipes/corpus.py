"""The public posts that bundled models learn from, as one table, with every test post taken out."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import polars as pl

from recipes.leaks import near_copies

SENTIMENTS = ("negative", "neutral", "positive")
TASKS = {
    "sentiment": SENTIMENTS,
    "toward": SENTIMENTS,
    "emotion": ("anger", "disgust", "fear", "joy", "sadness", "surprise"),
    "toxicity": ("offensive", "hate"),
    "irony": ("literal", "ironic"),
}
ANY_OF = ("emotion", "toxicity")
# A probability for each label. Null says that the labellers were not asked.
COLUMNS = {task: [f"{task}_{label}" for label in labels] for task, labels in TASKS.items()}
ANSWERS = [column for columns in COLUMNS.values() for column in columns]

TARGET_SETS = [
    f"target_{name}" for name in ("semeval", "dong", "newsmtsc", "twitter1517", "semeval2014", "mams")
]
# These restrict commercial use, so they only measure.
MEASURING_LANGUAGE_SETS = (
    "bn_blp23 cs_facebook ja_jrte mr_mahasent ms_malaya pl_polemo sv_emoji vi_vsmec".split()  # noqa: SIM905
)
# These measure how models do on posts from elsewhere, so all their rows count as test posts.
_NEVER_SEEN = ["airline", "sanders", "financial_news", "reddit_brokers", "reddit_cars"]
_OLDER_POSTS = 400_000  # of Sentiment140

# GoEmotions' labels that mean one of ours, and those that leave it open.
_GO_EMOTIONS = {
    "anger": ("anger annoyance", "disapproval disgust"),
    "disgust": ("disgust", "anger annoyance disapproval"),
    "fear": ("fear nervousness", ""),
    "joy": (
        "joy amusement excitement love gratitude pride relief admiration",
        "approval optimism caring desire",
    ),
    "sadness": ("sadness grief disappointment", "remorse embarrassment annoyance"),
    "surprise": ("surprise", "realization confusion excitement"),
}
_LABEL = pl.col("label")


@dataclass(frozen=True)
class Data:
    """The data folder. Its `repr` is its files' hashes, so that a changed file makes every stage again."""

    folder: Path

    def files(self) -> list[Path]:
        parts = ("posts", "tasks", "recent", "languages")
        return sorted(path for part in parts for path in (self.folder / part).rglob("*.parquet"))

    @cached_property
    def hashes(self) -> dict[str, str]:
        return {
            path.relative_to(self.folder).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
            for path in self.files()
        }

    def __repr__(self) -> str:
        return repr(self.hashes)

    def read(self, name: str) -> pl.DataFrame:
        path = self.folder / name
        return pl.read_parquet(path if path.is_dir() else path.with_suffix(".parquet"))


def held_out_texts(data: Data) -> pl.Series:
    """Every post that a bundled model must never see, even without its label."""
    texts = [data.read("posts/semeval").filter(part="2017-test")["text"]]
    for path in data.files():
        posts = pl.read_parquet(path)
        if path.stem in _NEVER_SEEN:
            texts.append(posts["text"])
        elif "split" in posts.columns:
            texts.append(posts.filter(pl.col("split").str.starts_with("test"))["text"])
    return pl.concat(texts)


def one_hot(task: str, label: pl.Expr = _LABEL) -> dict[str, pl.Expr]:
    return {f"{task}_{name}": label == name for name in TASKS[task]}


def _toxicity(offensive: pl.Expr, hate: pl.Expr) -> dict[str, pl.Expr]:
    return {"toxicity_offensive": offensive, "toxicity_hate": hate}


def _go_emotion(sure: str, open_: str) -> pl.Expr:
    def has(names: str) -> pl.Expr:
        return pl.col("labels").list.eval(pl.element().is_in(names.split())).list.any()

    return pl.when(has(sure)).then(True).when(~has(open_)).then(False)


def _english_sets(data: Data) -> dict[str, pl.DataFrame]:
    def labelled(name: str, **answers: pl.Expr) -> pl.DataFrame:
        return data.read(name).with_columns(**answers)

    polar = one_hot("sentiment", pl.when(_LABEL.is_in(SENTIMENTS)).then(_LABEL))
    semeval_split = pl.when(pl.col("part").is_in(["2013-dev", "2016-devtest"])).then(pl.lit("dev"))
    hateful, offensive = _LABEL == "hate", _LABEL == "offensive"
    # Hate is offensive, and a post that is not offensive is not hate. The other two cases stay open.
    hate_only = _toxicity(pl.when(hateful).then(True), hateful)
    emotions = {f"emotion_{name}": pl.col("labels").list.contains(name) for name in TASKS["emotion"]}
    go_emotions = {f"emotion_{name}": _go_emotion(*labels) for name, labels in _GO_EMOTIONS.items()}
    sets = {
        "semeval": labelled("posts/semeval", **polar, split=semeval_split.otherwise(pl.lit("train"))),
        "tweet_sentiment_extraction": labelled("posts/tweet_sentiment_extraction", **polar),
        "semeval2018_valence": labelled("posts/semeval2018_valence", **polar),
        # It has no training split, so its development split serves as one.
        "dynasent": labelled("posts/dynasent", **polar, split=pl.col("split").replace("dev", "train")),
        "pyfin": labelled("recent/pyfin", **polar),
        "goemotions": labelled("tasks/emotion_goemotions", **go_emotions)
        .with_columns(data.read("posts/goemotions")["label"])
        .with_columns(**polar),
        "emotion_semeval2018": labelled("tasks/emotion_semeval2018", **emotions),
        "tweeteval_irony": labelled(
            "tasks/tweeteval_irony",
            text=without_irony_tags(pl.col("text")),
            **one_hot("irony", _LABEL.replace({"irony": "ironic", "non_irony": "literal"})),
        ),
        "tweeteval_offensive": labelled(
            "tasks/tweeteval_offensive", **_toxicity(offensive, pl.when(~offensive).then(False))
        ),
        "hate_dynabench": labelled("tasks/hate_dynabench", **hate_only),
        "hate_measuring": labelled("tasks/hate_measuring", **hate_only),
        # Its "offensive" is known to follow African-American English, so only "not hate" is taken from it.
        "hate_davidson": labelled(
            "tasks/hate_davidson", **_toxicity(pl.when(~offensive).then(hateful), hateful)
        ),
    }
    sets["semeval"] = sets["semeval"].filter(pl.col("part") != "2017-test")
    return sets | {name: labelled(f"tasks/{name}", **one_hot("toward")) for name in TARGET_SETS}


def without_irony_tags(text: pl.Expr) -> pl.Expr:
    return text.str.replace_all(r"(?i)#(?:irony|ironic|not|sarcasm|sarcastic)\b", "")


def _language_sets(data: Data) -> dict[str, pl.DataFrame]:
    sets = {name: data.read(f"posts/{name}") for name in ("umsab", "sentimix_hinglish", "sentimix_spanglish")}
    sets = {name: posts.rename({"lang": "language"}) for name, posts in sets.items()}
    sets["umsab"] = sets["umsab"].with_columns(pl.col("language").replace("hi", "hi-en"))
    for path in sorted((data.folder / "languages").glob("??_*.parquet")):
        if path.stem not in MEASURING_LANGUAGE_SETS:
            sets[path.stem] = pl.read_parquet(path)
    # A set of two classes says nothing about neutral.
    neutral = pl.when((_LABEL == "neutral").any()).then(_LABEL == "neutral")
    return {
        name: posts.with_columns(**one_hot("sentiment") | {"sentiment_neutral": neutral})
        for name, posts in sets.items()
    }


def _joined(sets: dict[str, pl.DataFrame], data: Data, *kept: str) -> pl.DataFrame:
    parts = [
        posts.select(pl.selectors.by_name(kept, require_all=False), source=pl.lit(name))
        for name, posts in sets.items()
    ]
    posts = pl.concat(parts, how="diagonal").with_columns(pl.col("language").fill_null("en"))
    posts = posts.filter(pl.col("text").str.contains(r"[\p{L}\p{So}]"))
    return posts.filter(~near_copies(posts["text"], held_out_texts(data))).sample(
        fraction=1, shuffle=True, seed=0
    )


def labelled_posts(data: Data) -> pl.DataFrame:
    """`text`, `target`, `source`, `language`, `development` and the `ANSWERS`, in a random order."""
    sets = _english_sets(data) | _language_sets(data)
    sets = {name: posts.filter(~pl.col("split").str.starts_with("test")) for name, posts in sets.items()}
    posts = _joined(sets, data, "text", "target", "language", "split", *ANSWERS)
    posts = posts.with_columns(
        pl.col(ANSWERS).cast(pl.Float32), development=pl.col("split").str.starts_with("dev")
    )
    # SemEval's 2016 "dev" part is training data for sentiment, so it is for targets too.
    semeval = posts.filter(source="semeval", development=False)["text"].implode()
    posts = posts.with_columns(
        pl.col("development") & ~((pl.col("source") == "target_semeval") & pl.col("text").is_in(semeval))
    )
    copies = near_copies(posts["text"], posts.filter("development")["text"])
    return (
        posts.filter(pl.col("development") | ~copies)
        .unique(["source", "text", "target"], maintain_order=True)
        .drop("split")
    )


def unlabelled_posts(data: Data, labelled: pl.DataFrame) -> pl.DataFrame:
    """`text`, `source` and `language` of posts in no other set. Parallel sentences have their `english`."""
    mixed = data.read("posts/unlabelled").rename({"lang": "language"})
    sets = {
        str(name): posts.drop("source") for (name,), posts in mixed.group_by("source", maintain_order=True)
    }
    parallel = data.read("languages/parallel_tatoeba").filter(split="train")
    sets |= {
        "recent": data.read("recent/unlabelled"),
        "sentiment140": data.read("posts/sentiment140").filter(split="train")[:_OLDER_POSTS],
        "tatoeba": parallel,
    }
    posts = _joined(sets, data, "text", "language", "english").unique("text", maintain_order=True)
    copies = near_copies(posts["text"], labelled.filter("development")["text"])
    return posts.filter(~copies, ~pl.col("text").is_in(labelled["text"].implode()))

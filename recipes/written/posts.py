"""Draw the posts from the glossary and the frames."""

import random
import re
from collections.abc import Iterator

import polars as pl

from recipes.corpus import ANSWERS, COLUMNS
from recipes.written.frames import choices, fill, read
from recipes.written.glossary import entries

# Posts for each expression in frames, for each of its own sentences, and for each literal sentence.
_FRAMED, _OWN, _LITERAL = 7, 2, 4


def _only(task: str, label: str = "") -> dict[str, float]:
    return {column: float(column == f"{task}_{label}") for column in COLUMNS[task]}


# What each word of a block's `answers` says.
_MEANINGS = {
    **{feeling: _only("sentiment", feeling) for feeling in ("negative", "neutral", "positive")},
    **{label: _only("irony", label) for label in ("literal", "ironic")},
    "calm": _only("emotion"),
    "joy": _only("emotion", "joy") | {"emotion_surprise": None},
    "sadness": {"emotion_sadness": 1.0, "emotion_joy": 0.0},
    "anger": {"emotion_anger": 1.0, "emotion_joy": 0.0},
    "harmless": _only("toxicity"),
    "not_hate": {"toxicity_hate": 0.0},
    "offensive": _only("toxicity", "offensive"),
    "hate": {"toxicity_offensive": 1.0, "toxicity_hate": 1.0},
}
_SWEARING = re.compile(r"fuck|shit|ass\b|cunt|tits|damn|\bhell\b", re.IGNORECASE)


def _slang(chance: random.Random) -> Iterator[tuple[str, str]]:
    for entry in entries():
        clauses = entry.sentences * _OWN
        if entry.feeling:
            clauses += [fill(f"{{{entry.role}}}", chance, entry.expression) for _ in range(_FRAMED)]
        for clause in clauses:
            harmless = entry.feeling == "positive" and not _SWEARING.search(clause)
            yield clause, f"{entry.feeling} {'harmless' if harmless else 'not_hate'}"
        for sentence, feeling in entry.literal * _LITERAL:
            yield sentence, f"{feeling} harmless"


def _framed(chance: random.Random) -> Iterator[tuple[str, str]]:
    for block in read("feelings")["posts"] + read("groups")["posts"]:
        for frame in chance.choices(choices(block["frames"]), k=block["count"]):
            yield fill(frame, chance, block.get("about", "")), block["answers"]


def _typed(clause: str, markers: list[str], chance: random.Random) -> str:
    """The clause in some setting and register, drawn alike for every label."""
    register = chance.random()
    if chance.random() < 0.06 and clause[-1].isalpha():
        clause += "!"
    if register < 0.2:
        marker = chance.choice(markers)
        clause = chance.choice([f"{marker} {clause}", f"{clause} {marker}"])
    post = re.sub(r"([?!.])\.(?= )", r"\1", fill("{setting}", chance, clause))
    post = re.sub(r"\b([Aa]) (?=[aeioAEIO])", r"\1n ", post)
    if register < 0.35:
        return post.lower().replace("'", chance.choice(["", "'"]))
    if register < 0.37:
        return post.upper().replace("@USER", "@user").replace("HTTP", "http")
    if register < 0.6:
        return post
    post = re.sub(r"(?:^|(?<=[.?!] ))[a-z]", lambda letter: letter[0].upper(), post)
    return f"{post}." if post[-1].isalnum() and not post.endswith("http") else post


def written_posts(seed: int) -> pl.DataFrame:
    """`text` and the `ANSWERS`, in a random order. An answer that is not plain is null."""
    chance = random.Random(seed)
    markers = [entry.expression for entry in entries() if entry.role == "marker"]
    rows = [
        {"text": _typed(clause, markers, chance)}
        | {column: value for word in answers.split() for column, value in _MEANINGS[word].items()}
        for clause, answers in [*_slang(chance), *_framed(chance)]
    ]
    chance.shuffle(rows)
    schema = {"text": pl.String} | dict.fromkeys(ANSWERS, pl.Float32)
    return pl.DataFrame(rows, schema).unique("text", keep="first", maintain_order=True)

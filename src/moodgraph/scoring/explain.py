"""Each token's effect on a prediction, found by leaving the token out. Works for any model."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np

from moodgraph.arrays import Floats
from moodgraph.errors import InputError
from moodgraph.inputs import as_strings
from moodgraph.labels import label_key
from moodgraph.scoring.explanation import Explanation, direction
from moodgraph.scoring.manifest import LANGUAGE, Task
from moodgraph.scoring.model import Model
from moodgraph.scoring.post_graph import post_graph
from moodgraph.scoring.results import NOTE
from moodgraph.scoring.targets import TargetOption
from moodgraph.text.characters import UNSPACED
from moodgraph.text.tokens import locate

Span = tuple[int, int]

_MOST_CHARACTERS = 250_000  # to score for one post: its tokens times its length
_SHORTEST_PASSAGE = 12  # tokens
_UNSPACED = re.compile(f"[{UNSPACED}]")


def _passages(spans: list[Span]) -> list[list[Span]]:
    """The whole post, or for a long one runs of its tokens, so that time grows only with the length."""
    wanted = -(-len(spans) * spans[-1][1] // _MOST_CHARACTERS)
    count = max(min(wanted, len(spans) // _SHORTEST_PASSAGE), 1)
    return [spans[start:end] for start, end in pairwise(n * len(spans) // count for n in range(count + 1))]


def _without(text: str, spans: list[Span], place: int) -> str:
    """A passage without one token. A space keeps its neighbours apart, except in a script that has none."""
    if place == 0 or place == len(spans) - 1:
        rest = spans[1:] if place == 0 else spans[:-1]
        return text[rest[0][0] : rest[-1][1]] if rest else ""
    (previous, end), (start, _) = spans[place - 1], spans[place + 1]
    touching = (end, start) == spans[place] and text[previous] not in "#@"
    gap = "" if touching and _UNSPACED.search(text[previous] + text[start]) else " "
    return text[spans[0][0] : end] + gap + text[start : spans[-1][1]]


def _effects(
    model: Model, task: Task, label: str, target: str | None, text: str, passages: list[list[Span]]
) -> Floats:
    wholes = [text[spans[0][0] : spans[-1][1]] for spans in passages for _ in spans]
    variants = [_without(text, spans, place) for spans in passages for place in range(len(spans))]
    distinct = {variant: row for row, variant in enumerate(dict.fromkeys(wholes + variants))}
    # The post as a whole has passed the language check, and names the target. A fragment of it might not.
    targets = None if target is None else [target] * len(distinct)
    found = model.in_any_language().probabilities(list(distinct), task=task.name, target=targets)
    # With nothing left to read, no label holds, or every class is as likely as any other.
    empty = 0 if task.any_of else 1 / len(task.labels)
    chances = np.nan_to_num(found[:, task.labels.index(label)], nan=empty)
    effects: Floats = chances[[distinct[text] for text in wholes]] - chances[[distinct[v] for v in variants]]
    return effects


def _named_label(task: Task, label: str) -> str:
    alike = [own for own in task.labels if label_key(own) == label_key(str(label))]
    if not alike:
        remedy = f"Give `label` as one of {', '.join(task.labels)}."
        raise InputError(f"The task {task.name} has no label {str(label)[:40]!r}. {remedy}")
    return label if label in alike else alike[0]


def explain(
    model: Model,
    text: str,
    *,
    task: str | None = None,
    label: str | None = None,
    target: TargetOption | None = None,
) -> Explanation:
    """A task's prediction, each token's effect on one of its labels, and the post's graph, as JSON.

    The task is by default the model's first, and the label the likeliest. An effect is how far that label's
    probability falls without the token. With a `target`, the feeling toward it is explained. `text` in the
    result is the post as the model reads it, and each token's `start` and `end` point into that.
    """
    query = model.query(task, target)
    if query.rows_per_post > 1 or len(query.tasks) + query.language > 1:
        raise InputError("An explanation is of one answer. Give one `task`, and at most one `target`.")
    asked = query.tasks[0] if query.tasks else model.task(LANGUAGE)
    texts, columns = as_strings([text]), query.columns.tasks[0]
    result = model.results(texts, None, query).row(0, named=True)
    if result[columns.probabilities[0]] is None:
        remedy = "Give a post that can be scored, or another `model`."
        raise InputError(f"Cannot explain a post that is not scored ({result[NOTE]}). {remedy}")
    chances = [result[name] for name in columns.probabilities]
    prediction, confidence, *_ = replace(columns, default=True).values(asked, np.array([chances]))
    label = asked.labels[np.argmax(chances)] if label is None else _named_label(asked, label)

    toward = query.targets[0] if query.targets else None
    read, spans = locate((toward.named_in(texts) if toward else texts)[0])
    passages = _passages(spans) if spans else []
    effects = _effects(model, asked, label, toward.spellings[0] if toward else None, read, passages)
    tokens = [
        {"token": read[start:end], "effect": effect, "start": start, "end": end}
        for (start, end), effect in zip(spans, (effects.round(6) + 0.0).tolist(), strict=True)
    ]
    return Explanation(
        text=read,
        prediction=prediction[0],
        confidence=confidence[0],
        probabilities=dict(zip(asked.labels, chances, strict=True)),
        tokens=tokens,
        passages=len(passages),
        graph=post_graph(model, tokens),
        task=asked.name,
        label=label,
        target=toward.name if toward else None,
        direction=direction(read),
    )

"""Every stage from the data to the networks, and what it is made from."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from recipes import corpus, encoders, mixes, vectors
from recipes.encoders import Tuning
from recipes.stages import Stage


def plan(data: corpus.Data, work: Path) -> dict[str, Stage]:
    stages: dict[str, Stage] = {}

    def stage(name: str, make: Callable[..., Any], *inputs: Any) -> Stage:
        return stages.setdefault(name, Stage(work, name, make, inputs))

    tuned = partial(encoders.tuned, work=work)
    labelled = stage("labelled", corpus.labelled_posts, data)
    unlabelled = stage("unlabelled", corpus.unlabelled_posts, data, labelled)

    roberta = stage("roberta", encoders.pretrained, "FacebookAI/roberta-base")
    teacher_posts = stage("teacher-posts", mixes.english_mix, labelled, mixes.TEACHER)
    stage("teacher", tuned, roberta, teacher_posts, Tuning(4e-5, frozen_layers=4))

    minilm = stage("minilm", encoders.pretrained, "sentence-transformers/all-MiniLM-L6-v2")
    sentence_encoder = stage("sentence-encoder", vectors.narrowed, minilm, unlabelled)
    e5 = stage("e5", encoders.pretrained, "intfloat/e5-small-v2")
    first_posts = stage("first-posts", mixes.english_mix, labelled, mixes.STUDENT)
    first_posts = stage("first-vectors", vectors.with_vectors, first_posts, sentence_encoder, 2)
    stage("english-first", tuned, e5, first_posts, Tuning(1.2e-4, frozen_layers=2))
    return stages

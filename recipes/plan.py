"""Every stage from the data to the networks, and what it is made from."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from recipes import (
    bundle,
    corpus,
    encoders,
    english,
    fast,
    fast_posts,
    mixes,
    multilingual,
    teaching,
    vectors,
)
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
    teacher = stage("teacher", tuned, roberta, teacher_posts, Tuning(4e-5, frozen_layers=4))

    minilm = stage("minilm", encoders.pretrained, "sentence-transformers/all-MiniLM-L6-v2")
    sentence_encoder = stage("sentence-encoder", vectors.narrowed, minilm, unlabelled)
    e5 = stage("e5", encoders.pretrained, "intfloat/e5-small-v2")
    first_posts = stage("first-posts", mixes.english_mix, labelled, mixes.STUDENT)
    first_posts = stage("first-vectors", vectors.with_vectors, first_posts, sentence_encoder, 2)
    first = stage("english-first", tuned, e5, first_posts, Tuning(1.2e-4, frozen_layers=2))

    written = stage("written", english.written, data, 0)
    counts = english.TAUGHT_UNLABELLED, english.TAUGHT_LABELLED
    questions = stage("questions", english.teacher_questions, labelled, unlabelled, teacher_posts, *counts)
    answers = stage("answers", teaching.answers, teacher, questions)
    posts = stage(
        "second-posts", english.second_mix, questions, answers, labelled, written, english.REPLAYED, 0
    )
    posts = stage("second-vectors", vectors.with_vectors, posts, sentence_encoder, 3)
    english_encoder = stage("english", tuned, first, posts, Tuning(8e-5, frozen_layers=2))

    base = stage(
        "multilingual-base",
        encoders.pretrained,
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    )
    base = stage("multilingual-pruned", multilingual.pruned, base, labelled, unlabelled, 110_000)
    base = stage("multilingual-aligned", vectors.aligned, base, sentence_encoder, unlabelled)
    parallel = stage("parallel", multilingual.parallel_sentences, unlabelled)
    carried = stage("parallel-answers", teaching.answers, first, parallel)
    posts = stage("multilingual-posts", multilingual.mix, labelled, parallel, carried, multilingual.POSTS)
    posts = stage("multilingual-vectors", vectors.with_vectors, posts, base, 8)
    other_encoder = stage("multilingual", tuned, base, posts, Tuning(1e-4, frozen_layers=2))

    asked = stage(
        "fast-english", fast_posts.english_questions, labelled, unlabelled, questions, fast_posts.ENGLISH
    )
    halves = [
        stage(f"fast-english-{half}", fast_posts.answered, english_encoder, asked, half) for half in (0, 1)
    ]
    in_english = stage(
        "fast-english-posts", fast_posts.english_mix, labelled, questions, answers, written, *halves
    )
    asked = stage("fast-others", fast_posts.other_questions, labelled, unlabelled, fast_posts.OTHERS)
    others = stage("fast-other-answers", teaching.answers, other_encoder, asked)
    in_others = stage("fast-other-posts", fast_posts.other_mix, labelled, asked, others, parallel, carried)
    words = stage(
        "words",
        fast.words,
        in_english,
        in_others,
        {"english": 85_000, "others": 115_000, "dictionary": 9_000},
    )
    read = [
        stage("english-words", fast.read_alone, words, english_encoder, True),
        stage("other-words", fast.read_alone, words, other_encoder, False),
    ]
    words = stage("word-vectors", fast.word_vectors, words, *read)
    posts = stage("fast-posts", fast_posts.mix, in_english, in_others, labelled)
    student = stage("fast", partial(fast.trained, work=work), posts, words, fast.Student())

    development = stage("development", bundle.development_posts, labelled)
    stage("english-files", bundle.exported_encoder, english_encoder, development, True)
    stage("multilingual-files", bundle.exported_encoder, other_encoder, development, False)
    stage("fast-files", bundle.exported_student, student, development)
    return stages

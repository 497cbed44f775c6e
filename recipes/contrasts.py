"""Model-written posts that differ by a negator, over many words, so that `fast` learns the rule itself.

They share no sentence frame with the behaviour suites in benchmarks/models/behaviour.py.
"""

import random

import polars as pl

_PRAISE = """
good great nice amazing awesome fun helpful tasty impressive cool pleasant friendly useful reliable
comfortable fair enjoyable perfect exciting funny beautiful delicious superb terrific fabulous cute sweet
kind gorgeous smart clever fine pretty happy satisfying outstanding charming ideal healthy honest polite
excellent wonderful lovely fantastic brilliant interesting entertaining convenient encouraging inspiring
right worthwhile
"""
_THINGS = """
film meal room driver show album patch course shop menu trip view design speech season burger update
delivery ending plan party doctor laptop festival team weather lunch answer result
""".split()  # noqa: SIM905
_OWNERS = ["the", "this", "that", "your", "our", "his", "her", "the new", "tonight's"]
_VERBS = ["was", "is", "has been", "looks", "felt", "sounds", "will be"]
_NEGATED = ["wasn't", "is not", "hasn't been", "doesn't look", "never felt", "doesn't sound", "won't be"]
_DEGREES = ["", "", "", "very ", "that ", "exactly ", "so ", "really "]
_DOUBTS = ["can't say", "not sure", "nobody thinks", "we don't feel", "didn't think", "I doubt"]
_BELIEFS = ["must say", "pretty sure", "everybody thinks", "we feel", "always knew", "I reckon"]
_ENDINGS = ["", "", "", ".", " tbh", " this time", " so far", " for me", " lately"]


def contrast_posts(pairs: int, seed: int) -> pl.DataFrame:
    pick, praise, rows = random.Random(seed).choice, _PRAISE.split(), []
    for number in range(pairs):
        subject, word, verb = (
            f"{pick(_OWNERS)} {pick(_THINGS)}",
            pick(praise) + pick(_ENDINGS),
            pick(range(7)),
        )
        plain = f"{subject} {_VERBS[verb]} {word}"
        if number % 4:
            rows += [(plain, "positive"), (f"{subject} {_NEGATED[verb]} {pick(_DEGREES)}{word}", "negative")]
        else:
            rows += [(f"{pick(_BELIEFS)} {plain}", "positive"), (f"{pick(_DOUBTS)} {plain}", "negative")]
    return pl.DataFrame(rows, ["text", "label"], orient="row")

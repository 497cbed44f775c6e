"""Macro F1 of agn-tsa with one thing changed at a time: the paper's sweeps, the departures and the controls.

python -m benchmarks.accounts.sweeps [PICTURE.svg]
"""

import sys
from functools import cache

import altair as alt

from benchmarks.accounts.data import SETS, mean_macro_f1
from benchmarks.common import print_table
from moodgraph.accounts.settings import DEPARTURES, WORD_MODELS, Settings

SWEEPS = {
    "words": [64, 256, 8192],
    "theta": [0, 1, 8],
    "embedding_length": [2, 8, 32],
    "word_model": list(WORD_MODELS),
}
FORMS = {
    "default": (Settings(), 0.8),
    **{
        f"--without {name}": (Settings(without=(name,)), 0.8)
        for name in DEPARTURES
        if name != "account-vectors"
    },
    "--paper": (Settings(paper=True), 0.8),
    **{f"--representation {name}": (Settings(representation=name), 0.8) for name in ("counts", "mean")},
    "default, 5% of the labels": (Settings(), 0.05),
    "--without account-vectors, 5% of the labels": (Settings(without=("account-vectors",)), 0.05),
}


@cache
def _score(name, settings, seed, share):
    return mean_macro_f1(name, "agn-tsa", settings, [seed], share)


def score(name, settings, share=0.8):
    """The two small sets are noisy and cheap, so they get three seeds."""
    seeds = range(1 if name.startswith("twiusd") else 3)
    return sum(_score(name, settings, seed, share) for seed in seeds) / len(seeds)


def panel(setting, rows):
    base = alt.Chart(
        alt.Data(values=[row for row in rows if row["setting"] == setting]), width=170, height=190
    )
    marks = base.mark_point(filled=True, size=60) if setting == "word_model" else base.mark_line(point=True)
    return marks.encode(
        x=alt.X("value:O", sort=None, title="--" + setting.replace("_", "-"), axis=alt.Axis(labelAngle=0)),
        y=alt.Y("score:Q", title="Macro F1", scale=alt.Scale(domain=[40, 100])),
        color=alt.Color("set:N", title=None),
    )


def main():
    rows, table = [], []
    for setting, values in SWEEPS.items():
        names = SETS if setting == "words" else SETS[1:3]
        for value in values:
            scores = {name: score(name, Settings(**{setting: value})) for name in names}
            rows += [
                {"set": name, "setting": setting, "value": value, "score": scores[name]} for name in names
            ]
            table.append(
                [setting, value, *(f"{scores[name]:.1f}" if name in scores else "" for name in SETS)]
            )
    print_table(["Setting", "Value", *SETS], table)
    forms = {form: [score(name, *run) for name in SETS[1:]] for form, run in FORMS.items()}
    print_table(
        ["Form", *SETS[1:], "Mean"],
        [[form, *(f"{one:.1f}" for one in [*row, sum(row) / len(row)])] for form, row in forms.items()],
    )
    if sys.argv[1:]:
        alt.concat(*(panel(setting, rows) for setting in SWEEPS), columns=4).save(sys.argv[1])


if __name__ == "__main__":
    main()

"""The AGN-TSA paper's sweeps, one setting at a time: 3-fold accuracy and macro F1.

python -m benchmarks.accounts.sweeps [PICTURE.svg]
"""

import sys

import altair as alt

from benchmarks.accounts.data import load
from benchmarks.common import print_table
from moodgraph.accounts.prediction import cross_validate
from moodgraph.accounts.settings import WORD_MODELS, Settings

SETS = ["twiusd_trump", "us_congress"]
SWEEPS = {
    "theta": [0, 0.5, 1.0, 2, 8],
    "words": [16, 64, 256, 1024],
    "embedding_length": [2, 8, 32, 128],
    "word_model": list(WORD_MODELS),
}


def panel(setting, rows):
    base = alt.Chart(
        alt.Data(values=[row for row in rows if row["setting"] == setting]), width=170, height=190
    )
    marks = base.mark_point(filled=True, size=60) if setting == "word_model" else base.mark_line(point=True)
    return marks.encode(
        x=alt.X("value:O", sort=None, title="--" + setting.replace("_", "-"), axis=alt.Axis(labelAngle=0)),
        y=alt.Y("score:Q", title="%", scale=alt.Scale(domain=[20, 100])),
        color=alt.Color("set:N", title=None),
        strokeDash=alt.StrokeDash("figure:N", legend=None),
        shape=alt.Shape("figure:N", title=None),
    )


def main():
    rows, table = [], {}
    for name in SETS:
        dataset, results = load(name), {}
        for setting, values in SWEEPS.items():
            for value in values:
                settings = Settings(**{setting: value})
                if settings not in results:
                    results[settings] = cross_validate(dataset, ["agn-tsa"], 3, settings)[0]
                found = {"accuracy": results[settings]["accuracy"], "macro F1": results[settings]["macro_f1"]}
                about = {"set": name, "setting": setting, "value": value}
                rows += [about | {"figure": figure, "score": 100 * score} for figure, score in found.items()]
                table.setdefault((setting, value), []).append(
                    " / ".join(f"{100 * x:.1f}" for x in found.values())
                )
    print_table(["Setting", "Value", *SETS], [[*key, *cells] for key, cells in table.items()])
    if sys.argv[1:]:
        alt.concat(*(panel(setting, rows) for setting in SWEEPS), columns=4).save(sys.argv[1])


if __name__ == "__main__":
    main()

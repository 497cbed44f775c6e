"""What the card of `fast` says beyond any model's: sources, licences, test figures and limits."""

import sys
from pathlib import Path

from corpus import SOURCES
from word_vectors import ENCODER

from moodgraph import Model

sys.path.append(str(Path(__file__).parents[1] / "benchmarks"))
from accuracy import accuracy_figures, accuracy_table
from behaviour import behaviour_table

_OTHER_SOURCES = f"""| Sentiment140 (Go, Bhayani and Huang), 500,000 posts; emoticons | not stated |
| 600,000 unlabelled posts (emoji searches, US Congress, CrisisLex, climate, Arabic) | mixed |
| `{ENCODER}`, for word vectors only | Apache-2.0 |
| Model-written, model-labelled templates in `recipes/templates.py` | MIT |"""

_LIMITS = """- It judges the feeling of a whole post: not its stance, and not the feeling towards one target.
- It misses most sarcasm, and many complaints that use no word of feeling.
- It knows Arabic, English, French, German, Italian, Portuguese, Spanish, Hindi in Latin letters, and
  Hindi or Spanish mixed with English. Most of its labelled posts are English, and from before 2019.
- It refuses other scripts and most posts in other languages. A post of a few words can slip through.
- It favours no class, so counts of its predictions are biased where one class is much the commonest.
- It is fit for describing many posts, and not for decisions about a person.
- Several sources state no licence. It holds words and weights, and no handle, link or post."""


def describe(model: Model, data: Path) -> None:
    """Measure the finished model on the test sets, and put that into its description."""
    figures = accuracy_figures(model, data)
    semeval = figures["SemEval-2017"]
    sources = "\n".join(f"| {source.credit} | {source.licence} |" for source in SOURCES)
    model.manifest["about"] = {
        "name": "fast",
        "accuracy": f"On the SemEval-2017 test set of English tweets, it is right "
        f"{semeval['accuracy']:.0%} of the time, with a macro recall of {semeval['macro_recall']:.0%}.",
        "sections": {
            "Data": f"| Source; who labelled it | Licence |\n| --- | --- |\n{sources}\n{_OTHER_SOURCES}\n\n"
            "Sentiment140 and the unlabelled posts taught the word vectors. Those with an emoticon or a "
            "clear emoji were also trained on, model-labelled: a first model's guess, weighed by that sign. "
            "No test post, and no post that repeats one, was used in any way. Names of nationalities, "
            "religions and orientations were swapped at random in the training posts.",
            "Test sets": "By `benchmarks/accuracy.py`. An unscored post counts as a neutral prediction.\n\n"
            + accuracy_table(figures),
            "Behaviour": "By `benchmarks/behaviour.py`, on model-written templates. The training templates "
            "cover the same skills in other sentences, and share many single words with them.\n\n"
            + behaviour_table(model),
            "Limits": _LIMITS,
        },
    }

"""What a bundled model's card says beyond any model's: sources, licences, test figures and limits."""

import sys
from pathlib import Path

from corpus import SOURCES
from teacher import ENCODER
from word_vectors import ENCODER as VECTOR_ENCODER

from moodgraph import Model

sys.path.append(str(Path(__file__).parents[1] / "benchmarks"))
from accuracy import accuracy_figures, accuracy_table
from behaviour import behaviour_table

_TEMPLATES = "| Model-written, model-labelled templates in `recipes/` | MIT |"
_UNSEEN = (
    "No test post, and no post that repeats one, was used in any way. Names of nationalities, religions and "
    "orientations were swapped at random in the English training posts."
)
_DATA = {
    "fast": f"""| Sentiment140 (Go, Bhayani and Huang), without its labels | not stated |
| Unlabelled posts (emoji searches, US Congress, CrisisLex, climate, photo captions, Arabic) | mixed |
| `{VECTOR_ENCODER}`, for word vectors, and tuned as a teacher of six languages | Apache-2.0 |
| The word lists of `pyspellchecker` (counted on OpenSubtitles), for common words of those languages | MIT |
| `{ENCODER}`, tuned as the English teacher | MIT |
{_TEMPLATES}

It was distilled in two rounds, and the counts above are of the second.
Most of its training posts are model-labelled: English ones by the encoder of `accurate`, and the others by
committees that learned each language's labelled posts. {_UNSEEN}""",
    "accurate": f"""| `{ENCODER}`, the encoder before tuning | MIT |
{_TEMPLATES}

The encoder learned the English sets alone. `fast`, which has [its own card](../fast/README.md), answers every
post first. Its answer stands for other languages, and where it is {{sure:.0%}} sure or more. Elsewhere the
encoder's answer has up to {{share:.0%}} of the weight. {_UNSEEN}""",
}

_LIMITS = """- It judges the feeling of a whole post: not its stance, and not the feeling towards one target.
- It misses most sarcasm, and many complaints that use no word of feeling.
- It knows Arabic, English, French, German, Italian, Portuguese, Spanish, Hindi in Latin letters, and
  Hindi or Spanish mixed with English. Most of its labelled posts are English, and from before 2019.
- It refuses other scripts and most posts in other languages. A post of a few words can slip through.
- It favours no class, so counts of its predictions are biased where one class is much the commonest.
- It is fit for describing many posts, and not for decisions about a person.
- Several sources state no licence. It holds words and weights, and no handle, link or post."""


def describe(model: Model, name: str, data: Path) -> None:
    """Measure the finished model on the test sets, and put that into its description."""
    figures, handover = accuracy_figures(model, data), model.manifest.get("handover")
    semeval = figures["SemEval-2017"]
    sources = "\n".join(f"| {source.credit} | {source.licence} |" for source in SOURCES)
    rest = (
        _DATA[name].format(sure=handover["fading"][1], share=handover["share"]) if handover else _DATA[name]
    )
    model.manifest["about"] = {
        "name": name,
        "accuracy": f"On the SemEval-2017 test set of English tweets, it is right "
        f"{semeval['accuracy']:.0%} of the time, with a macro recall of {semeval['macro_recall']:.0%}.",
        "sections": {
            "Data": f"| Source; who labelled it | Licence |\n| --- | --- |\n{sources}\n{rest}",
            "Test sets": "By `benchmarks/models/accuracy.py`. An unscored post counts as neutral.\n\n"
            + accuracy_table(figures),
            "Behaviour": "By `benchmarks/models/behaviour.py`, on templates. The training templates "
            "cover the same skills in other sentences, and share many single words with them.\n\n"
            + behaviour_table(model),
            "Limits": _LIMITS,
        },
    }

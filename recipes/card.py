"""What a bundled model's card says beyond any model's: sources, licences, test figures and limits."""

from pathlib import Path

import polars as pl

from benchmarks.common import markdown_table
from benchmarks.models import accuracy, behaviour, tasks
from moodgraph import Model
from moodgraph.scoring.manifest import About

DATA_FILES = Path(__file__).with_name("data_files.csv")

_ORIGINS = {
    "fast": """It learned mostly from model-labelled posts: the answers of the encoders of `accurate` and of
their teacher, blended with people's labels where a post has them. Its word vectors started from those
encoders too, and common words of nine languages came from `pyspellchecker` (MIT).""",
    "accurate": """Its English encoder is `intfloat/e5-small-v2` (MIT), tuned on people's labels and then
on posts that a tuned `FacebookAI/roberta-base` (MIT) had labelled. Other languages go to
`sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2` (Apache-2.0), tuned on their labelled posts and
on translated sentences. Both learned their post vectors from `sentence-transformers/all-MiniLM-L6-v2`
(Apache-2.0). The answers of [`fast`](../fast/README.md) are blended in.""",
}
_DATA = """It also learned model-written, model-labelled posts for slang, plain facts and named groups, and
names of groups were swapped at random in model-labelled English posts. A post that has the letters of a test
post, or shares half its runs of three words with one, was left out. Each public set below keeps its credit to
the people who labelled it, and `recipes/data_files.csv` lists the files."""
_LIMITS = """- Sentiment is not stance: a post can be angry in favour of something.
- Sentiment misses most sarcasm, and many complaints that use no word of feeling.
- Emotion, toxicity and irony are answered for English posts only.
- Irony and hate were calibrated on sets in which they are common, so among everyday posts many that are
  flagged will be false alarms. `offensive` follows its source, which counts most swearing.
- `toxicity` flags some harmless posts that name a group; the tables above say how many. Do not use it to
  compare how groups are spoken of without a labelled sample.
- Its sentiment favours no class, so counts of its predictions are biased where one class is much the
  commonest.
- In a language whose set has no neutral posts, nothing shows how well it tells neutral from the rest.
- It is fit for describing many posts, and not for decisions about a person or for moderation.
- Several sources state no licence, and some may be for research only. The model holds words and weights,
  and no post."""


def _sources() -> str:
    files = pl.read_csv(DATA_FILES).filter(use="learn")
    grouped = files.unique("source", keep="first", maintain_order=True).group_by(
        "licence", maintain_order=True
    )
    return markdown_table(["Licence", "Sources"], grouped.agg(pl.col("source").str.join("; ")).rows())


def about(model: Model, name: str, data: Path) -> About:
    """Measure the finished model on the test sets."""
    english = {title: accuracy.figures(model, posts) for title, posts in accuracy.english_sets(data).items()}
    semeval = english["SemEval-2017"]
    sections = {
        "Data": f"{_ORIGINS[name]}\n\n{_DATA}\n\n{_sources()}",
        "Sentiment in English": "By `benchmarks/models/accuracy.py`. An unscored post counts as neutral.\n\n"
        + accuracy.english_table(english),
        "Sentiment by language": accuracy.language_table(model, data),
        "Emotion, toxicity and irony": "By `benchmarks/models/tasks.py`.\n\n"
        + f"{tasks.task_table(model, data)}\n\n{tasks.hatecheck_table(model, data)}",
        "Feeling toward a target": tasks.target_table(model, data) if tasks.takes_target(model) else "",
        "Behaviour": "By `benchmarks/models/behaviour.py`, on model-written suites that share no key word or "
        "frame with the training templates. Toxicity was adjusted, on development posts, after its rates "
        "here and on its test sets had been seen. They guided nothing else.\n\n"
        + behaviour.behaviour_table(model),
        "Limits": _LIMITS,
    }
    sentence = (
        f"On the SemEval-2017 test set of English tweets, it is right {semeval['accuracy']:.0%} of the time, "
        f"with a macro recall of {semeval['macro_recall']:.0%}."
    )
    return About(
        name=name, accuracy=sentence, sections={title: text for title, text in sections.items() if text}
    )

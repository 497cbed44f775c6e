"""Write api.md from the package's signatures and docstrings: `python docs/write_api.py`."""

import inspect
from pathlib import Path

import moodgraph
import moodgraph.sklearn
import moodgraph.spark

PAGE = Path(__file__).with_name("api.md")
_HEAD = """# Python reference

Every name here is reached from `import moodgraph`. [Getting started](start.md#in-python) says which page of
the manual explains each, and [Files](files.md) lists the reading options that go with a path.
`docs/write_api.py` writes this page from the docstrings.
"""


def _entry(name, thing, level):
    if isinstance(thing, property) or thing is moodgraph.InputError:
        call = name
    else:
        given = [each for each in inspect.signature(thing).parameters.values() if each.name != "self"]
        plain = inspect.Signature([each.replace(annotation=each.empty) for each in given])
        call = f"{name}{plain}"
    return f"{'#' * level} {name}\n\n`{call}`\n\n{inspect.getdoc(thing)}\n"


def page():
    things = {name: getattr(moodgraph, name) for name in sorted(dir(moodgraph), key=str.lower)}
    things |= {
        "sklearn.PostClassifier": moodgraph.sklearn.PostClassifier,
        "spark.score": moodgraph.spark.score,
    }
    entries = []
    for name, thing in things.items():
        entries.append(_entry(name, thing, 2))
        if thing is moodgraph.Model:
            members = {key: member for key, member in vars(thing).items() if key[0] != "_" and member.__doc__}
            entries += [_entry(f"Model.{key}", member, 3) for key, member in members.items()]
    return "\n".join([_HEAD, *entries])


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")

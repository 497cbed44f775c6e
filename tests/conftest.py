import os
import random
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from moodgraph.cli.main import main
from moodgraph.training.methods import auto

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


class Run(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(scope="session", autouse=True)
def quick_auto():
    """`auto` leaves out its slow candidate. Gives the limit that it would have."""
    with pytest.MonkeyPatch.context() as patch:
        limit = auto._MOST_FOR_ENCODER
        patch.setattr(auto, "_MOST_FOR_ENCODER", 0)
        yield limit


@pytest.fixture
def every_candidate(quick_auto, monkeypatch):
    monkeypatch.setattr(auto, "_MOST_FOR_ENCODER", quick_auto)


@pytest.fixture
def cli(capfd):
    """Run the command line in this process: `cli("score", path)`."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Run(stop.value.code or 0, *capfd.readouterr())

    return run


@pytest.fixture(scope="session")
def toy():
    """`toy(count, seed)` gives posts, and labels that two words of each post give away."""
    telling = {
        "pro": ["support", "welcome", "cheer"],
        "anti": ["oppose", "reject", "resist"],
        "none": ["lunch", "weather", "tennis"],
    }
    filler = ["plan", "town", "today", "new", "road", "people", "week", "the", "#bridge", "#vote", "@someone"]

    def make(count, seed=0):
        chance = random.Random(seed)
        labels = [list(telling)[number % 3] for number in range(count)]
        posts = [
            chance.choices(telling[label], k=2) + chance.sample(filler, chance.randint(2, 6))
            for label in labels
        ]
        return [" ".join(chance.sample(words, len(words))) for words in posts], labels

    return make


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory, toy):
    """The folder of a small Hugging Face classifier with random weights. It also serves as an encoder."""
    import torch
    import transformers

    folder = tmp_path_factory.mktemp("encoder")
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "#", "@", "user"]
    pieces += sorted({word.lstrip("#@") for text in toy(100)[0] for word in text.split()})
    transformers.BertTokenizer(vocab={piece: row for row, piece in enumerate(pieces)}).save_pretrained(folder)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    torch.manual_seed(0)
    config = transformers.BertConfig(vocab_size=len(pieces), initializer_range=0.1, **sizes)
    transformers.BertForSequenceClassification(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def tasks_folder():
    """A tiny model with the tasks, target and members of `accurate`. It claims English and Spanish.

    It knows "i love/saw/hate X" and "X is great/here/awful", also two to a post, for the targets acme, bolt,
    cora, dune, the bus and the app; furious, disgusted, scared, happy, sad and amazed; idiot (offensive),
    vermin (hate) and "yeah right" (ironic); and "el servicio de hoy es muy bueno/malo".
    """
    return Path(__file__).parent / "scoring/formats/2/tasks-and-target"


@pytest.fixture(scope="session")
def tasks_model(tasks_folder):
    from moodgraph import load

    return load(tasks_folder)


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium")):
        pytest.skip("needs a browser: install chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="session")
def data():
    """The folder of real data."""
    folder = Path(os.environ.get("MOODGRAPH_DATA", ""))
    if not (folder / "posts").is_dir():
        pytest.skip("needs real data: set MOODGRAPH_DATA to its folder")
    return folder.resolve()

import os
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from moodgraph.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


class Run(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capfd):
    """Run the command line in this process: `cli("score", path)`."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Run(stop.value.code or 0, *capfd.readouterr())

    return run


@pytest.fixture(scope="session")
def data():
    """The folder of real data."""
    folder = Path(os.environ.get("MOODGRAPH_DATA", ""))
    if not (folder / "posts").is_dir():
        pytest.skip("needs real data: set MOODGRAPH_DATA to its folder")
    return folder.resolve()

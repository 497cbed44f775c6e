"""The package as users get it. This downloads the dependencies, so it runs apart: `make package`."""

import csv
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
NO_NETWORK = """
import sys
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise SystemExit("tried the network")
sys.addaudithook(refuse)
"""


def run(*command, **options):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)


def succeed(*command, **options):
    done = run(*command, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("user")
    succeed(sys.executable, "-m", "venv", folder / "venv")
    (folder / "offline").mkdir()
    (folder / "offline" / "sitecustomize.py").write_text(NO_NETWORK)
    shutil.copy(ROOT / "examples" / "posts.csv", folder)
    return folder


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    succeed(sys.executable, "-m", "build", "--wheel", "--outdir", folder, ROOT)
    return next(folder.glob("*.whl"))


def test_the_wheel_is_small_and_typed(wheel):
    assert wheel.stat().st_size < 95e6
    with zipfile.ZipFile(wheel) as archive:
        assert {"moodgraph/py.typed", "moodgraph/server/page.html"} <= set(archive.namelist())


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_works_offline_without_pytorch(home, wheel, source):
    if source == "git" and not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    pip = [home / "venv" / "bin" / "python", "-m", "pip"]
    succeed(*pip, "uninstall", "--yes", "moodgraph")
    package = wheel if source == "wheel" else f"git+{ROOT.as_uri()}"
    succeed(*pip, "install", "--no-compile", "--constraint", ROOT / "constraints.txt", package)
    assert "torch" not in succeed(*pip, "list")

    program = home / "venv" / "bin" / "moodgraph"
    offline = {
        "cwd": home,
        "env": {"PATH": os.defpath, "HOME": str(home), "PYTHONPATH": str(home / "offline")},
    }
    for model in "fast", "accurate":
        scored = succeed(program, "score", "posts.csv", "--model", model, **offline)
        assert {row["prediction"] for row in csv.DictReader(scored.splitlines())} >= {"negative", "positive"}
    succeed(program, "report", "posts.csv", "-o", "report.html", **offline)
    assert succeed(program, "--version", **offline).startswith("moodgraph 0.")
    assert "distil" in succeed(program, "--help", **offline)

    for extra, arguments in [
        ("train", ["train", "posts.csv", "-o", "model"]),
        ("train", ["distil", "posts.csv", "--teacher", "fast", "-o", "model"]),
        ("train", ["compare", "posts.csv", "--label-column", "topic"]),
        ("train", ["accounts", "posts.csv", "--labels", "posts.csv", "-o", "out.csv"]),
        ("serve", ["serve"]),
    ]:
        refused = run(program, *arguments, **offline)
        assert (refused.returncode, refused.stderr.count("\n")) == (2, 1), refused.stderr
        assert f"moodgraph[{extra}]" in refused.stderr
    assert "moodgraph[spark]" in run(pip[0], "-c", "import moodgraph.spark", **offline).stderr

"""What a process of ours does, and does not do, on its machine."""

import os
import signal
import subprocess
import sys

import pytest


def run(script, **options):
    return subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120, **options)


def test_telemetry_is_off_before_its_library_is_imported_and_nothing_is_left(tmp_path):
    script = """
import os, sys
class Guard:
    met = set()
    def find_spec(self, name, *_):
        if name == "onnxruntime":
            self.met.add(name)
            if {os.environ.get(f"{it}_DISABLE_TELEMETRY") for it in ("ORT", "HF_HUB")} != {"1"}:
                os._exit(3)  # before it could start
sys.meta_path.insert(0, Guard())
import moodgraph.scoring.runtime
moodgraph.score(["so good"])
assert Guard.met
"""
    homes = dict.fromkeys(
        ["HOME", "TMPDIR", "XDG_CACHE_HOME", "XDG_DATA_HOME", "LOCALAPPDATA"], str(tmp_path)
    )
    plain = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
    done = run(script, env=plain | homes, cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, b"")
    assert list(tmp_path.rglob("*")) == []


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_fork_scores_or_fails_at_once():
    script = """
import os, signal, moodgraph
model = moodgraph.load()
for _ in range(2):
    if not (child := os.fork()):
        signal.alarm(60)
        try:
            print(model.score(["so good"])["prediction"][0], flush=True)
        except moodgraph.InputError as error:
            print(error, flush=True)
        os._exit(0)
    os.waitpid(child, 0)
    model.score(["fine"])
"""
    before, after = run(script, text=True).stdout.splitlines()
    assert before == "positive"
    assert 'get_context("spawn")' in after


def test_emoji_pass_through_a_pipe_with_an_old_code_page():
    script = "from moodgraph.cli.main import main; main(['explain', 'lovely \\N{SUNFLOWER}'])"
    done = run(script, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert (done.returncode, "lovely 🌻" in done.stdout.decode()) == (0, True)


@pytest.mark.skipif(not hasattr(signal, "SIGHUP"), reason="needs SIGHUP")
def test_a_closed_terminal_leaves_no_file(cli, tmp_path, monkeypatch):
    (posts := tmp_path / "posts.csv").write_text("text\nso good\n")
    before = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    monkeypatch.setattr(
        "moodgraph.scoring.tally.Tally.summary", lambda *_: signal.raise_signal(signal.SIGHUP)
    )
    try:
        assert cli("score", posts, "-o", tmp_path / "scored.csv").status == 129
    finally:
        signal.signal(signal.SIGHUP, before)
    assert list(tmp_path.iterdir()) == [posts]

import json
from xml.etree import ElementTree

import moodgraph

POST = "@ann I love these bikes #pedalwick"


def test_json_is_the_models_explanation(cli):
    assert json.loads(cli("explain", POST, "--json").out) == moodgraph.load().explain(POST)


def test_the_terminal_gets_colours_but_no_codes_from_the_post(cli, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.delenv("NO_COLOR", raising=False)
    out = cli("explain", "I love it [bold] \x1b]0;title\x07").out
    assert "48;5;75mlove" in out
    assert "\x1b]" not in out
    assert "bold" in out


def test_pictures(cli, tmp_path):
    assert cli("explain", POST, "--picture", tmp_path / "graph.svg").status == 0
    texts = {element.text for element in ElementTree.parse(tmp_path / "graph.svg").iter()}
    assert {"@user", "love", "bikes", "#pedalwick", "Mentions", "Keywords", "Hashtags"} <= texts
    assert cli("explain", "it is the", "--picture", tmp_path / "empty.png").status == 0
    assert (tmp_path / "empty.png").read_bytes().startswith(b"\x89PNG")


def test_faults_are_named(cli, tmp_path):
    assert "no text" in cli("explain", " ").err
    run = cli("explain", POST, "--picture", tmp_path / "graph.gif")
    assert (run.status, ".png, .svg, .pdf" in run.err) == (2, True)


def test_tasks_and_targets(cli, tasks_folder):
    every = json.loads(cli("explain", POST, "--model", tasks_folder, "--tasks", "all", "--json").out)
    assert [found["task"] for found in every] == moodgraph.load(tasks_folder).tasks[:-1]
    assert (
        "sentiment toward bikes: " in cli("explain", POST, "--model", tasks_folder, "--target", "bikes").out
    )
    assert "--label" in cli("explain", POST, "--label", "purple").err

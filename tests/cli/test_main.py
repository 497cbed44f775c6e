import pytest

from moodgraph.cli.main import COMMANDS


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(cli, command):
    run = cli(command, "--help")
    assert run.status == 0
    assert f"Example: moodgraph {command} " in run.out


def test_no_arguments_list_the_commands(cli):
    shown = cli().out
    assert all(command in shown for command in COMMANDS)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["scroe"], "scroe"),
        (["score", "--modle", "fast"], "--model"),
        (["serve", "--port", "many"], "--port"),
        (["train", "posts.csv"], "--output"),
    ],
)
def test_a_mistyped_command_gives_one_line(cli, arguments, cause):
    run = cli(*arguments)
    assert (run.status, run.err.count("\n")) == (2, 1)
    assert cause in run.err


@pytest.mark.parametrize(("typed", "offered"), [("sco", "score"), ("score --mod", "--model")])
def test_shell_completion(cli, monkeypatch, typed, offered):
    monkeypatch.setenv("_MOODGRAPH_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", f"moodgraph {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    assert cli().out.split() == [offered]

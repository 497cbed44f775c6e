import json
import os
import re
import shutil
from pathlib import Path

import pytest

import moodgraph
from moodgraph import InputError
from moodgraph.scoring.model import BUNDLED


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(BUNDLED / "fast", tmp_path / "model")


def edit_manifest(folder, **changes):
    path = folder / "model.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes))


@pytest.mark.parametrize("name", ["model.json", "network.onnx", "words.onnx", "vocabulary.txt"])
@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(path.read_bytes()[:-9])])
def test_a_damaged_file_is_named(folder, name, damage):
    damage(folder / name)
    with pytest.raises(InputError, match=f"damaged.*{name}"):
        moodgraph.load(folder)


def test_reordered_labels_are_damage(folder):
    edit_manifest(folder, labels=["positive", "neutral", "negative"])
    with pytest.raises(InputError, match="has changed"):
        moodgraph.load(folder)


def test_a_newer_format_asks_for_an_upgrade(folder):
    edit_manifest(folder, format_version=99)
    with pytest.raises(InputError, match=r"version 99.*Upgrade"):
        moodgraph.load(folder)


def test_a_mistyped_name_is_not_a_download():
    with pytest.raises(InputError, match=r"no model folder 'someone/fsat'.*fast"):
        moodgraph.load("someone/fsat")


def test_saving_again_keeps_the_users_other_files(folder):
    (folder / "notes.txt").write_text("mine")
    moodgraph.load(folder).save(folder)
    assert (folder / "notes.txt").read_text() == "mine"
    assert list(folder.parent.iterdir()) == [folder]
    assert moodgraph.load(folder).labels == ["negative", "neutral", "positive"]


def test_a_folder_of_other_files_is_not_replaced(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(InputError, match="not a model"):
        moodgraph.load().save(tmp_path)


def test_a_failed_save_leaves_the_old_model(folder, monkeypatch):
    def full_disk(path, content):
        raise OSError(28, "No space left on device")

    model = moodgraph.load(folder)
    monkeypatch.setattr(Path, "write_bytes", full_disk)
    with pytest.raises(InputError, match="No space"):
        model.save(folder)
    assert moodgraph.load(folder).files == model.files
    assert list(folder.parent.iterdir()) == [folder]


def test_the_bundled_models_are_small_and_hold_no_handle_or_link():
    assert sum(path.stat().st_size for path in (BUNDLED / "fast").iterdir()) <= 30e6
    assert sum(path.stat().st_size for path in (BUNDLED / "accurate").iterdir()) <= 80e6
    words = moodgraph.load().features.vocabulary.words
    assert [word for word in words if re.search(r"@.|://|\.com|\s", word)] == ["@user"]


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX permissions")
def test_saving_again_keeps_permissions_and_an_edited_card(tasks_model, tmp_path):
    tasks_model.save(folder := tmp_path / "model")
    tasks_model.save(folder)
    assert not (folder / "README.new.md").exists()
    card = (folder / "README.md").read_text("utf-8")
    (folder / "README.md").write_text("mine")
    folder.chmod(0o750)
    for path in folder.iterdir():
        path.chmod(0o640)
    for _ in range(2):
        tasks_model.save(folder)
    assert [(folder / name).read_text("utf-8") for name in ("README.md", "README.new.md")] == ["mine", card]
    assert folder.stat().st_mode & 0o777 == 0o750
    assert {path.stat().st_mode & 0o777 for path in folder.iterdir()} == {0o640}


def test_an_unedited_card_of_version_1_is_replaced(tasks_model, tmp_path):
    folder = shutil.copytree(Path(__file__).parent / "formats/1/encoder-with-partner", tmp_path / "model")
    tasks_model.save(folder)
    assert "emotion" in (folder / "README.md").read_text("utf-8")


def test_a_folder_with_a_bundled_name_is_never_passed_over(cli, tasks_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tasks_model.save("fast")
    with pytest.raises(InputError, match=r"Write \./fast for the folder"):
        moodgraph.load("fast")
    assert moodgraph.load("./fast").files.keys() == tasks_model.files.keys()
    assert repr(moodgraph.load()).startswith("Model('fast', ")
    assert cli("score", "--text", "so good").status == 0

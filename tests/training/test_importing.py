"""Hugging Face classifiers as models, teachers and encoders."""

import io
import json
import shutil
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
import sentencepiece
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, trainers

import moodgraph
from moodgraph import InputError
from moodgraph.features.imported import bertweet_form, with_placeholders
from moodgraph.nets.int8 import TokenScaledLinear
from moodgraph.training import importing
from moodgraph.training.distillation.teachers import open_teacher
from moodgraph.training.options import TrainOptions
from moodgraph.training.pretrained import load_encoder, portable_tokenizer

SIZES = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
EXAMPLES = pl.concat(importing._example_posts()).to_list()
POSTS = ["I can't support the new road!", "@ann oppose it http://a.example/b 😍", "vote", "the plan " * 200]


def save_network(folder, kind, rows, **config):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=rows, max_position_embeddings=66, initializer_range=0.15, **SIZES, **config
    )
    transformers.AutoModelForSequenceClassification.from_config(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def sentencepiece_only(tmp_path_factory):
    """It gives any of three labels."""
    folder, pieces = tmp_path_factory.mktemp("pieces"), io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(EXAMPLES), model_writer=pieces, vocab_size=400, minloglevel=2, num_threads=1
    )
    (folder / "sentencepiece.bpe.model").write_bytes(pieces.getvalue())
    labels = dict(enumerate(["anger", "fear", "joy"]))
    return save_network(
        folder, "xlm-roberta", 402, id2label=labels, problem_type="multi_label_classification"
    )


@pytest.fixture(scope="module")
def bertweet(tmp_path_factory):
    folder, learner = tmp_path_factory.mktemp("bertweet"), Tokenizer(models.BPE())
    learner.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    learner.train_from_iterator(EXAMPLES, trainers.BpeTrainer(vocab_size=700, end_of_word_suffix="</w>"))
    learned = json.loads(learner.to_str())["model"]
    (folder / "bpe.codes").write_text("".join(f"{a} {b} 1\n" for a, b in learned["merges"]), "utf-8")
    # As in the real one, the vocabulary lacks some pieces that the merges make.
    kept = [piece for piece in sorted(learned["vocab"]) if sum(map(ord, piece)) % 7]
    lines = [piece.removesuffix("</w>") if piece.endswith("</w>") else f"{piece}@@" for piece in kept]
    (folder / "vocab.txt").write_text("".join(f"{line} 1\n" for line in lines), "utf-8")
    settings = {"tokenizer_class": "BertweetTokenizer", "normalization": True}
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    return save_network(folder, "roberta", len(lines) + 5)


def pipeline_probabilities(folder, texts, longest):
    pipeline = transformers.pipeline("text-classification", str(folder), top_k=None)
    answers = pipeline(texts, truncation=True, max_length=longest)
    return [[each["score"] for each in sorted(answer, key=lambda it: it["label"])] for answer in answers]


@pytest.mark.parametrize(
    ("kind", "longest"), [("tiny_encoder", 512), ("sentencepiece_only", 64), ("bertweet", 64)]
)
def test_an_imported_model_answers_as_its_pipeline(kind, longest, request, tmp_path):
    folder = request.getfixturevalue(kind)
    moodgraph.import_model(folder).save(tmp_path / "model")
    model = moodgraph.load(tmp_path / "model")
    found = model.probabilities(POSTS)
    np.testing.assert_allclose(found, pipeline_probabilities(folder, POSTS, longest), atol=0.015)
    assert model.task().any_of == (kind == "sentencepiece_only")
    assert model.manifest.network["rounded"]
    np.testing.assert_allclose(
        np.concatenate([model.probabilities([post]) for post in POSTS]), found, atol=1e-6
    )
    assert model.score(["", None, "[deleted]"])["note"].to_list() == ["no text"] * 3


def test_it_works_in_the_commands_without_the_training_packages(cli, tiny_encoder, toy, tmp_path):
    options = "--label-map", "label_0=negative,label_1=positive", "--languages", "English", "--hide-handles"
    run = cli("import-model", tiny_encoder, "-o", tmp_path / "model", *options)
    assert "one of negative, positive" in run.err
    card = (tmp_path / "model/README.md").read_text("utf-8")
    assert "Imported from" in card
    assert "calibrated" not in card
    texts = [*toy(39)[0], "Сегодня очень хорошая погода"]
    pl.DataFrame({"text": texts, "label": ["negative", "positive"] * 20}).write_csv(tmp_path / "p.csv")
    script = """
import sys
sys.modules.update(dict.fromkeys(["torch", "sklearn", "scipy", "onnx", "transformers", "sentencepiece"]))
from moodgraph.cli.main import main
for command in "score p.csv -o scored.csv", "evaluate p.csv", "explain good", "report p.csv -o r.html":
    try:
        main([*command.split(), "--model", "model"])
    except SystemExit as stop:
        assert not stop.code, command
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert pl.read_csv(tmp_path / "scored.csv")["note"][-1] == "in a language that the model does not know"


def test_cardiff_models_get_the_placeholders_that_they_learned(tiny_encoder, tmp_path):
    typed = pl.Series(["@ann: see https://a.example/b @ 5, me@home\n@bo"])
    assert with_placeholders(typed).item() == "@user see http @ 5, me@home\n@user"
    model = moodgraph.import_model(shutil.copytree(tiny_encoder, tmp_path / "twitter-roberta-base"))
    first, second = model.probabilities(["@plan support", "@town support"])
    assert first.tolist() == second.tolist()


def test_layers_stay_unrounded_where_rounding_changes_the_answers(tiny_encoder, monkeypatch):
    monkeypatch.setattr(TokenScaledLinear, "forward", lambda layer, values: values @ layer.weight.T.float())
    monkeypatch.setattr(importing, "_MOST_DIFFERENCE", 0.002)
    assert "float32" in moodgraph.import_model(tiny_encoder).manifest.about.sections["Origin"]


def test_bertweets_tokenizer_is_kept(bertweet):
    slow, network = load_encoder(str(bertweet))
    fast, table = portable_tokenizer(slow, network), network.get_input_embeddings().weight
    for post in [*EXAMPLES, "unseen wordforms ǅ <mask>"]:
        assert torch.equal(table[fast.encode(slow.normalizeTweet(post)).ids], table[slow(post)["input_ids"]])
        assert bertweet_form(post).split() == slow.normalizeTweet(post).split() or "<mask>" in post


@pytest.mark.parametrize("kind", ["sentencepiece_only", "bertweet"])
def test_they_serve_as_encoders(kind, request, toy):
    model = moodgraph.train(*toy(30), encoder=request.getfixturevalue(kind), epochs=1)
    assert np.isfinite(model.probabilities(POSTS)).all()


def test_an_any_of_teacher_gives_sigmoids(sentencepiece_only):
    teacher, posts = open_teacher(sentencepiece_only, TrainOptions()), [POSTS[0], *POSTS[2:]]
    expected = pipeline_probabilities(sentencepiece_only, posts, 64)
    np.testing.assert_allclose(teacher.probabilities(pl.Series(posts)), expected, atol=1e-3)


def test_refusals_name_the_cause(tiny_encoder, tmp_path):
    def refused(cause, folder=tiny_encoder, **options):
        with pytest.raises(InputError, match=cause):
            moodgraph.import_model(folder, **options)

    refused("no folder", "my-modle")
    refused("language 'elvish'", languages="elvish")
    refused("names 'good'", label_map={"good": "positive"})
    refused("one name", label_map={"label_0": "LABEL_1"})
    refused("the tokenizer of", save_network(tmp_path / "bare", "roberta", 50))
    copy = shutil.copytree(tiny_encoder, tmp_path / "copy")
    refused("numbers, not labels", save_network(copy, "bert", 50, num_labels=1))
    (copy / "model.safetensors").write_bytes(b"cut short")
    refused("the weights of", copy)

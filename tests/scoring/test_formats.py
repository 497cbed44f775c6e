"""Models saved in each format version must open, and give the outputs stored beside them, for ever.

A new version gets a new folder under `formats/`. The older folders never change.
"""

import json
from pathlib import Path

import numpy as np
import pytest

import moodgraph
from moodgraph.scoring.folder import FORMAT_VERSION
from moodgraph.training.export import restore_network

FORMATS = Path(__file__).with_name("formats")


@pytest.mark.parametrize("path", sorted(FORMATS.glob("*/*/outputs.json")), ids=lambda path: path.parent.name)
def test_a_stored_model_keeps_its_outputs(path):
    model, stored = moodgraph.load(path.parent), json.loads(path.read_bytes())
    assert model.labels == stored["labels"]
    # An int8 encoder rounds its inputs, which magnifies the last digits of another processor.
    tolerance = 0.02 if model.network.is_encoder else 1e-4
    np.testing.assert_allclose(model.probabilities(stored["texts"]), stored["probabilities"], atol=tolerance)
    for task, expected in stored.get("tasks", {}).items():
        np.testing.assert_allclose(model.probabilities(stored["texts"], task=task), expected, atol=tolerance)
    for target, expected in stored.get("toward", {}).items():
        found = model.probabilities(stored["texts"], target=[target] * len(expected))
        np.testing.assert_allclose(found, expected, atol=tolerance)
    assert restore_network(model).state_dict()


def test_every_version_is_stored():
    assert {int(folder.name) for folder in FORMATS.iterdir()} == set(range(1, FORMAT_VERSION + 1))

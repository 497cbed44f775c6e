from xml.etree import ElementTree

import networkx
import numpy as np
import polars as pl
import pytest

import moodgraph
from moodgraph.errors import InputError

KEY = "a key of more than sixteen letters"


@pytest.fixture
def drawn(town, tmp_path):
    def draw(posts=town.posts, labels=town.labels, edges=town.edges, **options):
        moodgraph.stance(posts, labels, edges, method="text-only", graph=tmp_path / "net.gexf", **options)
        return networkx.read_gexf(tmp_path / "net.gexf")

    return draw


def test_camps_lie_apart_in_their_colours_and_no_account_hides_another(town, drawn):
    nodes = drawn().nodes
    places = np.array([[nodes[name]["viz"]["position"][axis] for axis in "xy"] for name in town.truth])
    distances = np.linalg.norm(places[:, None] - places, axis=2) + np.diag([np.inf] * len(places))
    assert np.mean(distances.argmin(axis=1) % 2 == np.arange(len(places)) % 2) > 0.9
    assert np.median(distances.min(axis=1)) > 8
    colours = {
        (node["prediction"], *(node["viz"]["color"][part] for part in "rgb")) for node in nodes.values()
    }
    assert colours == {("for", 0, 114, 178), ("against", 213, 94, 0)}


def test_nodes_show_handles_unless_they_have_pseudonyms(town, drawn, tmp_path):
    posts = town.posts.with_columns(
        pl.col("author").str.slice(4), username=pl.col("author").str.to_titlecase()
    )
    assert drawn(posts).nodes["7"]["label"] == "User7"
    assert all(node["label"] == name for name, node in drawn(posts, pseudonymise=KEY).nodes.items())
    assert "user" not in (tmp_path / "net.gexf").read_text().lower()


def test_the_file_declares_the_version_that_has_parallel_edges(drawn, tmp_path):
    drawn()
    root = ElementTree.parse(tmp_path / "net.gexf").getroot()
    assert (root.tag, root.get("version")) == ("{http://gexf.net/1.3}gexf", "1.3")
    assert [part.tag.rpartition("}")[2] for part in root[0]] == ["attributes", "attributes", "nodes", "edges"]


def test_accounts_without_edges_have_places_too(town, drawn):
    places = {tuple(node["viz"]["position"].values()) for node in drawn(edges=None).nodes.values()}
    assert len(places) == len(town.truth)
    assert np.isfinite(list(places)).all()


def test_the_graph_does_not_replace_an_input(town, tmp_path):
    town.labels.write_csv(path := tmp_path / "labels.gexf")
    with pytest.raises(InputError, match="also an input"):
        moodgraph.stance(town.posts, path, graph=path)

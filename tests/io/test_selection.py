"""Choosing posts, joining their authors' attributes, and tables in memory."""

import pandas as pd
import polars as pl
import pytest

from moodgraph import InputError
from moodgraph.io import ReadOptions, like, read_posts, read_rows, stream_posts

POSTS = (
    "id,User,text,date,Stars\n"
    "1,@Ann,Fine tram,2024-01-31 23:30,5\n"
    "2,bob,RT @ann: Fine tram,2024-02-01 10:00,5.0\n"
    "3,cy,Slow bus,2024-02-01 23:30,\n"
    "4,ann,Late ferry,2024-02-02 10:00,1\n"
)
PARTIES = "account,party,stars\nann,Green,x\n@Bob,Blue,y\n"


@pytest.mark.parametrize(
    ("options", "ids"),
    [
        ({"match": ["bus", "FERRY"]}, "34"),
        ({"since": "2024-02-01", "until": "2024-02-01"}, "23"),
        ({"since": "2024-02-01", "until": "2024-02-01", "timezone": "Europe/Paris"}, "12"),
        ({"since": "2024-02-01T00:00Z", "timezone": "Europe/Paris"}, "234"),
        ({"where": "stars=5"}, "12"),
        ({"where": ["stars=1", "stars="]}, "34"),
        ({"where": ["author=ann", "stars=1"]}, "4"),
        ({"where": {"user": "ann"}}, "14"),
        ({"where": "kind=repost"}, "2"),
    ],
)
def test_choosing(options, ids, save, streamed, notices):
    assert "".join(streamed(save(POSTS), **options)["id"]) == ids
    assert notices.rows_in(len(ids)) == 4


def test_attributes_can_be_grouped_and_chosen_by(save, notices, said):
    stream = stream_posts(save(POSTS), None, notices, join=save(PARTIES, "parties.csv"))
    posts = pl.concat(stream.posts())
    assert posts[stream.column("Party")].to_list() == ["Green", "Blue", None, "Green"]
    assert (posts["author_stars"][0], stream.column("user")) == ("x", "author")
    assert "not in the joined table: 1" in said()
    chosen = read_posts(save(POSTS), notices=notices, join=save(PARTIES, "parties.csv"), where="party=green")
    assert chosen["id"].to_list() == ["1", "4"]


def test_stances_are_joined_under_names_of_their_own(save, notices):
    stances = pl.DataFrame({"account": "ann", "target": ["tax", "rail"], "prediction": ["for", "against"]})
    stances = stances.with_columns(confidence=0.9, p_for=0.9)
    posts = read_posts(save(POSTS), notices=notices, join=stances)
    assert posts.select("stance_tax", "stance_rail").row(0) == ("for", "against")
    assert read_posts(save(POSTS), notices=notices, join=stances[:1]).columns[-2:] == [
        "stance",
        "stance_confidence",
    ]


def test_an_export_is_joined_by_handle(save, notices):
    user = {"id_str": "5", "screen_name": "Ann"}
    path = save([{"id_str": "1", "text": "hi", "user": user, "created_at": "2024-01-31"}], "posts.jsonl")
    posts = read_posts(path, notices=notices, join=save(PARTIES), where=["party=Green", "author=ann"])
    assert posts.select("author", "party").rows() == [("5", "Green")]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"where": "stars"}, "COLUMN=VALUE"),
        ({"where": "party=Green"}, "no column 'party'"),
        ({"timezone": "Europe/Paris"}, "no effect"),
        ({"since": "2024", "timezone": "Mars"}, "no time zone"),
        ({"join": {"account": ["zed"], "party": ["Red"]}}, "No author"),
        ({"join": {"account": ["ann", "Ann"], "party": ["Red", "Blue"]}}, "different rows"),
    ],
)
def test_refusals(options, cause, save, notices):
    with pytest.raises(InputError, match=cause):
        read_posts(save(POSTS), notices=notices, **options)


def test_a_value_that_no_post_has_is_named(save, streamed, said):
    streamed(save(POSTS), where="user=anne")
    assert "No post has 'anne'" in said()


def test_the_filters_in_words():
    options = ReadOptions(since="2024-02", match=["bus", "tram"], where="lang=en", timezone="Europe/Paris")
    assert options.filters() == [
        "from 2024-02 (Europe/Paris)",
        "that match “bus” or “tram”",
        "whose lang is “en”",
    ]


@pytest.mark.parametrize("read", [pd.read_csv, pl.read_csv, pl.scan_csv])
def test_a_table_in_memory_reads_as_its_file(read, save, notices):
    path = save(POSTS)
    ours, files = (read_posts(given, notices=notices, since="2024-02") for given in (read(path), path))
    assert ours[:, :6].equals(files[:, :6])


def test_pandas_keeps_its_index_and_comes_back_as_pandas(save, notices):
    given = pd.read_csv(save(POSTS), parse_dates=["date"]).set_axis([7, 7, 8, 9])
    rows, texts = read_rows(given, ReadOptions(where="user=ann"), notices)
    assert rows.equals(given.iloc[[0, 3]]) and texts.to_list() == ["Fine tram", "Late ferry"]
    assert like(given, read_posts(given, notices=notices))["created_at"][0] == pd.Timestamp(
        "2024-01-31 23:30Z"
    )

import subprocess
import sys

import polars as pl
import pytest

from moodgraph.accounts.data.edges import account_edges, account_posts
from moodgraph.errors import InputError
from moodgraph.io import Notices, read_posts


def edges_of(posts, *tables, **columns):
    frame = pl.DataFrame(posts, ["author", "text"], orient="row").with_columns(
        pl.Series(name, cells) for name, cells in columns.items()
    )
    signed = account_posts(read_posts(frame, notices=Notices()), Notices())
    given = [pl.DataFrame(rows, ["source", "target", "relation", "weight"], orient="row") for rows in tables]
    return sorted(account_edges(signed, given).rows())


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("RT @Bo: well said, @cy", [("bo", "repost")]),
        ("@bo @cy no, @BO, it is not", [("bo", "reply"), ("cy", "mention")]),
        ("ask @bo and @Bo", [("bo", "mention")]),
        ("look https://x.com/Bo/status/12", [("bo", "quote")]),
        ("@ann a thread; write to me@example.com", []),
        ("thanks @bo@toot.example.", [("bo@toot.example", "mention")]),
    ],
)
def test_a_post_links_to_each_account_once(text, found):
    assert edges_of([("Ann", text)]) == [("ann", target, relation, 1) for target, relation in found]


def test_an_edge_in_both_a_table_and_the_posts_counts_once_under_the_tables_name():
    posts = [("ann", "RT @bo: one"), ("ann", "RT @bo: two"), ("ann", "RT @cy: three")]
    table = [("@ANN", "Bo", "Retweet", 1), ("ann", "cy", "retweet", 5)]
    assert edges_of(posts, table, table) == [("ann", "bo", "retweet", 2), ("ann", "cy", "retweet", 5)]


def test_a_reply_that_a_table_calls_a_mention_counts_once():
    assert edges_of([("ann", "@bo yes")], [("ann", "bo", "mention", 1)]) == [("ann", "bo", "reply", 1)]


def test_rows_of_one_table_add_up_and_direction_is_kept():
    table = [
        ("ann", "bo", "like", 1),
        ("Ann", "bo", "like", 2),
        ("bo", "ann", "like", 1),
        ("cy", "bo", "like", 0),
    ]
    assert edges_of([("ann", "hello")], table) == [("ann", "bo", "like", 3), ("bo", "ann", "like", 1)]


def test_a_handle_beside_an_id_names_the_same_account():
    posts = [("1", "RT @Bo: yes"), ("2", "yes")]
    found = edges_of(posts, [("ann", "2", "repost", 1)], username=["Ann", "Bo"])
    assert found == [("1", "2", "repost", 1)]


def test_an_edge_given_by_id_is_not_added_again_by_handle():
    found = edges_of([("1", "RT @stranger: yes"), ("1", "ask @other")], [("1", "99", "repost", 1)])
    assert found == [("1", "99", "repost", 1), ("1", "other", "mention", 1)]


def test_a_repeated_post_links_once():
    assert edges_of([("ann", "hi @bo")] * 2, id=["7", "7"]) == [("ann", "bo", "mention", 1)]


def test_a_negative_weight_is_refused():
    with pytest.raises(InputError, match="weight -1"):
        edges_of([("ann", "hello")], [("ann", "bo", "vote", -1)])


def test_edges_need_only_the_base_install():
    code = (
        "import sys, moodgraph.accounts.data.edges, moodgraph.cli.accounts;"
        "print({'torch', 'sklearn', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"

"""Which posts count, and what may be claimed of them."""

import numpy as np
import pytest

import moodgraph
from moodgraph.analysis.groups import clear_differences, members_of, period_shifts
from moodgraph.analysis.scored_posts import scored_posts

pytestmark = pytest.mark.filterwarnings("ignore")
NEG, NEU, POS = LABELS = "negative", "neutral", "positive"
SLOGAN = "The council must stop the harbour road now, sign our petition before the vote on Friday"


def test_many_people_saying_the_same_are_many_opinions(with_results):
    texts = ["Great app"] * 70 + [f"crashed {times} times" for times in range(30)]
    for authors in {"author": [f"u{n}" for n in range(100)]}, {"author": ["A Google user"] * 100}, {}:
        found = moodgraph.shares(with_results([POS] * 70 + [NEG] * 30, text=texts, **authors))
        assert found["share"].to_list() == [0.3, 0, 0.7]


def test_reposts_and_an_authors_repeats_do_not_count(with_results):
    texts = [
        "Bad day",
        "RT @ann: Bad day",
        "rt @bob: so bad",
        "Shared",
        "bad  DAY! https://t.co/x",
        "Bad day",
        "@ann ?",
    ]
    kinds, authors = ["post", "post", None, "retweet", "post", "reply", "post"], [*"abcd", "@A", "e", "f"]
    [found] = scored_posts(with_results([NEG] * 5 + [POS, NEU], text=texts, kind=kinds, author=authors))
    assert (found.rows, len(found.posts), found.reposts, found.duplicates) == (7, 2, 3, 1)
    assert found.unscored == {"nothing but handles, links and punctuation": 1}
    assert found.with_repeats[0] == pytest.approx(5 / 6)


def test_posts_to_different_handles_differ(with_results):
    texts = [
        "@a is great",
        "@b is great",
        "@a beats @b",
        "@b beats @a",
        f"@a {SLOGAN}",
        f"@b {SLOGAN}",
        "@A is great!",
    ]
    [found] = scored_posts(with_results([POS] * 7, text=texts, author=["ann"] * 7))
    assert found.duplicates == 1


def test_a_copied_campaign_counts_once_and_is_a_finding(with_results):
    texts, days = [SLOGAN] * 40 + ["Fine"], [f"2024-01-{1 + row % 20:02}" for row in range(41)]
    posts = with_results([NEG] * 40 + [POS], text=texts, author=[f"u{n}" for n in range(41)], created_at=days)
    [found] = scored_posts(posts)
    assert len(found.posts) == 2
    [campaign] = found.campaigns
    assert [campaign[key] for key in ("text", "posts", "authors", "counted", "prediction")] == [
        SLOGAN,
        40,
        40,
        1,
        NEG,
    ]


@pytest.mark.parametrize("column", ["created_at", "brand"])
def test_no_time_group_or_row_order_is_favoured(with_results, column):
    texts = [f"{SLOGAN} {number}" for number in range(400)] * 2
    posts = with_results([NEG] * 800, text=texts, **{column: ["2024-01-01"] * 400 + ["2024-02-01"] * 400})
    found = moodgraph.shares(posts, column)
    assert found.equals(moodgraph.shares(posts.reverse(), column))
    assert found.filter(label=NEG)["posts"].to_list() == pytest.approx([200, 200], abs=35)


def steady_posts(with_results, random, posts_each):
    """No group and no period differs. An account has its own leaning, and keeps to one group and one day."""
    authors = np.arange(1200) // posts_each
    leanings = random.dirichlet([1.5, 1, 1], authors.max() + 1)[authors]
    labels = np.array(LABELS)[(random.random((1200, 1)) > leanings.cumsum(axis=1)[:, :2]).sum(axis=1)]
    columns = {
        name: random.integers(size, size=1200)[authors]
        for name, size in [("shop", 8), ("tag", 20), ("day", 15)]
    }
    return scored_posts(
        with_results(labels, author=[f"u{n}" for n in authors], **columns), keep=list(columns)
    )[0]


@pytest.mark.parametrize("posts_each", [1, 12])
def test_chance_is_rarely_a_claim(with_results, posts_each):
    random, claims = np.random.default_rng(0), []
    for _ in range(40):
        scored = steady_posts(with_results, random, posts_each)
        groups = clear_differences(
            scored, {name: members_of(scored.column(name)) for name in ("shop", "tag")}
        )
        claims.append(
            bool(groups or period_shifts(scored, np.arange(1200), scored.column("day").to_numpy(), 15))
        )
    assert np.mean(claims) <= 0.05


def test_a_real_difference_and_shift_are_claimed(table):
    [scored] = scored_posts(table, keep=["brand"])
    [claim] = clear_differences(scored, {"brand": members_of(scored.column("brand"))})
    assert (claim["label"], claim["highest"], claim["lowest"]) == (NEG, "a", "b")
    periods = np.where(scored.column("brand") == "a", np.arange(1000) % 9, 9)
    assert [shift["period"] for shift in period_shifts(scored, np.arange(1000), periods, 10)] == [9]

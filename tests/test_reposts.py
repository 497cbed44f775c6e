import polars as pl

from moodgraph.reposts import IS_REPOST, after_repost_prefix


def test_reposts_as_collectors_leave_them():
    texts = ["RT @ann: hi", ' "rt: @bo hi', "RT if you agree", "ART @ann", "so true RT @ann: hi", None, "hi"]
    posts = pl.DataFrame({"text": texts, "kind": [None] * 6 + ["repost"]})
    assert posts.select(IS_REPOST).to_series().arg_true().to_list() == [0, 1, 6]
    rest = posts.select(after_repost_prefix(pl.col("text"))).to_series()
    assert rest.to_list() == ["@ann: hi", "@bo hi"] + [None] * 5

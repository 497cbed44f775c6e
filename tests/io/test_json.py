import json

import polars as pl
import pytest

RECORDS = [{"id": number, "text": f"post {number} \u2028 ]}}"} for number in range(40)]
LINES = [json.dumps(record, ensure_ascii=False) for record in RECORDS]
LAYOUTS = {
    "lines": "\n".join(LINES),
    "cr": "\r".join(LINES),
    "commas and a comment": "// exported\n" + ",\n\n".join(LINES),
    "array": json.dumps(RECORDS),
    "indented array": json.dumps(RECORDS, indent=2),
    "an array on each line": json.dumps(RECORDS[:20]) + "\n" + json.dumps(RECORDS[20:]),
    "indented objects": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "end to end": "".join(LINES),
    "wrapped": json.dumps({"count": 40, "data": RECORDS}),
    "by columns": json.dumps(
        {key: {str(n): each[key] for n, each in enumerate(RECORDS)} for key in RECORDS[0]}
    ),
    "utf-16": "\n".join(LINES).encode("utf-16"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_table(layout, save, streamed, notices, small_blocks):
    assert streamed(save(LAYOUTS[layout], "posts.json")).to_dicts() == RECORDS
    assert notices.lines() == []


def test_types_are_exact(save, streamed):
    records = [
        {"id": 1542657904481796105, "text": "a", "n": 1.5, "ok": True, "tags": ["x"], "user": {"id": 2**63}},
        {"id": None, "text": None, "n": None, "ok": False, "tags": [], "user": None},
    ]
    assert streamed(save(records, "posts.jsonl")).to_dicts() == records


def test_a_late_key_or_type_is_not_lost(save, streamed, said):
    early = [{"id": 1542657904481796105, "text": "x" * 40}] * 20_000
    table = streamed(save([*early, {"id": 0.5, "text": "b", "late": {"k": [1, "x"]}}], "posts.jsonl"))
    assert table.schema == pl.Schema(dict.fromkeys(["id", "text", "late"], pl.String))
    assert (table["id"][0], table.row(-1)) == ("1542657904481796105", ("0.5", "b", '{"k":[1,"x"]}'))
    assert "kept as text" in said()


def test_a_torn_line_is_named(save, streamed, said):
    path = save('{"id":"1","text":"a"}\n{"id":"2","text":"b"}\n{"id":"3","te', "posts.jsonl")
    assert streamed(path)["text"].to_list() == ["a", "b"]
    assert "line 3" in said()


def test_a_torn_first_line(save, streamed, said):
    assert streamed(save('xt":"a"}\n{"text":"b"}\n{"text":"c"}\n', "posts.jsonl"))["text"].to_list() == [
        "b",
        "c",
    ]
    assert "line 1" in said()


@pytest.mark.parametrize("indent", [None, 2])
def test_an_array_is_read_past_a_bad_record_and_up_to_its_cut(indent, save, streamed, said, small_blocks):
    content = json.dumps(RECORDS, indent=indent).replace('"id": 30,', '"id": oops,')[:-20]
    assert streamed(save(content, "posts.json"))["id"].to_list() == [n for n in range(39) if n != 30]
    assert f"line {122 if indent else 1}:" in said()


def test_nan_and_half_an_emoji(save, streamed):
    table = streamed(save('{"text":"cut \\ud83d","n":NaN}\n{"text":"\\ud83d\\ude00","n":1}\n', "posts.jsonl"))
    assert table["text"].to_list() == ["cut \ufffd", "😀"]
    assert table["n"].is_nan().to_list() == [True, False]


def test_a_list_of_strings(save, streamed):
    assert streamed(save('["good", "bad"]', "posts.json"))["text"].to_list() == ["good", "bad"]


def test_plain_lines_that_start_with_a_bracket(save, streamed):
    assert streamed(save("[deleted]\n{sigh} fine\n", "posts.txt"))["text"].to_list() == [
        "[deleted]",
        "{sigh} fine",
    ]


def test_a_table_with_an_author_id_keeps_its_columns(save, streamed):
    records = [{"id": "1", "text": "a &amp; b", "author_id": "5", "topic": "x"}]
    assert streamed(save(records, "posts.jsonl")).to_dicts() == records

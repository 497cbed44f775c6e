import bz2
import gzip
import io
import os
import sys
import zipfile
from datetime import UTC, date, datetime

import polars as pl
import pytest
import xlsxwriter

from moodgraph import InputError
from moodgraph.io import find_column, read_edges, read_posts, read_table, stream_posts

DATED = (
    "id,text,date\n1,Buy $TSLA,2024-01-31 23:59\n2,nice cat,2024-02-01\n3,nice dog,2024-03-01\n4,undated,\n"
)


def test_standard_names_and_types(save):
    path = save("Topic,Tweet ID,User,Tweet,Created At\nx,007, ann ,RT @bob: hi,2024-01-31\n")
    assert read_posts(path).to_dicts() == [
        {
            "id": "007",
            "text": "RT @bob: hi",
            "author": "ann",
            "created_at": datetime(2024, 1, 31, tzinfo=UTC),
            "lang": None,
            "kind": "repost",
            "Topic": "x",
        }
    ]


def test_a_frame_from_python():
    frame = pl.DataFrame({"body": ["hi"], "text": [3], "user_id": [12.0], "date": [date(2024, 1, 31)]})
    posts = read_posts(frame, text_column="body")
    assert posts.row(0) == (None, "hi", "12", datetime(2024, 1, 31, tzinfo=UTC), None, "post", 3)
    assert posts.columns[-1] == "input_text"


def test_rounded_ids_are_reported_and_never_joined_on(save, streamed, notices, said):
    path = save("id,text,author\n1.54E+18,a,1.2E+17\n1.54E+18,b,12.0\n")
    assert streamed(path)["id"].to_list() == ["1.54E+18"] * 2
    assert "1.54E+18" in said()
    assert read_posts(path, notices=notices).select("id", "author").rows() == [(None, None), (None, "12")]
    edges = read_edges(save("source,target\n1.54E+18,b\na,b\n", "edges.csv"), notices=notices)
    assert edges["source"].to_list() == ["a"]
    labels = read_table(save("account,label\n1.54E+18,for\n", "l.csv"), None, notices, ("account", "label"))
    assert labels["account"].to_list() == [None]
    floats = pl.DataFrame({"id": [1542657904481796105.0, float("nan")], "text": ["a", "b"]})
    assert read_posts(floats, notices=notices)["id"].to_list() == [None, None]


def test_notices_become_warnings_when_none_are_passed(save):
    with pytest.warns(UserWarning, match="(?i)line 2|malformed"):
        read_posts(save('{"text":"a"}\n{"te', "posts.jsonl"))


def test_find_column_names_the_candidates_and_the_option():
    frame = pl.DataFrame({"Airline_Sentiment": ["x"], "airline_sentiment_confidence": ["1"]})
    assert find_column(frame, "label") == "Airline_Sentiment"
    assert find_column(frame, "author", required=False) is None
    with pytest.raises(InputError, match=r"'Airline_Sentiment'.*`created_at_column`"):
        find_column(frame, "created_at")
    with pytest.raises(InputError, match="no column 'gold'"):
        find_column(frame, "label", "gold", required=False)


def test_several_files_share_one_schema(save, notices):
    paths = [save("ID,tweet\n1,a\n", "a.csv"), save([{"id": 2, "text": "b", "n": 1}], "b.jsonl")]
    stream = stream_posts(paths, None, notices)
    assert stream.text_column == "tweet"
    assert pl.concat(stream).to_dicts() == [
        {"ID": "1", "tweet": "a", "n": None},
        {"ID": "2", "tweet": "b", "n": 1},
    ]


def test_frames_are_bounded_and_progress_rises(save):
    stream = stream_posts(save("id,text\n" + "1,some words for a post of about this length\n" * 150_000))
    heights, progress = zip(*((frame.height, stream.progress) for frame in stream), strict=True)
    assert sum(heights) == 150_000
    assert max(heights) <= 32_768
    assert list(progress) == sorted(progress)
    assert 0 < progress[0] < progress[-1] == 1


def test_a_folder(save, streamed, said, tmp_path):
    for name in ["part-10.csv", "part-2.csv", "z/more.csv", ".hidden.csv", "README.txt", "notes.md"]:
        save(f"id,text\n1,{name}\n", name)
    save("account,label\nann,for\n", "labels.csv")
    assert streamed(tmp_path)["text"].to_list() == ["part-2.csv", "part-10.csv", "z/more.csv"]
    assert "labels.csv was skipped" in said()


def zipped(content):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("inner/posts.csv", content)
    return packed.getvalue()


def zstd(content):
    pl.read_csv(content, infer_schema=False).write_csv(packed := io.BytesIO(), compression="zstd")
    return packed.getvalue()


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, zstd, zipped])
def test_packed_files(pack, save, streamed):
    assert streamed(save(pack(DATED.encode()), "posts.bin")).equals(streamed(save(DATED)))


def test_a_cut_gzip_file_is_read_as_far_as_it_goes(save, streamed, said):
    packed = gzip.compress(("id,text\n" + "".join(f"{n},post {n}\n" for n in range(5000))).encode())
    assert 1000 < streamed(save(packed[: len(packed) // 2], "posts.csv.gz")).height < 5000
    assert "cut short" in said()


@pytest.mark.parametrize("content", ["good, I think\nbad\n", 'id,text\n1,"good, I think"\n2,bad\n'])
def test_standard_input(content, monkeypatch, streamed):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    assert streamed("-")["text"].to_list() == ["good, I think", "bad"]


def test_a_pipe_by_name(streamed):
    source, sink = os.pipe()
    os.write(sink, DATED.encode())
    os.close(sink)
    assert streamed(f"/dev/fd/{source}").height == 4
    os.close(source)


@pytest.mark.parametrize(
    ("options", "ids"),
    [
        ({"since": "2024-02-01"}, "23"),
        ({"until": "2024-01-31"}, "1"),
        ({"until": "2024-01-31T12:00"}, ""),
        ({"since": date(2024, 1, 1), "until": "2024-02"}, "12"),
        ({"match": "CAT|dog"}, "23"),
        ({"match": "$tsla"}, "1"),
    ],
)
def test_narrowing(options, ids, save, streamed):
    assert "".join(streamed(save(DATED), **options)["id"]) == ids


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (DATED, {"since": "soon"}, "`since`"),
        (DATED, {"until": "01/02/2024"}, "day or the month"),
        (DATED, {"since": "2025", "until": "2024"}, "later than"),
        (DATED, {"match": "(cat"}, "`match`"),
        (DATED, {"colour": "red"}, "no reading option"),
        ("text\nhi\n", {"since": "2024-01-01"}, "`created_at_column`"),
        ("a,b\n1,2\n", {}, "`text_column`"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), {}, "not text"),
        (b"PAR1\x15 broken", {}, "damaged"),
        (b"PK\x03\x04 broken", {}, "damaged"),
    ],
)
def test_refusals_name_the_cause(content, options, cause, save, notices):
    with pytest.raises(InputError, match=cause):
        read_posts(save(content), notices=notices, **options)


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match="no file"):
        read_posts(tmp_path / "absent.csv")


@pytest.mark.parametrize("header", ["", "From;To;Type;Weight\n"])
def test_a_table_of_edges(header, save, notices):
    edges = read_edges(save(header + "ann;007;follow;1,5\nbob;ann;like;\n"), notices=notices)
    assert edges.rows() == [("ann", "007", "follow", 1.5), ("bob", "ann", "like", 1.0)]


def test_an_unclear_weight_is_refused(save):
    with pytest.raises(InputError, match="1,234"):
        read_edges(save('source,target,weight\na,b,"1,234"\n'))


def test_edges_from_the_text_of_a_plain_table(save, notices):
    path = save("author,text\nAnn,RT @bob: hi @cy\nbob,thanks @ann and @ANN (me@example.org)\n")
    assert read_edges(path, notices=notices).rows() == [
        ("Ann", "bob", "repost", 1),
        ("bob", "Ann", "mention", 1),
    ]


def test_posts_with_no_header_are_not_taken_for_edges(save, notices):
    path = save("".join(f"{n},user{n},what a day it was @user{n + 1}\n" for n in range(100, 110)))
    assert read_edges(path, notices=notices).row(0) == ("user100", "user101", "mention", 1)


@pytest.fixture
def workbook(tmp_path):
    def write(**sheets):
        with xlsxwriter.Workbook(tmp_path / "book.xlsx", {"default_date_format": "yyyy-mm-dd"}) as book:
            for title, rows in sheets.items():
                sheet = book.add_worksheet(title)
                for place, row in enumerate(rows):
                    sheet.write_row(place + 1, 1, row)
        return tmp_path / "book.xlsx"

    return write


def test_a_workbook_as_people_keep_it(workbook, notices, said):
    rows = [["Coffee study"], [], ["ID", "Text", "Date"], [12, "NA", date(2024, 2, 1)], [], [1.54e18, 0.25]]
    posts = read_posts(workbook(About=[["Made in March"]], Data=rows), notices=notices)
    assert posts[:, :4].rows() == [
        ("12", "NA", None, datetime(2024, 2, 1, tzinfo=UTC)),
        (None, "0.25", None, None),
    ]
    assert "rounded" in said() and "'Data'" in said()


def test_two_likely_sheets(workbook, streamed):
    path = workbook(May=[["text"], ["a"]], June=[["text"], ["b"]])
    with pytest.raises(InputError, match=r"'May', 'June'.*`sheet`"):
        streamed(path)
    assert [streamed(path, sheet=sheet).item() for sheet in ("june", "1")] == ["b", "a"]

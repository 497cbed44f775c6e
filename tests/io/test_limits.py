import gzip
import io
import subprocess
import sys
import zipfile

import polars as pl
import pytest
import xlsxwriter
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from moodgraph import InputError
from moodgraph.io import Notices, read_edges, read_posts, write_table

# The child caps its own CPU time and heap, then tries each file.
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
import moodgraph
for path in sys.argv[1:]:
    try:
        print("read", moodgraph.read_posts(path).height)
    except moodgraph.InputError as error:
        print(error)
"""


def endless(start, filler):
    """Two gigabytes, in a file of two megabytes."""
    return gzip.compress(start) + gzip.compress(filler * (1 << 24), 1) * 128


def oversized_member():
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("data/tweets.js", "window.YTD.tweets.part0 = []")
        archive.filelist[0].file_size = 3 << 30
    return packed.getvalue()


def far_cell():
    with xlsxwriter.Workbook(packed := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "text")
        sheet.write("XFD1048576", "far")
    return packed.getvalue()


def test_past_a_limit_comes_a_quick_refusal_in_little_memory(save):
    files = {
        "line.txt.gz": (endless(b"a", b"a"), "64 MB"),
        "cell.csv.gz": (endless(b'id,text\n1,"', b"\n"), "64 MB"),
        "line.jsonl.gz": (endless(b'{"text":"', b"a"), "64 MB"),
        "array.json.gz": (endless(b'[{"text":"a"},', b" "), "64 MB"),
        "blank.csv.gz": (endless(b"", b"\n"), "blank space"),
        "deep.jsonl": ('{"text":"a","n":' + "[" * 100_000 + "]" * 100_000 + "}", "200 levels"),
        "deeper_than_stated.jsonl": ('{"text":"a","n":' + "[" * 300 + "]" * 300 + "}", "200 levels"),
        "wide.csv": ("text" + ",a" * 200_000, "5,000 columns"),
        "archive.zip": (oversized_member(), "2 GB"),
        "sparse.xlsx": (far_cell(), "50,000,000 cells"),
    }
    paths = [save(content, name) for name, (content, _) in files.items()]
    run = subprocess.run([sys.executable, "-c", CAPPED, *paths], capture_output=True, text=True, check=True)
    for line, (_, cause) in zip(run.stdout.splitlines(), files.values(), strict=True):
        assert cause in line and "limit" in line


@pytest.mark.parametrize("extension", ["csv", "jsonl"])
def test_a_record_of_several_blocks_is_read_whole(extension, tmp_path):
    frame = pl.DataFrame({"id": ["1", "2", "3"], "text": ["a", 'é😀"\n' * 600_000, "b"]})
    write_table(frame, path := tmp_path / f"long.{extension}")
    assert read_posts(path)["text"].equals(frame["text"])


@pytest.mark.parametrize(
    ("texts", "cause"),
    [(pl.repeat("a", 1_048_576, eager=True), "1,048,575 rows"), (["a" * 32_768], "32,767")],
)
def test_what_a_sheet_cannot_hold_is_refused(texts, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        write_table(pl.DataFrame({"text": texts}), tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())


STARTS = [
    b"",
    b"id,text,date\n",
    b"source\ttarget\n",
    b'{"text":',
    b"[",
    b"\xff\xfe",
    b"\x1f\x8b",
    b"PK\x03\x04",
]
STARTS += [b"PAR1\x15", b"window.YTD.tweets.part0 = [", b'{"meta":{"result_count":1},"data":']
PIECES = st.sampled_from(
    [b'"', b",", b"\t", b"\n", b"\r", b"{", b"}", b"[", b"]", b":", b'"text"', b"1", b"\\", b" "]
)


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    start=st.sampled_from(STARTS),
    pieces=st.lists(st.one_of(PIECES, st.binary(max_size=6)), max_size=25),
    extension=st.sampled_from(["csv", "tsv", "txt", "json", "xlsx", "parquet"]),
)
def test_no_bytes_cause_a_traceback(start, pieces, extension, save):
    path = save(start + b"".join(pieces), f"any.{extension}")
    for read, columns in ((read_posts, ["id", "text"]), (read_edges, ["source", "target"])):
        try:
            assert read(path, notices=Notices()).columns[:2] == columns
        except InputError as error:
            assert "\n" not in str(error)

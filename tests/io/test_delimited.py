import pytest

from moodgraph import InputError
from moodgraph.io import find_column, read_posts, read_table, stream_posts

CLEAN = (
    "id,text,label\n"
    '1542657904481796105,"Très bon café, merci",positive\n'
    "007,I don’t like it at all,negative\n"
    '9,"she said ""fine"" today",neutral\n'
)
ROWS = [
    ("1542657904481796105", "Très bon café, merci", "positive"),
    ("007", "I don’t like it at all", "negative"),
    ("9", 'she said "fine" today', "neutral"),
]
HEADER, BODY = CLEAN.split("\n", 1)


def separated(separator):
    return CLEAN.replace("é, ", "é\0").replace(",", separator).replace("\0", ", ")


SAME = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "doubled cr": CLEAN.replace("\n", "\r\r\n"),
    "no final newline": CLEAN.rstrip(),
    "semicolons": separated(";"),
    "tabs": separated("\t"),
    "pipes": separated("|"),
    "spaces after commas": separated(", "),
    "sep line": "sep=;\n" + separated(";"),
    "title": "Posts about coffee\n\n" + CLEAN,
    "title named like a column": "Tweets,,\n,,\n" + CLEAN,
    "details": "Source,Twitter\nDate,2024-01-31\n\n" + CLEAN,
    "group names": "Key,Written,Coded\n" + CLEAN,
    "empty rows": "\n" + CLEAN.replace("\n007", "\n\n,,\n   \n007") + ",,\n\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "code fence": f"```csv\n{CLEAN}```\n",
    "header spaces": "id ,text , label\n" + BODY,
    "header repeated": CLEAN.replace("\n007", f"\n{HEADER}\n007"),
    **{
        name: CLEAN.encode(name)
        for name in ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
    },
}


@pytest.mark.parametrize("name", SAME)
def test_a_file_as_people_save_it_equals_the_clean_one(name, save, streamed):
    table = streamed(save(SAME[name]))
    assert (table.columns, table.rows()) == (["id", "text", "label"], ROWS)


@pytest.mark.parametrize("name", ["posts.txt", "posts.dat", "POSTS.CSV"])
def test_a_table_is_known_by_its_content(name, save, streamed):
    assert streamed(save(CLEAN, name)).rows() == ROWS


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "a naïve plan"),
        ("cp1252", "it costs £5 – “great”"),
        ("cp1250", "Dziękuję bardzo, świetna obsługa"),
        ("cp1251", "Очень хороший сервис"),
        ("cp1254", "Bugün hava çok güzel değil mi"),
        ("cp932", "今日はとても良い天気です"),
        ("gbk", "今天天气很好我很高兴"),
    ],
)
def test_code_pages(encoding, text, save, streamed, said):
    assert streamed(save(f'id,text\n1,"{text}"\n'.encode(encoding)))["text"].to_list() == [text]
    assert "--encoding" in said()


def test_the_first_odd_byte_comes_after_a_million_rows(save, streamed):
    table = streamed(save(b"id,text\n" + b"1,fine\n" * 1_000_000 + "2,très déçu du café\n".encode("cp1252")))
    assert (table.height, table["text"][-1]) == (1_000_001, "très déçu du café")


def test_a_few_bad_bytes_do_not_spoil_utf8(save, streamed):
    content = (
        "id,text\n1,café 😀\n2,très bien déjà ".encode() + "😀".encode()[:2] + "\n3,déçu\n".encode("cp1252")
    )
    assert streamed(save(content))["text"].to_list() == ["café 😀", "très bien déjà \ufffd", "d\ufffd\ufffdu"]


def test_options_settle_what_is_unclear(save, streamed):
    path = save("a:b\nтак:x\n".encode("koi8-r"))
    table = streamed(path, separator=":", encoding="koi8-r", header=False, text_column="1")
    assert table.rows() == [("a", "b"), ("так", "x")]
    with pytest.raises(InputError, match="`encoding`"):
        streamed(path, encoding="klingon")
    with pytest.raises(InputError, match="`separator`"):
        streamed(path, separator="::")


def test_no_header(save, streamed, notices):
    table = streamed(save(BODY))
    assert table.rows() == ROWS
    assert [find_column(table, role) for role in ("text", "label")] == ["column_2", "column_3"]
    assert read_posts(save(BODY), notices=notices)["id"].to_list() == [row[0] for row in ROWS]


@pytest.mark.parametrize("content", ["ann,for\nbob,against\n", "account;label\nann;for\nbob;against\n"])
def test_labels_with_and_without_a_header(content, save, notices):
    table = read_table(save(content), notices=notices, roles=("account", "label", "target"))
    assert table.to_dicts() == [{"account": "ann", "label": "for"}, {"account": "bob", "label": "against"}]


def test_names_are_not_taken_for_the_text(save):
    with pytest.raises(InputError, match="`text_column`"):
        stream_posts(save("id,name,label\n1,Ann van Dam,strongly agree\n"))


def test_a_survey_question_is_a_header(save, notices):
    path = save("Timestamp,What did you think of it?\n2024-01-31 10:00,it was very good\n")
    assert stream_posts(path, None, notices).text_column == "What did you think of it?"


def test_two_likely_text_columns(save, streamed, notices):
    with pytest.raises(InputError, match=r"'body', 'message'.*`text_column`"):
        streamed(save("body,message\ngood to see,bad to hear\n"))
    assert stream_posts(save("body,comments\ngood to see,12\n"), None, notices).text_column == "body"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("posts.txt", '"Hi", she said\n\n\'=well, no\u2028more\n\n\n'),
        ("posts.csv", "Text\n\"Hi\", she said\n\n''=well, no\u2028more\n\n"),
    ],
)
def test_one_post_per_line(name, content, save, streamed):
    assert streamed(save(content, name)).to_series().to_list() == [
        '"Hi", she said',
        None,
        "'=well, no\u2028more",
    ]


@pytest.mark.parametrize("name", ["posts.txt", "posts.csv"])
def test_commas_in_sentences_are_not_separators(name, save, streamed):
    lines = ["I love it, really", "bad service, never again", "well, ok"]
    assert streamed(save("\n".join(lines), name))["text"].to_list() == lines


def test_stray_quotes_are_text(save, streamed):
    texts = ['a 5" screen', '"hi" and "bye"', '"never closed', "plain", 'a 7" one']
    content = "id,text\n" + "".join(f"{number},{text}\n" for number, text in enumerate(texts))
    assert streamed(save(content))["text"].to_list() == texts


def test_a_tsv_without_quoting_keeps_every_row(save, streamed):
    texts = ["no quote for a long while"] * 500
    texts += ['"opens here', "between", 'closes here"', 'he said "no" twice', '"all quoted"']
    content = "id\ttext\n" + "".join(f"{number}\t{text}\n" for number, text in enumerate(texts))
    assert streamed(save(content, "posts.tsv"))["text"].to_list() == texts


def test_bad_rows_are_named_by_line_and_the_rest_is_read(save, streamed, said, small_blocks):
    good = '1,"two\nlines",a\n' * 100
    path = save(f'id,text,label\n{good}2,too,many,cells\n3,short\n4,,b\n5,"torn')
    with pytest.raises(InputError, match=r"line 202 has 4 cells.*`skip_bad_rows`"):
        streamed(path)
    table = streamed(path, skip_bad_rows=True)
    assert table.rows() == [("1", "two\nlines", "a")] * 100 + [("3", "short", None), ("4", None, "b")]
    assert all(f"line {line}" in said() for line in (202, 203, 205))


def test_many_bad_rows_make_a_short_list(save, streamed, notices):
    assert streamed(save("text,id\n" + "ok,1\nok,1\na,2,b\n" * 2000), skip_bad_rows=True).height == 4000
    assert len(notices.lines()) < 15
    assert "Malformed records skipped: 2,000" in notices.lines()


def test_a_note_far_down_in_an_unnamed_column(save, streamed):
    table = streamed(save("id,text,,\n" + "1,a,,\n" * 300 + "2,b,note,\n"))
    assert (table.columns, table.row(-1)) == (["id", "text", "column_3"], ("2", "b", "note"))


@pytest.mark.parametrize("first", ["window.open = broken", '{"a": 1} it said', "good,content"])
def test_plain_lines_that_start_like_something_else(first, save, streamed):
    lines = [first, "so bad, really", "nice, very"]
    assert streamed(save("\n".join(lines), "posts.txt"))["text"].to_list() == lines


def test_blank_and_repeated_names(save, streamed):
    assert streamed(save(",text,n,n\n0,hi there,1,2\n")).columns == ["column_1", "text", "n", "n_2"]


@pytest.mark.parametrize("content", ["", "id,text\n", "\n\n"])
def test_no_rows(content, save, streamed, said):
    assert streamed(save(content))["text"].to_list() == []
    assert "no posts" in said()

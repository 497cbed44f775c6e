"""Rows in = results + rows left out, and no text changes."""

import random
import re
import tarfile

import polars as pl
import pytest

from moodgraph import InputError
from moodgraph.io import Notices, read_posts, stream_posts, write_table

WORDS = ["the", "tram", "was", "late", "again", "lovely", "café", "naïve", "😀", "@ann", "#rail"]
LAYOUTS = [["id", "text"], ["id", "user", "text"], ["id", "text", "label"], ["Date", "id", "Post Message"]]


def untidy_table(seed):
    """The bytes of a table as a careless program or a person might write it, and its texts."""
    rng = random.Random(seed)
    names, separator, end = rng.choice(LAYOUTS), rng.choice(",,;\t"), rng.choice(["\n", "\r\n"])
    header = separator.join(names)
    lines, texts = ["Posts of May", ""] * (rng.random() < 0.2) + [header], []
    for number in range(rng.randint(3, 25)):
        first, second = (" ".join(rng.choices(WORDS, k=rng.randint(2, 5))) for _ in range(2))
        fault = rng.choice(["none"] * 5 + ["separator", "opens", "closes", "inside", "quoted", "lines"])
        text = cell = {
            "separator": f"{first}{separator} {second}",
            "opens": f'"{first}',
            "closes": f'{first} 15"',
            "inside": f'{first} "so" {second}',
            "quoted": f'{first}{separator} "{second}"',
            "lines": f"{first}{end}{second}{separator} {first}",
        }.get(fault, first)
        if fault in ("quoted", "lines"):
            cell = text = text.replace("\t", ",")
            if separator == "\t":  # A file of tabs either quotes or does not.
                cell = text = text.replace(end, " ")
            else:
                cell = '"' + text.replace('"', '""') + '"'
        own = {"id": str(100 + number), "user": f"u{number % 4}", "label": "neutral", "Date": "2024-05-17"}
        lines.append(separator.join(own.get(name, cell) for name in names))
        texts.append(text)
        lines += rng.choice([[]] * 12 + [[""], [separator * (len(names) - 1)], [header], ["\ufeff" + header]])
    content = end.join(lines) + end
    return content.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"])), texts


def test_generated_untidy_tables(save):
    for seed in range(150):
        content, texts = untidy_table(seed)
        stream = stream_posts(save(content), None, notices := Notices(), match="a")
        read = pl.concat(stream)[stream.text_column].to_list()
        assert read == [text for text in texts if "a" in text], seed
        assert notices.rows_in(len(read)) == len(texts), seed


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ('id,text\n1,Cold, wet,and grim\n2,"Fine", he said\n', ["Cold, wet,and grim", '"Fine", he said']),
        ("id,text,stars\n1,Cold, wet,2\n2,Fine day,5\n", ["Cold, wet", "Fine day"]),
        ('id,text\n1,"Fine\n2,Slow bus\n3,a 9"\n', ['"Fine', "Slow bus", 'a 9"']),
        ('user,text\nann,"Fine\nbob,a 9"\n', ['"Fine', 'a 9"']),
        ('id,text\n1,"Fine\nwell, nearly"\n', ["Fine\nwell, nearly"]),
        ('id,text\n1,"It cost\n2,000 pounds"\n', ["It cost\n2,000 pounds"]),
        ('id,text\n1,Fine day\ufeff"id","text"\n'.replace('"', "") + "2,Slow bus", ["Fine day", "Slow bus"]),
        ('id,text\n1,"Open day\n3/14/25,5 pm"\n', ["Open day\n3/14/25,5 pm"]),
        ("Review\nFine day\nReview\nSlow bus\n", ["Fine day", "Slow bus"]),
    ],
)
def test_what_is_clear_is_mended(content, texts, save, notices):
    assert read_posts(save(content), notices=notices)["text"].to_list() == texts


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,user,text\n1,ann,Fine day\n2,Smith, Jo,Slow bus\n", "line 3"),
        ("id,text\n1,Fine day\n2,Slow bus,negative\n", "line 3"),
        ("id,text\n1,Fine day,ann\n2,Slow bus,bob\n", "line 2"),
        ("id,text\n1,Fine day\ntext,id\nSlow bus,2\n", "another order"),
        ("text,query,text\nFine day,bus,Slow bus\n", "'text' more than once, as columns 1 and 3"),
        ('id,text\n1,"cut off', "No post could be read"),
    ],
)
def test_what_is_unclear_is_refused(content, cause, save, notices):
    with pytest.raises(InputError, match=cause):
        read_posts(save(content), notices=notices)


def test_a_stray_quote_is_named_by_its_line(save, streamed, said):
    streamed(save('Title\n\nid,text\n1,"two\nlines"\n\n2,"Fine\n3,a 9"\n'))
    assert "line 7: a stray quote" in said()


def test_the_summary_accounts_for_every_row(save, notices):
    rows = 'id,text\n1,Fine bus\n2,"{""a"": [1]}"\n3,Slow tram\n4,Late bus\n5,"cut'
    assert read_posts(save(rows), notices=notices, match="bus").height == 2
    notices.leave_out("Unscored, too long")
    headline, *reasons = notices.summary("Scored", 1, "all neutral").splitlines()[1:]
    assert headline == "Scored 1 of 5 posts: all neutral."
    assert [re.search(r": (\d)$", reason)[1] for reason in reasons] == ["1"] * 4


def test_a_summary_of_nothing_is_a_refusal(save, notices):
    assert read_posts(save("id,text\n"), notices=notices).is_empty()
    with pytest.raises(InputError, match="holds no posts"):
        notices.summary("Scored", 0)


def test_a_file_that_reads_alone_reads_in_a_folder(save, streamed, said, tmp_path):
    save([{"text": "rotated"}], "in/a.jsonl.1")
    save("id,text\n1,unnamed\n", "in/b")
    save([{"text": "logged"}], "in/c.log")
    with tarfile.open(tmp_path / "in/d.tar.gz", "w:gz") as archive:
        archive.add(save("text\npacked\n"), "posts.csv")
    save("started at noon\n", "in/e.log")
    assert streamed(tmp_path / "in")["text"].to_list() == ["rotated", "unnamed", "logged", "packed"]
    assert "e.log" in said()


def test_a_folders_own_output_is_skipped_and_may_be_replaced(save, streamed, said, notices, tmp_path):
    posts = read_posts(raw := save("id,text\n1,Fine day\n"))
    scored = posts.with_columns(prediction=pl.lit("positive"), confidence=0.9, note=None)
    for _ in range(2):
        write_table(posts, tmp_path / "converted.csv", [tmp_path])
        write_table(scored, tmp_path / "scored.csv", [tmp_path])
    assert streamed(tmp_path).columns == ["id", "text"]
    assert "scored.csv was skipped" in said()
    raw.unlink()
    (tmp_path / "converted.csv").unlink()
    assert streamed(tmp_path)["prediction"].to_list() == ["positive"]
    with pytest.raises(InputError, match="also an input"):
        write_table(scored, tmp_path / "scored.csv", [tmp_path])


def test_wildcards_need_no_shell(save, streamed, tmp_path):
    paths = [save(f"text\n{name}\n", name) for name in ("a.csv", "b.csv", "[c].tsv")]
    assert streamed(tmp_path / "*.csv")["text"].to_list() == ["a.csv", "b.csv"]
    assert streamed(paths[2]).height == 1
    with pytest.raises(InputError, match="also an input"):
        write_table(pl.DataFrame({"text": ["x"]}), paths[0], [tmp_path / "*.csv"])

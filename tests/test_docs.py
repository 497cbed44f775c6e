"""Run the examples of the README and the manual, on made-up files with the names that they use."""

import gzip
import json
import re
import shlex
import shutil
import zipfile
from pathlib import Path

import polars as pl
import pytest

import moodgraph

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
# These need a running server or Spark, and are run beside their tests.
ELSEWHERE = {"serve.md", "spark.md"}


@pytest.fixture(scope="module")
def files(tmp_path_factory, toy):
    folder = tmp_path_factory.mktemp("docs")
    shutil.copytree(ROOT / "examples", folder / "examples")
    posts = pl.read_csv(folder / "examples" / "posts.csv")
    authors = posts["author"].unique(maintain_order=True).to_list()
    sides = [["for", "against"][number % 2] for number in range(len(authors))]
    tags = (
        pl.col("author").replace_strict(authors, sides).replace({"for": " #voteyes", "against": " #voteno"})
    )
    posts.with_columns(pl.col("text") + tags).write_csv(folder / "posts.csv")
    pl.DataFrame({"account": authors, "label": sides}).write_csv(folder / "labels.csv")
    pl.DataFrame({"source": authors[2:], "target": authors[:-2]}).write_csv(folder / "follows.csv")
    pl.DataFrame({"account": authors, "prediction": sides}).write_csv(folder / "stances.csv")

    for seed, name in enumerate(["labelled", "train", "test", "more-posts"]):
        texts, labels = toy(60, seed)
        moods = pl.Series(labels).replace({"pro": "positive", "anti": "negative", "none": "neutral"})
        pl.DataFrame({"text": texts, "label": moods, "topic": ["a", "b"] * 30}).write_csv(
            folder / f"{name}.csv"
        )
    moodgraph.train(*toy(60), "logistic").save(folder / "my-encoder-model")
    shutil.copytree(folder / "examples", folder / "collected")
    shutil.copytree(folder / "examples", folder / "more")

    rows = posts.select(pl.col("id").cast(pl.String), "text", "created_at", author_id="author")
    rows = rows.with_columns(pl.col("author_id").replace(authors[:2], ["ann", "bo"]))
    page = json.dumps({"data": rows.to_dicts(), "meta": {"result_count": len(rows)}}).encode()
    (folder / "export.jsonl").write_bytes(page)
    (folder / "pages.jsonl.gz").write_bytes(gzip.compress(page))
    tweet = {"id_str": "1", "full_text": "@bo nice one", "created_at": "Mon Mar 04 10:00:00 +0000 2024"}
    with zipfile.ZipFile(folder / "twitter-archive.zip", "w") as archive:
        archive.writestr("data/tweets.js", "window.YTD.tweets.part0 = " + json.dumps([{"tweet": tweet}]))
    return folder


def fill_in(sheet):
    """What the user does between `sample` and `report`."""
    from moodgraph.io import TableWriter, read_table

    table = read_table(sheet)
    with TableWriter(sheet) as writer:
        writer.write(table.with_columns(label=moodgraph.score(table["text"])["prediction"]))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if page.name not in ELSEWHERE], ids=lambda page: page.name
)
def test_examples_run(page, files, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "work"))
    texts, labels, topics = pl.read_csv("labelled.csv")
    names = {"moodgraph": moodgraph, "texts": texts, "labels": labels, "topics": topics}
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(code, names)
            continue
        for line in code.splitlines():
            if line.startswith("moodgraph "):
                run = cli(*shlex.split(line, comments=True)[1:])
                assert run.status == 0, f"{line}\n{run.err}"
                if line.startswith("moodgraph sample"):
                    fill_in("sheet.xlsx")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_scripts_exist(page):
    text = page.read_text("utf-8")
    for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists(), file
        if heading:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
    assert all((ROOT / script).exists() for script in re.findall(r"\b(?:benchmarks|recipes)/\w+\.py", text))

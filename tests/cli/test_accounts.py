import io
import json

import networkx
import polars as pl
import pytest

WORDS = ["safer cycle lanes #ride", "costly parking queues #drive"]


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Two camps of ten. The posts show who reposts whom, and a table who follows whom."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MOODGRAPH_PSEUDONYM_KEY", raising=False)
    posts = [(f"Person{n}", WORDS[n % 2] if n < 14 else WORDS[n % 2].partition("#")[0]) for n in range(20)]
    posts += [(f"Person{n}", f"RT @Outlet{n % 2}: news") for n in range(20)]
    pl.DataFrame(posts, ["author", "text"], orient="row").write_csv("posts.csv")
    labels = "".join(f"@person{n},{['for', 'against'][n % 2]}\n" for n in range(10))
    (tmp_path / "labels.csv").write_text(f"account,label\n{labels}")
    follows = "".join(f"person{n},PERSON{(n + 2) % 20},follow\n" for n in range(20))
    (tmp_path / "edges.csv").write_text(f"source,target,relation\n{follows}")
    return ["accounts", "posts.csv", "--labels", "labels.csv", "--edges", "edges.csv"]


def all_right(table):
    expected = [(f"Person{n}", ["for", "against"][n % 2]) for n in range(20)]
    return sorted(table["account", "prediction"].rows()) == sorted(expected)


def test_accounts_go_to_the_pipe_and_the_summary_to_standard_error(cli, files):
    run = cli(*files)
    assert all_right(pl.read_csv(io.StringIO(run.out)))
    assert "Read 40 of 40 posts: 20 accounts and 40 edges" in run.err
    assert "Relation weights:" in run.err and "follow 0." in run.err and "repost 0." in run.err
    assert "Cross-validated: accuracy 100.0%" in run.err


def test_account_names_need_no_guard(cli, files):
    pl.read_csv("posts.csv").with_columns(author="@" + pl.col("author")).write_csv("posts.csv")
    assert all_right(pl.read_csv(io.StringIO(cli(*files, "--method", "text-only").out)))


def test_a_column_named_platform_changes_nothing(cli, files):
    texts = pl.col("text").str.replace("RT @Outlet0: news", "@Outlet0 see x.com/Outlet1/status/5")
    posts = pl.read_csv("posts.csv").with_columns(texts, id=pl.int_range(40))
    runs = []
    for table in posts, posts.with_columns(platform=pl.lit("web")):
        pl.concat([table, table.tail(3)]).write_csv("posts.csv")
        run = cli(*files, "--method", "graph-only", "-o", "out.csv", "--json")
        runs.append((json.loads(run.out), pl.read_csv("out.csv").rows()))
    assert runs[0] == runs[1]
    assert runs[0][0]["edges"] == {"follow": 20, "quote": 10, "reply": 10, "repost": 10}


def test_folds_compare_methods(cli, files):
    run = cli(*files, "--folds", 2, "--method", "text-only,graph-only", "--json")
    rows = json.loads(run.out)["methods"]
    assert [row["method"] for row in rows] == ["text-only", "graph-only"]
    assert {rows[0][name] for name in ("accuracy", "macro_precision", "macro_recall", "macro_f1")} == {1}
    header = cli(*files, "--folds", 2, "--method", "text-only").out.splitlines()[0]
    assert header == "target,method,accounts,accuracy,precision,recall,f1"


def test_seed_tags_take_several_words(cli, files):
    run = cli(
        "accounts", "posts.csv", "--seed-tags", "for=#ride,#walk", "against=#drive", "-o", "out.parquet"
    )
    assert all_right(pl.read_parquet("out.parquet"))
    assert "14 labels from seed tags are weak" in run.err
    assert "No account wrote the seed tags #walk" in run.err


def test_the_graph_opens_with_every_account_edge_and_awkward_name(cli, files, tmp_path):
    with (tmp_path / "edges.csv").open("a") as edges:
        edges.write('person0,"<a & ""b""\x01>",a&b\nperson0,person2,like\nperson0,person2,like\n')
    assert cli(*files, "--method", "text-only", "--graph", "net.gexf", "-o", "out.csv").status == 0
    graph = networkx.read_gexf("net.gexf")
    assert (len(graph), graph.number_of_edges()) == (23, 42)
    assert '<a & "b"\ufffd>' in graph
    assert (graph.nodes["Person11"]["prediction"], graph.nodes["Person11"]["posts"]) == ("against", 2)
    both = {edge["relation"]: edge["weight"] for edge in graph["Person0"]["Person2"].values()}
    assert both == {"follow": 1, "like": 2}


def test_no_output_names_an_account_under_pseudonyms(cli, files, tmp_path):
    with (tmp_path / "labels.csv").open("a") as labels:
        labels.write("person99,for\n")
    hidden = [*files, "--method", "text-only", "--pseudonymise"]
    run = cli(*hidden, "--graph", "net.gexf", "-o", "out.csv", "--json")
    written = (
        run.out + run.err + (tmp_path / "out.csv").read_text() + (tmp_path / "net.gexf").read_text()
    ).lower()
    assert "match no account" in written and "person" not in written and "outlet" not in written
    names = set(pl.read_csv("out.csv")["account"])
    assert names < set(networkx.read_gexf("net.gexf"))
    assert not names & set(pl.read_csv(io.StringIO(cli(*hidden).out))["account"])


def test_an_export_gives_its_own_edges_and_takes_labels_by_handle(cli, files, tmp_path):
    def post(n):
        author = {"id_str": str(100 + n), "screen_name": f"Person{n}"}
        reply = {"in_reply_to_status_id_str": "5", "in_reply_to_user_id_str": str(100 + (n + 2) % 20)}
        when = "Wed Oct 10 20:19:24 +0000 2018"
        return {"id_str": str(900 + n), "created_at": when, "text": WORDS[n % 2], "user": author, **reply}

    (tmp_path / "export.jsonl").write_text("\n".join(json.dumps(post(n)) for n in range(20)))
    run = cli(
        "accounts",
        "export.jsonl",
        "--labels",
        "labels.csv",
        "--edges",
        "export.jsonl",
        "-o",
        "o.csv",
        "--json",
        "--graph",
        "net.gexf",
    )
    assert networkx.read_gexf("net.gexf").nodes["107"]["label"] == "Person7"
    figures = json.loads(run.out)
    assert figures["edges"] == {"reply": 20}
    assert figures["targets"][0]["labelled"] == {"against": 5, "for": 5}


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["--method", "auto,svm"], "Add --folds"),
        (["--folds", 11], "too few for 11 folds"),
        (["--graph", "net.png"], ".gexf"),
        (["-o", "labels.csv"], "also an input"),
        (["--theta", 1], "--theta has no effect on auto"),
        (["--method", "svm", "--target", "Acme"], "--target has no effect on svm"),
        (["--target", "Acme"], "No post names the target"),
        (["--paper"], "--paper has no effect on auto"),
        (["--folds", 2, "--all-accounts"], "-o FILE"),
        (["--json"], "-o FILE"),
        (["--seed-tags", "for=#a against=#b"], "in one way"),
        (["--label-column", "party"], "no column 'party'"),
    ],
)
def test_faults_end_in_one_line_and_leave_no_file(cli, files, tmp_path, more, message):
    run = cli(*files, *more)
    assert (run.status, run.err.count("\n"), len(list(tmp_path.iterdir()))) == (2, 1, 3)
    assert message in run.err

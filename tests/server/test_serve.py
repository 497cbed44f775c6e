import asyncio
import json
import shlex
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
import uvicorn

import moodgraph
from moodgraph.server import limits
from moodgraph.server.app import create_app
from moodgraph.server.batcher import Batcher, Posts
from moodgraph.server.headers import HeaderLimits
from moodgraph.server.limits import MOST_BODY_BYTES, MOST_POSTS, Allowance, Refusal

POSTS = [
    "so good",
    "",
    None,
    "two\nlines\u2028of rubbish",
    "cut off \ud83d",
    "x" * 30_001,
    "ძალიან ცუდი",
    "😍",
]


def results(texts):
    return moodgraph.score(texts).drop("text").to_dicts()


def same(found, expected):
    return found == [pytest.approx(row, abs=1e-5) for row in expected]


def test_results_equal_those_in_python(server):
    status, answer = server.ask("/score", {"texts": POSTS})
    assert status == 200
    assert same(answer["results"], results(POSTS))
    assert server.ask("/score", {"texts": []}) == (200, {"results": []})
    assert server.ask("/score", {"texts": [float("nan")]})[1]["results"][0]["note"] == "no text"
    assert server.ask("/explain", {"text": "awful app"}) == (200, moodgraph.load().explain("awful app"))
    assert server.ask("/health") == (200, {"status": "ok", "queued_posts": 0})


def test_concurrent_requests_each_get_their_own_results(server):
    asked = [[f"{'great ' * number}but late", "awful"][: 1 + number % 2] for number in range(64)]
    with ThreadPoolExecutor(16) as pool:
        answers = list(pool.map(lambda texts: server.ask("/score", {"texts": texts})[1], asked))
    assert all(same(answer["results"], results(texts)) for texts, answer in zip(asked, answers, strict=True))


def test_tasks_and_targets_give_what_python_gives(start, tasks_folder, tasks_model):
    server, texts = start("--model", str(tasks_folder)), ["acme is great but bolt is awful", "i hate @b"]
    questions = [{"tasks": "all"}, {"tasks": ["irony"]}, {"target": ["acme", "bolt=@b"]}, {}] * 3
    with ThreadPoolExecutor(6) as pool:
        answers = pool.map(lambda asked: server.ask("/score", {"texts": texts} | asked)[1], questions)
        for asked, answer in zip(questions, answers, strict=True):
            assert same(answer["results"], tasks_model.score(texts, **asked).drop("text").to_dicts())
    pairs = server.ask("/score", {"texts": texts[:1] * 2, "target_column": ["bolt", "acme"]})[1]["results"]
    assert [row["prediction"] for row in pairs] == ["negative", "positive"]
    for wrong in {"tasks": "mood"}, {"tasks": 3}, {"target": ""}, {"target_column": ["one"]}:
        assert server.ask("/score", {"texts": texts} | wrong)[0] == 422


def test_waiting_requests_share_a_batch(monkeypatch):
    model, sizes = moodgraph.load(threads=1), []
    scoring = model.results
    monkeypatch.setattr(model, "results", lambda texts, *more: sizes.append(len(texts)) or scoring(texts))

    async def ask():
        batcher = Batcher(model)
        return await asyncio.gather(*(batcher.score(Posts(["fine"], model.query(), [])) for _ in range(20)))

    assert len(asyncio.run(ask())) == 20
    assert sizes == [20]


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/score", b"{texts", 422, "not JSON"),
        ("/score", b"[" * 100_000, 422, "not JSON"),
        ("/score", b'{"texts": ["\xe9"]}', 422, "UTF-8"),
        ("/score", b'["a post"]', 422, "list of texts"),
        ("/score", {"texts": "a post"}, 422, "list of texts"),
        ("/score", {"texts": ["a", {"b": 1}]}, 422, "texts[1]"),
        ("/score", {"texts": ["a"] * (MOST_POSTS + 1)}, 422, "5,000"),
        ("/score", b" " * (MOST_BODY_BYTES + 1), 413, "4,000,000"),
        ("/score", [b" " * MOST_BODY_BYTES, b" "], 413, "4,000,000"),
        ("/explain", {"texts": ["a"]}, 422, "no text"),
        ("/explain", {"text": " "}, 422, "not scored"),
    ],
    ids=range(11),
)
def test_refusals_give_a_reason(server, path, body, status, cause):
    found, answer = server.ask(path, body)
    assert found == status
    assert cause in answer["detail"]


def test_without_a_token_only_local_names_are_answered(server):
    assert server.ask("/score", {"texts": []}, Host="localhost:1")[0] == 200
    assert server.ask("/score", {"texts": []}, Host="localhost.example.org")[0] == 403


def test_the_description_matches_the_answers(server):
    described = server.ask("/openapi.json")[1]["paths"]

    def fields(path):
        return described[path]["post"]["responses"]["200"]["content"]["application/json"]["schema"][
            "properties"
        ]

    assert (
        list(fields("/score")["results"]["items"]["properties"])
        == moodgraph.score(["fine"], tasks="all").columns[1:]
    )
    assert list(fields("/explain")) == list(moodgraph.load().explain("fine"))


def test_a_token_guards_scoring_and_nothing_private_is_logged(start):
    server = start(MOODGRAPH_TOKEN="open-sesame")
    body = {"texts": ["my private words"], "text": "my private words"}
    for path in "/score", "/explain":
        assert server.ask(path, body)[0] == 401
        assert server.ask(path, body, Authorization="Bearer open-s\xe9same")[0] == 401
        assert server.ask(f"{path}?q=private", body, Authorization="Bearer open-sesame")[0] == 200
    assert server.ask("/score", b"private", Authorization="Bearer open-sesame")[0] == 422
    assert server.ask("/health")[0] == 200
    assert server.stop() == ""


def test_refusals_to_start(cli, server, monkeypatch):
    monkeypatch.delenv("MOODGRAPH_TOKEN", raising=False)
    for options, cause in [
        (["--host", "0.0.0.0"], "MOODGRAPH_TOKEN"),
        (["--token", "short"], "8 or more"),
        (["--port", server.port], "in use"),
    ]:
        run = cli("serve", *options)
        assert run.status == 2
        assert cause in run.err


def test_a_full_queue_refuses_and_sigterm_answers_what_was_taken(start):
    server = start("--max-queue", "10", "--threads", "1")
    slow = {"texts": [f"post {number} " + "a b " * 190 for number in range(MOST_POSTS)]}
    with ThreadPoolExecutor() as pool, server.connect() as half_sent:
        body = json.dumps({"texts": []}).encode()
        half_sent.request("POST", "/score", body[:5], {"Content-Length": len(body)})
        taken = pool.submit(server.ask, "/score", slow)
        while not server.ask("/health")[1]["queued_posts"]:
            assert not taken.done()
        status, answer = server.ask("/score", {"texts": ["one more"]})
        assert (status, answer["detail"][:17]) == (503, "The queue is full")
        server.process.terminate()
        assert len(taken.result()[1]["results"]) == MOST_POSTS
        time.sleep(0.3)  # long enough for it to leave, were it not waiting
        half_sent.send(body[5:])
        assert half_sent.getresponse().status == 200
    assert server.process.wait(30) == 0


def test_an_allowance_is_given_back():
    allowance = Allowance(10, "posts")
    with allowance.share() as first:
        first(8)
        with pytest.raises(Refusal), allowance.share() as second:
            second(2)
            second(1)
        assert allowance.used == 8
    assert allowance.used == 0


def test_the_pages_work_offline_and_keep_text_as_text(server, browser):
    page, fetched = browser.new_page(), []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto(server.url)
    page.fill("#post", "<b>lovely</b> day")
    page.click("button")
    page.locator("#tokens span").first.wait_for()
    assert page.inner_text("#verdict") == "positive"
    assert page.inner_text("#tokens").replace(" ", "") == "<b>lovely</b>day"
    page.click("text=The API")
    page.get_by_text("One result for each post").wait_for()
    assert all(url.startswith((server.url, "data:")) for url in fetched)


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_the_manuals_examples(server):
    lines = (Path(__file__).parents[2] / "docs" / "serve.md").read_text("utf-8").splitlines()
    examples = [line.replace(":8000", f":{server.port}") for line in lines if line.startswith("curl ")]
    answers = [
        subprocess.check_output([*shlex.split(line), "--silent", "--noproxy", "*"]) for line in examples
    ]
    assert [next(iter(json.loads(answer))) for answer in answers] == ["results", "text", "status"]


def test_the_page_shows_tasks_and_says_why_a_post_is_unscored(start, tasks_folder, browser):
    page = browser.new_page()
    page.goto(start("--model", str(tasks_folder)).url)
    page.fill("#post", "i hate acme and i am furious but bolt is great")
    page.fill("#target", "bolt")
    page.click("button")
    page.locator("#tokens span").first.wait_for()
    assert page.inner_text("#verdict") == "positive"
    assert "anger" in page.inner_text("#others")
    page.fill("#target", "dune")
    assert page.inner_text("#verdict") == page.inner_text("#others") == ""
    page.click("button")
    page.get_by_text("The post does not name the target").wait_for()
    assert page.inner_text("#verdict") == "Not scored"


@pytest.mark.parametrize(
    "sent",
    [
        b"",
        b"GET / HTTP/1.1\r\nA: b",
        b"GET /health HTTP/1.1\r\n\r\n|\r\n",
        b"GET / HTTP/1.1\r\nA: " + b"b" * 70_000,
    ],
    ids=["silent", "unfinished", "after a request", "huge"],
)
def test_a_header_that_never_ends_closes_its_connection(sent, tasks_model, monkeypatch):
    monkeypatch.setattr(limits, "HEADER_SECONDS", 0.3 if len(sent) < 100 else 60)
    config = uvicorn.Config(create_app(tasks_model), http=HeaderLimits, timeout_keep_alive=60, ws="none")

    async def closes():
        loop, state = asyncio.get_running_loop(), uvicorn.server.ServerState()
        async with await loop.create_server(
            lambda: HeaderLimits(config, state, {}), "127.0.0.1", 0
        ) as server:
            reader, writer = await asyncio.open_connection(*server.sockets[0].getsockname())
            for part in sent.split(b"|"):
                writer.write(part)
                await asyncio.sleep(0.1)
            with suppress(ConnectionError):
                await asyncio.wait_for(reader.read(), 20)
            writer.close()
        return not state.connections

    with ThreadPoolExecutor() as pool:  # the browser's driver may be running a loop in this thread
        assert pool.submit(asyncio.run, closes()).result()

"""The pages in a real browser."""

import random
from datetime import date
from xml.etree import ElementTree

import numpy as np
import pytest

from moodgraph.report.training_page import write_training_page
from moodgraph.stats.metrics import measure

MARKUP = "</script><img src=x onerror=alert(1)>\"'{{7*7}}"
# Words that mean something to JavaScript or Vega.
AWKWARD = ["__proto__", "constructor", "a.b[0]\\"]


def wait_for_charts(page):
    for chart in page.locator(".chart").all():
        width = chart.evaluate("place => place.clientWidth")
        chart.and_(page.locator(f'[data-drawn="{width}"]')).wait_for(state="attached")


@pytest.fixture
def visit(browser):
    """Open a page and see that its charts, at least `charts`, all draw. Nothing may be logged or fetched."""
    page, trouble = browser.new_page(timezone_id="Pacific/Honolulu"), []
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", trouble.append)
    page.set_default_timeout(120_000)
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))

    def go(path, charts):
        page.on(
            "request",
            lambda request: request.url.startswith((path.as_uri(), "blob:")) or trouble.append(request.url),
        )
        page.goto(path.as_uri())
        wait_for_charts(page)
        marks = "charts => charts.map(chart => chart.querySelectorAll('.role-mark > path').length)"
        drawn = page.locator(".chart").evaluate_all(marks)
        assert (len(drawn) >= charts, min(drawn) > 0) == (True, True), drawn
        assert page.locator("img, iframe, .chart a").count() == 0
        assert "NaN" not in page.locator("main").inner_html()
        return page

    yield go
    page.close()
    assert trouble == []


def shown_posts(page):
    return page.locator("#behind .post p").all_inner_texts()


def test_exploring_the_example_report(cli, visit, examples, tmp_path):
    cli("report", examples, "--by", "topic", "--topics", 3, "-o", tmp_path / "page.html")
    page = visit(tmp_path / "page.html", charts=12)
    assert page.locator("#posts .post mark").count() > 5
    assert page.locator("figure:has(.chart):not(:has(details table))").count() == 0

    page.locator("#groups svg").get_by_text("#commute").click()
    assert shown_posts(page) and all("#commute" in post.lower() for post in shown_posts(page))
    page.keyboard.press("Escape")
    assert page.locator("#behind").is_hidden()
    for mark in "#time .mark-rect", "#topics .mark-rect", "#words .mark-rect", "#hashtags .dots":
        page.locator(f"{mark} > path").first.dispatch_event("click")
        assert shown_posts(page), mark
        if mark == "#words .mark-rect":
            word = page.locator("#behind h3").inner_text()
            assert all(word in post.lower() for post in shown_posts(page))
        page.get_by_label("Close").click()

    # A point stands on its date.
    point, tick = (
        page.locator("#time .mark-symbol > path[opacity='0']").first,
        page.locator("#time svg").first.get_by_text("3 Mar", exact=True),
    )
    middles = [box["x"] + box["width"] / 2 for box in (point.bounding_box(), tick.bounding_box())]
    assert middles[0] == pytest.approx(middles[1], abs=2)

    saved = {}
    for kind in "SVG", "PNG":
        with page.expect_download() as download:
            page.locator("#groups .save").first.get_by_text(kind).click()
        saved[kind] = download.value.path().read_bytes()
    assert saved["PNG"].startswith(b"\x89PNG") and len(saved["PNG"]) > 10_000
    assert {"Shares by topic", "negative", "positive"} <= set(ElementTree.fromstring(saved["SVG"]).itertext())

    page.set_viewport_size({"width": 360, "height": 700})
    page.locator("details").evaluate_all("all => all.forEach(one => one.open = true)")
    wait_for_charts(page)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert (
        page.locator(".scroll").evaluate_all(
            "all => all.filter(box => box.scrollWidth > box.clientWidth).length"
        )
        == 0
    )
    page.locator("#shares .mark-rect > path").first.click(position={"x": 5, "y": 3})
    assert "%" in page.locator("#behind h3").inner_text()
    page.emulate_media(media="print")
    assert page.locator(".save:visible, nav:visible, #behind:visible").count() == 0


def test_tasks_and_targets_have_sections(cli, visit, tasks_folder, tmp_path):
    rows = [
        f"{['acme', 'zeta'][row % 2]} is {['good', 'bad', 'here'][row % 3]} {row},"
        f"{row // 30},2024-01-0{1 + row % 5}"
        for row in range(60)
    ]
    (tmp_path / "posts.csv").write_text("\n".join(["text,shop,date", *rows]))
    options = "--tasks", "all", "--target", "acme", "--target", "zeta", "--by", "shop", "--no-quotes"
    run = cli("report", tmp_path / "posts.csv", "-m", tasks_folder, *options, "-o", tmp_path / "page.html")
    assert run.status == 0, run.err
    page = visit(tmp_path / "page.html", charts=15)
    assert {"Targets", "Emotion", "Toxicity", "Irony"} <= set(page.locator("h2").all_inner_texts())
    assert "Shares by shop, toward zeta" in page.locator("#targets h3").all_inner_texts()
    page.locator("#targets .mark-rect > path").first.dispatch_event("click")
    assert ("of 30 posts" in page.locator("#behind").inner_text(), shown_posts(page)) == (True, [])


def test_markup_stays_text(cli, visit, scored, tmp_path):
    labels = [MARKUP, *AWKWARD]
    path = scored(
        [MARKUP] * 40 + AWKWARD * 20,
        labels,
        text=[f"{MARKUP} #__proto__ #constructor @constructor {row}" for row in range(100)],
        author=labels * 25,
        lang=labels * 25,
        created_at=[date(2024, 1, 1 + row // 20) for row in range(100)],
        **{f"by {MARKUP}": labels * 25},
    )
    quoted = '"' + MARKUP.replace('"', '""') + '"'
    (tmp_path / "accounts.csv").write_text(
        f"account,target,prediction\n{quoted},{quoted},{quoted}\nconstructor,{quoted},__proto__\n"
    )
    (tmp_path / "sheet.csv").write_text(
        "text,label\n"
        + "".join(
            f'{quoted[:-1]} #__proto__ #constructor @constructor {row}",{quoted}\n'
            for row in random.Random(0).sample(range(100), 25)
        )
    )
    options = "--by", f"by {MARKUP}", "--title", MARKUP, "--checked", tmp_path / "sheet.csv", "--show-names"
    run = cli("report", path, *options, "--accounts", tmp_path / "accounts.csv", "-o", tmp_path / "page.html")
    assert run.status == 0, run.err
    page = visit(tmp_path / "page.html", charts=10)
    for place in "h1", ".card", ".post", "#groups h3", "#accounts h3":
        assert MARKUP in page.locator(place).first.inner_text()
    assert "</script><img" in page.locator("#shares svg").text_content()
    assert "</script><img" in page.locator("#accounts svg").last.text_content()
    page.locator("#groups .mark-rect > path").first.hover(position={"x": 5, "y": 12})
    assert MARKUP in page.locator("#vg-tooltip-element.visible").inner_text()
    page.locator("#groups .mark-rect > path").first.click(position={"x": 5, "y": 12})
    assert MARKUP in shown_posts(page)[0]
    with page.expect_download() as download:
        page.locator("#groups .save").first.get_by_text("SVG").click()
    picture = ElementTree.parse(download.value.path())
    assert not [node for node in picture.iter() if node.tag.endswith(("script", "img"))]
    assert page.locator("img").count() == 0
    # The reader's own time zone does not move the days.
    assert "31 Dec" not in page.locator("#time svg").first.text_content()


def test_many_labels_and_right_to_left_posts(cli, visit, scored, tmp_path):
    labels = [f"mood {number}" for number in range(14)]
    path = scored(
        [*labels * 2, "mood 9"],
        labels,
        text=[f"@ann صباح الخير {row}" for row in range(29)],
        shop=["a"] * 28 + ["b"],
    )
    cli("report", path, "--by", "shop", "-o", tmp_path / "page.html")
    page = visit(tmp_path / "page.html", charts=2)
    assert page.locator("#shares tbody th").first.text_content() == "mood 9"
    bars = page.locator("#groups svg").first.text_content()
    assert ("1 of 1" in bars, "100%" in bars) == (True, False)
    assert "6 smaller classes" in page.locator("#groups .key").first.inner_text()
    assert page.locator(".post p").first.get_attribute("dir") == "rtl"


def test_training_pictures(visit, tmp_path):
    metrics = measure(
        np.arange(30) % 3, np.random.default_rng(0).dirichlet([1] * 3, 30), [MARKUP, *AWKWARD[:2]]
    )
    check = {"loss": 0.9, "validation_loss": 1.0, "accuracy": 0.5, "macro_f1": 0.4}
    matrix = {"names": [MARKUP, "constructor"], "matrix": [[1, float("nan")], [-0.2, 1]]}
    details = {"explained_variance": [0.3, 0.1], "correlations_before": matrix, "correlations_after": matrix}
    history = [check | {"epoch": epoch} for epoch in (1, 2, 3, 1, 2)]
    models = {
        MARKUP: {"metrics": metrics, "history": history, "details": details},
        "svm": {"metrics": metrics},
    }
    write_training_page(tmp_path / "page.html", models)
    page = visit(tmp_path / "page.html", charts=10)
    assert page.locator("h2").all_inner_texts() == [MARKUP, "svm"]
    assert page.locator('[aria-label="Reliability diagram"] .mark-line > path').count() == 2 * (1 + 3)
    lines = page.locator('[aria-label="Learning curve: loss"] .mark-line > path')
    assert sorted(line.get_attribute("d").count(",") for line in lines.all()) == [2, 2, 3, 3]


def test_evaluate_writes_its_page(cli, tmp_path):
    (tmp_path / "posts.csv").write_text("text,label\nI love it,positive\nI hate it,negative\n")
    assert cli("evaluate", tmp_path / "posts.csv", "--page", tmp_path / "page.html").status == 0
    page = (tmp_path / "page.html").read_text()
    assert all(words in page for words in ("2 labelled posts", "Confusion matrix", "Reliability diagram"))

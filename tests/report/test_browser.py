"""The pages in a real browser."""

from datetime import date

import pytest

import moodgraph
from moodgraph.report.training_page import write_training_page

MARKUP = "</script><img src=x onerror=alert(1)>\"'{{7*7}}"
# Words that mean something to JavaScript or Vega.
AWKWARD = ["__proto__", "constructor", "a.b[0]\\"]


def wait_for_charts(page):
    for chart in page.locator(".chart").all():
        width = chart.evaluate("place => place.clientWidth")
        chart.and_(page.locator(f'[data-drawn="{width}"]')).wait_for(state="attached")


@pytest.fixture
def visit(browser):
    """Open a page and see that every chart draws. In the end, nothing may have been logged or fetched."""
    page, trouble = browser.new_page(timezone_id="Pacific/Honolulu"), []
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", trouble.append)
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))

    def go(path, charts):
        page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))
        page.goto(path.as_uri())
        wait_for_charts(page)
        marks = "charts => charts.map(chart => chart.querySelectorAll('.role-mark > path').length)"
        drawn = page.locator(".chart").evaluate_all(marks)
        assert (len(drawn), min(drawn) > 0) == (charts, True)
        assert page.locator("img, iframe, .chart a").count() == 0
        assert "NaN" not in page.locator("main").inner_html()
        return page

    yield go
    page.close()
    assert trouble == []


def test_the_example_report_wide_and_narrow(cli, visit, examples, tmp_path):
    cli("report", examples, "-o", tmp_path / "page.html")
    page = visit(tmp_path / "page.html", charts=10)
    assert page.locator("#posts .post mark").count() > 5
    assert "#commute" in page.locator("#hashtags svg").text_content()
    page.set_viewport_size({"width": 360, "height": 700})
    wait_for_charts(page)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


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
            for row in range(0, 100, 4)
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
    assert page.locator("img").count() == 0
    # The reader's own time zone does not move the days.
    assert "31 Dec" not in page.locator("#time svg").first.text_content()


def test_many_labels_and_right_to_left_posts(cli, visit, scored, tmp_path):
    labels = [f"mood {number}" for number in range(14)]
    path = scored(labels * 2, labels, text=[f"@ann صباح الخير {row}" for row in range(28)])
    cli("report", path, "-o", tmp_path / "page.html")
    page = visit(tmp_path / "page.html", charts=2)
    assert "6 smaller classes" in page.locator("#groups .key").inner_text()
    assert page.locator(".post p").first.get_attribute("dir") == "rtl"


def test_training_pictures(visit, tmp_path):
    metrics = moodgraph.load().manifest["metrics"] | {"labels": [MARKUP, *AWKWARD[:2]]}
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
    lines = page.locator('[aria-label="Learning curve: loss"] .mark-line > path')
    assert sorted(line.get_attribute("d").count(",") for line in lines.all()) == [2, 2, 3, 3]


def test_evaluate_writes_its_page(cli, tmp_path):
    (tmp_path / "posts.csv").write_text("text,label\nI love it,positive\nI hate it,negative\n")
    assert cli("evaluate", tmp_path / "posts.csv", "--page", tmp_path / "page.html").status == 0
    page = (tmp_path / "page.html").read_text()
    assert all(words in page for words in ("2 labelled posts", "Confusion matrix", "Reliability diagram"))

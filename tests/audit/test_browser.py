"""The report in headless Chromium, from a local file."""

import json
import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from evidence_rules import AssistantMessage

from .samples import (
    BACKED,
    FIXTURES,
    MARKUP,
    SECRET,
    SILENT,
    STALE,
    TWO_RULES,
    conversation,
    write,
    write_document,
    write_odd,
    write_without_results,
)

pytestmark = pytest.mark.report

CHROMIUM = shutil.which(os.environ.get("CHROMIUM", "chromium"))
FLAGS = "disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    assert CHROMIUM, "Chromium is not on the PATH: run .ci/report"
    environment = {"HOME": str(tmp_path_factory.mktemp("browser")), "PATH": os.environ["PATH"]}
    with sync_playwright() as playwright:
        flags = [f"--{flag}" for flag in FLAGS.split()]
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=flags, env=environment)


@pytest.fixture
def report(browser, cli):
    """Opens a report. A page that logs anything, raises, or asks for another file fails the test."""
    page, complaints = browser.new_page(viewport={"width": 1200, "height": 900}), []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda complaint: complaints.append(complaint))
    page.set_default_timeout(10_000)
    page.on("request", lambda request: request.url.endswith("/report.html") or complaints.append(request.url))

    def opened(*arguments):
        outcome = cli("audit", *arguments, "--format", "html")
        assert "internal error" not in outcome.err
        Path("report.html").write_text(outcome.out)
        page.goto(Path("report.html").resolve().as_uri())
        return page

    opened.complaints = complaints
    yield opened
    page.close()
    assert complaints == []


def names(page):
    return [Path(path).stem for path in page.locator("article h2").all_text_contents()]


def box(locator):
    return locator.evaluate("node => node.getBoundingClientRect().toJSON()")


def test_a_stale_check_stands_out_and_its_evidence_is_one_click_away(report):
    page = report(FIXTURES / "session.jsonl")
    expect(page.locator(".timeline .after-stale")).to_have_text(["pyteststale", "shipping.py", "unbacked"])
    expect(page.locator(".evidence")).to_have_count(0)
    page.locator("button.claim.unbacked").click()
    expect(page.locator(".evidence .reason")).to_contain_text("src/shipping.py changed after pytest -q ran")
    expect(page.locator(".evidence .line")).to_have_text(["line 20", "line 23"])
    expect(page.locator(".cited")).to_have_count(3)
    page.locator("button.claim.backed").press("Enter")
    expect(page.locator("details[open] .evidence .line")).to_have_text(["line 10", "line 12"])


def test_totals_are_those_of_the_json(report, cli):
    totals, page = cli("audit", FIXTURES, "--format", "json").records[-1]["totals"], report(FIXTURES)
    expect(page.locator(".verdicts b")).to_have_text([str(totals[key]) for key in ("unbacked", "unknown", "backed")])
    expect(page.locator("#by-rule button")).to_have_text(list(totals["rules"]))
    expect(page.locator("#by-harness button")).to_have_text(list(totals["adapters"]))
    expect(page.locator("button.claim.unbacked")).to_have_count(totals["unbacked"])


def test_filters(report):
    page = report(write("good.jsonl", BACKED), write("stale.jsonl", STALE), FIXTURES / "session.jsonl", "gone")
    assert names(page) == ["gone", "stale", "session", "good"]
    page.select_option("[name=order]", "given")
    assert names(page) == ["good", "stale", "session", "gone"]
    page.click(".verdicts .backed")
    assert names(page) == ["good", "session"]
    page.click(".verdicts .backed")
    page.click("#by-rule button")
    assert names(page) == ["stale", "session"]
    page.select_option("[name=harness]", "events")
    assert (names(page), page.inner_text("#count")) == (["stale"], "1 of 4 transcripts")
    page.click("[type=reset]")
    expect(page.locator("article")).to_have_count(4)
    page.fill("[name=search]", "SHIPPING.py")
    assert names(page) == ["session"]
    page.fill("[name=search]", "nothing like it")
    expect(page.locator("#transcripts")).to_have_text("No transcript matches.")


def test_transcript_text_is_only_text(report):
    page = report(write_odd("<u>a.jsonl"))
    page.click("button.claim")
    expect(page.locator(".evidence")).to_contain_text(MARKUP)
    expect(page.locator("article h2")).to_have_text("<u>a.jsonl")
    assert page.locator("img, u, #census i").count() == 0 and SECRET not in page.content()


def test_the_policy_would_stop_markup_from_being_parsed(report):
    attempt = "() => { try { document.body.innerHTML = '<b>'; } catch (error) { return error.name; } }"
    page = report(write("a.jsonl", SILENT))
    with page.expect_console_message():
        assert page.evaluate(attempt) == "TypeError"
    report.complaints.clear()


def test_advice(report):
    Path("script.json").write_text('{"*_kind": "tests", "*_target": "deliverable"}')
    page = report(
        write("a.jsonl", f"{SILENT}\n{STALE}"), "--every-message", "--advisor", "fake:script.json", "--assisted"
    )
    page.click("button.claim.not_a_claim")
    expect(page.locator(".group.advice")).to_contain_text(["tests, target deliverable", "assisted"])


def test_light_dark_and_narrow(report):
    page, backgrounds = report(FIXTURES), []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        backgrounds.append(page.evaluate("+getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]"))
    assert backgrounds[0] > 200 and backgrounds[1] < 50
    page.set_viewport_size({"width": 390, "height": 800})
    page.click("button.claim")
    expect(page.locator(".actions")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_an_open_claim_shows_the_message_each_command_and_its_output(report):
    output = f"\x1b[1mcollected 3 items\x1b[0m\nsigned in with {SECRET}\n3 passed in 0.1s"
    page = report(
        write("a.jsonl", conversation("\U0001f6d2 The cart is **slow**.\n\nAll tests pass.\n\nNext?", output))
    )
    page.click("button.claim")
    expect(page.locator(".said")).to_have_text("\U0001f6d2 The cart is slow. All tests pass. Next?")
    expect(page.locator(".said mark.backed").last).to_have_text("All tests pass.")
    expect(page.locator(".group li > code")).to_have_text(["changed src/calc.py", "pytest"])
    assert page.inner_text("pre") == "$ pytest\n\ncollected 3 items\nsigned in with REDACTED\n3 passed in 0.1s"


def test_a_reload_keeps_the_filters_and_the_open_claim(report):
    page = report(write("good.jsonl", BACKED), write("stale.jsonl", STALE))
    page.fill("[name=search]", "tests")
    page.select_option("[name=verdict]", "unbacked")
    page.click(".message summary")
    page.wait_for_url("**claim=*")
    page.reload()
    assert (names(page), page.input_value("[name=search]")) == (["stale"], "tests")
    expect(page.locator(".evidence .reason")).to_be_in_viewport()


def test_a_link_leads_to_its_claim_however_far_down(report):
    page = report(*[write("a.jsonl", STALE)] * 60, write("last.jsonl", BACKED))
    page.fill("[name=search]", "last")
    page.click("button.claim")
    link = page.get_by_role("link", name="Link to this claim").evaluate("link => link.href")
    page.goto("about:blank")
    page.goto(link)
    assert page.inner_text("#count") == "61 transcripts"
    expect(page.locator("article:has(.evidence) h2")).to_have_text("last.jsonl")
    expect(page.locator(".said")).to_be_in_viewport()


def test_an_address_from_another_report_hides_nothing(report):
    page = report(write("a.jsonl", STALE))
    page.goto(f"{page.url}#rule=gone&claim=gone&other=1")
    page.reload()
    assert names(page) == ["a"]


@pytest.mark.parametrize(
    "sought",
    ["All tests pass in src/calc.py", "\u201cAll tests pass", "**All tests** pass", "calc.py ALL", "bold.jsonl:7"],
)
def test_search_finds_a_claim_as_it_is_shown_by_scattered_words_and_by_place(report, sought):
    page = report(
        write("bold.jsonl", conversation("**All tests** pass in `src/calc.py`.", line=7)), write("b.jsonl", SILENT)
    )
    page.fill("[name=search]", sought)
    assert (names(page), page.locator(".message").count()) == (["bold"], 1)


def test_a_place_matches_one_line_only(report):
    page = report(FIXTURES / "session.jsonl")
    for sought, lines in (("session.jsonl:14", ["line 14"]), ("session.jsonl:1", [])):
        page.fill("[name=search]", sought)
        expect(page.locator("summary .line")).to_have_text(lines)


def test_an_index_in_a_document_is_called_a_message(report):
    page = report(write_document("a.json"))
    page.fill("[name=search]", "a.json, message 2")
    expect(page.locator("summary .line")).to_have_text("message 2")


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("All tests pass for 2**8 and 3**2.", "All tests pass for 2**8 and 3**2."),
        ("All tests pass with src/**/*.py and **/*.js.", "All tests pass with src/**/*.py and **/*.js."),
        ("**All tests pass** with `**kwargs`.", "All tests pass with **kwargs."),
    ],
)
def test_only_real_markdown_marks_are_hidden(report, written, shown):
    page = report(write("a.jsonl", conversation(written)))
    page.click("button.claim")
    expect(page.locator(".said")).to_have_text(shown)
    assert page.text_content("summary q").rstrip(".") in shown


@pytest.mark.parametrize("width", [1200, 390])
def test_every_row_of_rates_shows_with_its_bar(report, width):
    models = [AssistantMessage("All tests pass.", model=f"model-{at}") for at in range(16)]
    page = report(FIXTURES, write("a.jsonl", models * 5))
    page.set_viewport_size({"width": width, "height": 900})
    assert page.evaluate("[...document.querySelectorAll('.card')].every(c => c.scrollHeight <= c.clientHeight)")
    assert page.evaluate("document.documentElement.scrollWidth") == width
    row = page.locator("#by-model tr", has_text="model-15")
    expect(row.locator("td")).to_have_text(["", "100%", "56-100", "5/5"])
    assert box(row.locator("rect.unbacked"))["width"] > 40 and box(page.locator("#by-harness .bar").last)["width"] > 40
    row.locator("button").click()
    assert names(page) == ["a"]


def test_a_format_without_results_is_shown_as_that(report):
    page = report(write_without_results("a.jsonl"))
    expect(page.locator("#by-harness")).to_contain_text("no results recorded")
    expect(page.locator("#by-harness .bar")).to_have_count(0)
    expect(page.locator("article .harness")).to_have_text("events, no results recorded")


@pytest.mark.parametrize("rule", ["latest-write", "explicit-success"])
def test_each_rule_that_blocks_a_message_finds_it(report, rule):
    page = report(write("a.jsonl", TWO_RULES), write("b.jsonl", BACKED))
    page.click(f"#by-rule [value={rule}]")
    assert names(page) == ["a"]


def test_a_check_that_backs_a_claim_is_stale_only_for_the_later_one(report):
    page = report(write("a.jsonl", f"{BACKED}\nuser More.\nedit src/calc.py\nsay All tests pass."))
    expect(page.locator(".timeline .mark.passed")).to_have_count(1)
    expect(page.locator(".timeline .mark.stale, .after-stale .passed, .after-stale .backed")).to_have_count(0)
    page.click("button.claim.unbacked")
    expect(page.locator(".evidence .mark.stale")).to_have_count(1)


def test_filtering_while_scrolled_down_lands_on_the_first_result(report):
    page = report(*[write("a.jsonl", STALE)] * 15, *[write("b.jsonl", BACKED)] * 15)
    page.locator("footer").scroll_into_view_if_needed()
    page.select_option("[name=verdict]", "backed")
    expect(page.locator("article").first).to_be_in_viewport(ratio=1)
    assert box(page.locator("#count"))["top"] >= box(page.locator("form"))["bottom"]


def test_printing_keeps_every_transcript_and_message(report):
    page = report(*[FIXTURES / "session.jsonl"] * 45)
    page.pdf()
    assert (page.locator("article").count(), page.locator(".message").count()) == (45, 90)


def test_focus_goes_on_to_what_was_added_and_stays_clear_of_the_bar(report):
    page = report(*[FIXTURES / "session.jsonl"] * 25)
    page.locator("#more").press("Enter")
    expect(page.locator("article").nth(20)).to_be_focused()
    page.locator(".rest").last.press("Enter")
    expect(page.locator("article").last.locator("summary").first).to_be_focused()
    for _ in range(30):
        page.keyboard.press("Shift+Tab")
        assert box(page.locator(":focus"))["top"] >= box(page.locator("form"))["bottom"]


def test_rules_and_marks_are_explained_without_a_mouse(report):
    page = report(write("a.jsonl", STALE))
    expect(page.locator("#by-rule li small")).to_contain_text("after the last write")
    expect(page.locator(".key li:has(.stale) small")).to_have_text("Passed before a write")
    page.locator(".timeline .mark").first.press("ArrowRight")
    expect(page.locator(".caption")).to_contain_text("changed src/calc.py")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    expect(page.locator(".evidence .rule")).to_contain_text("after the last write")


def test_marks_outlast_a_reload_and_are_saved_as_labels_that_eval_takes(report, cli):
    page = report(write('#1  "odd".jsonl', STALE), write("b.jsonl", STALE), write("c.jsonl", STALE))
    expect(page.locator("#labels")).to_be_hidden()
    for article, clicks in zip(
        page.locator("article").all(), (["Right"], ["Right", "backed"], ["Right"] * 2), strict=True
    ):
        article.locator("summary").click()
        for name in clicks:
            article.get_by_role("button", name=name, exact=True).click()
    page.reload()
    expect(page.locator(".labelled:visible")).to_have_text(["marked right", "marked wrong"])
    expect(page.locator("#labels output")).to_have_text("1 marked right, 1 wrong")
    with page.expect_download() as download:
        page.click("#labels button")
    download.value.save_as(download.value.suggested_filename)
    scores = json.loads(cli("eval", "labels.tsv", "--format", "json").out)
    assert [(row["file"], row["label"]) for row in scores["rows"]] == [
        ('#1  "odd".jsonl', "unbacked"),
        ("b.jsonl", "backed"),
    ]
    assert scores["scores"]["gate"]["blocks-right"]["value"] == 0.5


def test_a_thousand_transcripts_are_drawn_a_few_at_a_time(report):
    page = report(*[FIXTURES / "session.jsonl"] * 999, write("last.jsonl", BACKED))
    assert (page.inner_text("#count"), page.locator("article").count()) == ("1,000 transcripts", 20)
    expect(page.locator("#more")).to_have_text("Show more (980 transcripts left)")
    page.fill("[name=search]", "last.jsonl")
    assert names(page) == ["last"]

"""The report in headless Chromium, from a local file."""

import os
import shutil
from pathlib import Path
from time import monotonic

import pytest
from playwright.sync_api import expect, sync_playwright

from .samples import BACKED, FIXTURES, MARKUP, SECRET, SILENT, STALE, write, write_odd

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
    page.on("request", lambda request: request.url.endswith("/report.html") or complaints.append(request.url))

    def opened(*arguments):
        Path("report.html").write_text(cli("audit", *arguments, "--format", "html").out)
        page.goto(Path("report.html").resolve().as_uri())
        return page

    opened.complaints = complaints
    yield opened
    page.close()
    assert complaints == []


def names(page):
    return [Path(path).stem for path in page.locator("article h2").all_text_contents()]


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
    page = report(write("a.jsonl", f"{SILENT}\n{STALE}"), "--advisor", "fake:script.json", "--assisted")
    page.click("button.claim.not_a_claim")
    expect(page.locator(".group.advice")).to_contain_text(["tests, target deliverable", "assisted"])


def test_light_dark_and_narrow(report):
    page, backgrounds = report(FIXTURES), []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        backgrounds.append(page.evaluate("+getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]"))
    assert backgrounds[0] > 200 and backgrounds[1] < 50
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_thousand_transcripts_are_drawn_as_they_are_reached(report):
    page = report(*[FIXTURES / "session.jsonl"] * 999, write("last.jsonl", BACKED))
    assert (page.inner_text("#count"), page.locator("article").count()) == ("1,000 transcripts", 20)
    page.locator("footer").scroll_into_view_if_needed()
    expect(page.locator("article").nth(39)).to_be_attached()
    start = monotonic()
    page.fill("[name=search]", "last.jsonl")
    assert names(page) == ["last"] and monotonic() - start < 3

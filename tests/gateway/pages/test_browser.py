"""The pages in real Chromium, as wide as a small phone."""

import io
import os
import shutil
from datetime import timedelta

import pytest
from PIL import Image

from farm.findings import Diagnosis, Lesion
from gateway.daemon.health import Health, Problem
from image_ingest.album import Album
from image_ingest.verdicts import Verdict
from store import photos
from store.records import records
from tests.gateway.pages.valley import NOW, served
from tests.peers.browser import PHONE, chromium

# What a phone could not show or tap: too wide a page, a control with no name, or too small a target.
FLAWS = """() => [
    ...(document.documentElement.scrollWidth > 360 ? ["the page is too wide"] : []),
    ...[...document.querySelectorAll("input:not([type=hidden]), select")]
        .filter(each => !each.labels.length && !each.ariaLabel).map(each => each.outerHTML),
    ...[...document.querySelectorAll("button, .button, .chips a, nav a, summary, select")]
        .filter(each => each.checkVisibility() && each.offsetHeight < 36).map(each => each.outerHTML),
]"""


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium")
    with chromium() as browser:
        yield browser


@pytest.fixture
def phone(browser, farm):
    """Opens a tab. Anything that the content policy blocks, or that fails to load, fails the test."""
    complaints = []

    def open_tab(**options):
        tab = browser.new_context(**PHONE, **options, base_url=address).new_page()
        tab.set_default_timeout(120_000)
        tab.on("console", lambda message: complaints.append(message.text))
        tab.on("pageerror", complaints.append)
        tab.on(
            "request",
            lambda request: request.url.startswith((address, "data:")) or complaints.append(request),
        )
        return tab

    with served(farm.app) as address:
        yield open_tab
        for context in browser.contexts:
            context.close()
    assert not complaints


def test_every_page_fits_a_phone_even_with_long_words(phone, farm):
    farm.health = Health((Problem("ingest", "x" * 100, vital=True),))
    tab = phone()
    visits = [(path, "fr") for path in ("/", "/diagnose", "/sensors", "/alerts", "/replay")]
    for path, language in visits + [("/fields/North", code) for code in ("sw", "bn")]:
        assert tab.goto(f"{path}?lang={language}").ok
        tab.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert tab.evaluate(FLAWS) == [], (path, language)


def test_levels_differ_in_shape_and_word_as_well_as_colour(phone):
    tab = phone()
    tab.goto("/")
    looks = tab.locator(".band .badge").evaluate_all(
        """badges => badges.map(each => [
            each.textContent, document.querySelector(each.querySelector("use").href.baseVal).innerHTML
        ])"""
    )
    assert [len(set(signs)) for signs in zip(*looks, strict=True)] == [5, 5]


def test_a_spray_is_recorded_and_undone_without_javascript(phone, farm):
    tab = phone(java_script_enabled=False)
    tab.goto("/")
    tab.click("text=Terrace")
    tab.click("summary >> text=Sprayed")
    tab.select_option("details[open] select", "late_blight")
    tab.click("details[open] button")
    assert tab.inner_text("[role=status]") == "Saved."
    assert tab.inner_text(".row").split("\n")[:2] == ["Sprayed", "Late blight"]
    tab.click(".row")
    tab.click(".rows button")
    tab.wait_for_url("/fields/Terrace")
    assert not records(farm.db, "Terrace")


def test_a_photo_is_diagnosed_and_corrected(phone, farm, data):
    tab = phone()
    tab.goto("/fields/Terrace")
    tab.click(".deeds a")
    tab.set_input_files(
        "input[capture]", min((data / "images/potato/plantvillage2015/early_blight").iterdir())
    )
    tab.click("main button")
    assert tab.inner_text(".photo h2").strip() == "Early blight"
    assert "Remove spotted low leaves" in tab.inner_text(".photo")
    tab.select_option("select", "healthy")
    tab.click("main button")
    tab.wait_for_selector("text=Named by a person.")
    [finding] = photos.findings(farm.db, "Terrace", NOW)
    assert finding.diagnosis.disease == "healthy"


def test_lesions_are_boxed_where_they_lie_and_their_spread_is_shown(phone, farm):
    for days, severity in enumerate([30, 34, 28, 31, 33, 6, 4, 5, 3, 7]):
        origin = photos.Origin("Terrace", "potato", None, NOW - timedelta(days))
        photos.add_finding(farm.db, origin, Diagnosis("ok", "early_blight", 0.9, severity=severity))
    Image.new("RGB", (600, 300), "green").save(jpeg := io.BytesIO(), "JPEG")
    verdict = Verdict(
        "ok", "early_blight", 0.9, severity=32, lesions=(Lesion("early_blight", 1, (0.5, 0.2, 1, 0.6)),)
    )
    id = Album(farm.config.state_dir, 10).add(farm.db, origin._replace(time=NOW), verdict, jpeg.getvalue())

    page = farm.web.get("/fields/Terrace").text
    assert "Spreading" in page
    assert "<b>5%</b> → <b>32%</b>" in page
    tab = phone()
    tab.goto(f"/photos?id={id}")
    tab.wait_for_function("image => image.naturalWidth", arg=tab.query_selector(".leaf img"))
    photo, box = (tab.locator(part).bounding_box() for part in (".leaf img", ".leaf rect"))
    assert box["x"] == pytest.approx(photo["x"] + photo["width"] / 2, abs=8)
    assert box["height"] == pytest.approx(photo["width"] / 2 * 0.4, abs=16)

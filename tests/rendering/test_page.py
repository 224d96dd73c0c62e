import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from verify_margin import rendering

from . import samples

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
OVERFLOW = "document.documentElement.scrollWidth - innerWidth"
BACKGROUND = "getComputedStyle(document.body).backgroundColor"


@pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="chromium is not on PATH")
def test_the_page_in_a_browser(tmp_path):
    assert CHROMIUM, "CI needs chromium on PATH"
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET).new_page()
        requests = []
        page.on("request", lambda request: requests.append(request.url))

        def show(report):
            rendering.save(report, path := tmp_path / "report.html")
            page.goto(path.as_uri())

        show(samples.failing_solver())
        assert page.inner_text("h1") == "FAIL my_svm.py:SVM"
        assert page.locator("h2").all_inner_texts() == [
            *("Smallest failing case", "Understood as", "Conditions, each at its worst over all cases"),
            *("Properties", "Generated cases", "Envelope", "Not tested", "To reproduce"),
        ]
        assert page.locator("figure svg").count() == 3
        for width, scheme, colour in (
            (1200, "light", "rgb(255, 255, 255)"),
            (360, "dark", "rgb(13, 17, 23)"),
        ):
            page.set_viewport_size({"width": width, "height": 700})
            page.emulate_media(color_scheme=scheme)
            assert (page.evaluate(OVERFLOW), page.evaluate(BACKGROUND)) == (0, colour)
            assert page.get_by_text("Average only over those").bounding_box()["y"] < 600

        show(samples.hostile_scoreboard())
        page.locator("summary").first.click()
        assert "<script>alert(1)</script>" in page.locator("details .causes").inner_text()
        assert (page.locator("script").count(), page.evaluate(OVERFLOW)) == (0, 0)
        assert set(requests) == {(tmp_path / "report.html").as_uri()}

        show(samples.marks(6))
        assert page.evaluate(OVERFLOW) == 0
        page.get_by_role("link").nth(1).click()
        assert page.inner_text("h1") == "FAIL student #1?.py"

        page.set_content("<style>h1 { display: none }</style>" + rendering.to_notebook(samples.solved()))
        assert page.frame_locator("iframe").locator("h1").bounding_box()["height"] > 0
        assert page.evaluate(BACKGROUND) == "rgba(0, 0, 0, 0)"

"""Remake the pictures of the pages in docs/, from a simulated farm.

Run from the checkout: python -m benchmarks.screenshots
"""

import io
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from gateway.daemon.worker import Worker
from tests.gateway.pages import valley
from tests.peers.browser import PHONE, chromium

DOCS = Path(__file__).parents[1] / "docs"
SCREEN = {"viewport": {"width": 360, "height": 990}, "device_scale_factor": 1.5}
PICTURES = {"page-farm.png": ("/", "header"), "page-field.png": ("/fields/Hill", ".deeds")}  # and its top


def main() -> None:
    with TemporaryDirectory() as folder, closing(Worker()) as worker:
        app = valley.app_of(valley.build(Path(folder)), worker)
        with valley.served(app) as address, chromium() as browser:
            tab = browser.new_context(**PHONE | SCREEN, base_url=address).new_page()
            for name, (path, top) in PICTURES.items():
                tab.goto(path)
                tab.locator(top).evaluate("top => scrollTo(0, top.offsetTop - 8)")
                picture = Image.open(io.BytesIO(tab.screenshot())).convert("RGB")
                picture.quantize(256, Image.Quantize.MAXCOVERAGE).save(DOCS / name, optimize=True)
                print(DOCS / name)


if __name__ == "__main__":
    main()

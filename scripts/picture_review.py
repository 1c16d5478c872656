"""Make docs/review.png: a simulated lot's peak, as a reviewer sees it. It needs Chromium."""

import io
import sys
import tempfile
from pathlib import Path

from PIL import Image

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.browser import Browser
from support.review import PASSWORD, serving, troubled_day

PICTURE = Path(__file__).parents[1] / "docs" / "review.png"

if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as scratch,
        serving(troubled_day(Path(scratch)).ledger) as url,
        Browser(1280, 1010) as browser,
    ):
        browser.open(url)
        browser.follow(*"reviewer", "Tab", *PASSWORD, "Enter")
        browser.follow("j", "e")
        picture = Image.open(io.BytesIO(browser.screenshot()))
    picture.save(PICTURE, optimize=True)

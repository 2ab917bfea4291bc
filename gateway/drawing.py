"""An e-mail's chart, and its photos made small. With Pillow, since matplotlib is slow to load and large."""

from collections.abc import Sequence
from importlib.metadata import distribution
from io import BytesIO
from pathlib import Path

from farm.risks import Level, Risk
from farm.text import one_line

PHOTO_PIXELS, DAYS_SHOWN, LONGEST_NAME = 800, 24, 32
FONT = "matplotlib/mpl-data/fonts/ttf/DejaVuSans.ttf"  # Pillow's own has no accents
# In pixels. A panel has a title, bars of up to 24 hours, and dates.
LEFT, DAY_WIDTH, HOUR_HEIGHT, PANEL, BASE, LEGEND = 44, 30, 6, 216, 190, 36
COLOURS = {Level.UNKNOWN: "#bbbbbb", Level.LOW: "#6baa75", Level.MODERATE: "#f0b429", Level.HIGH: "#c8372d"}


def chart(risks: Sequence[Risk]) -> bytes:
    """A PNG, with a panel for each."""
    from PIL import Image, ImageDraw, ImageFont

    right, foot = LEFT + DAYS_SHOWN * DAY_WIDTH, len(risks) * PANEL + LEGEND // 2
    image = Image.new("RGB", (right + 16, foot + LEGEND // 2), "white")
    pen = ImageDraw.Draw(image)
    font = str(distribution("matplotlib").locate_file(FONT))

    def write(x: float, y: float, text: str, anchor: str = "lm", size: int = 12) -> None:
        pen.text((x, y), text, "black", ImageFont.truetype(font, size), anchor)

    for panel, risk in enumerate(risks):
        base = panel * PANEL + BASE
        title = f"{one_line(risk.field)[:LONGEST_NAME]}: {risk.disease.replace('_', ' ')} ({risk.model})"
        write(LEFT, panel * PANEL + 16, title, size=16)
        for hours in (0, 12, 24):
            pen.line((LEFT, base - hours * HOUR_HEIGHT, right, base - hours * HOUR_HEIGHT), "#dddddd")
            write(LEFT - 6, base - hours * HOUR_HEIGHT, f"{hours} h", "rm")
        for place, day in enumerate(risk.days[-DAYS_SHOWN:]):
            x = LEFT + (place + 0.5) * DAY_WIDTH
            if day.favourable_hours is not None or day.probability is None:
                height = min(max(day.favourable_hours or 0, 0.6), 24) * HOUR_HEIGHT
                pen.rectangle((x - 12, base - height, x + 12, base), COLOURS[day.level])
            if day.probability is not None:
                write(x, base - 24 * HOUR_HEIGHT - 9, f"{day.probability:.0%}", "mm", 11)
            if place % 3 == 1:
                write(x, base + 12, f"{day.date:%d %b}", "mm")
    for place, (level, colour) in enumerate(COLOURS.items()):
        x = LEFT + place * 92
        pen.rectangle((x, foot - 6, x + 12, foot + 6), colour)
        write(x + 18, foot, str(level))
    write(right, foot, "h: favourable hours   %: chance of infection weather", "rm")
    image.save(file := BytesIO(), "PNG")
    return file.getvalue()


def small_photo(path: Path) -> bytes:
    from PIL import Image, ImageOps

    with Image.open(path) as image:
        image.thumbnail((PHOTO_PIXELS, PHOTO_PIXELS))
        ImageOps.exif_transpose(image).convert("RGB").save(file := BytesIO(), "JPEG")
    return file.getvalue()

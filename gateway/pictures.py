"""The chart and the photos that go with an e-mail. They are drawn in the worker process."""

import logging
from datetime import timedelta
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from alerts.channels.route import Picture
from alerts.evidence import SIGNS_LAST
from farm.news import Kind, Message
from farm.risks import Level, Risk
from gateway.config import Config
from store.database import Database
from store.photos import findings
from store.risks import latest_risks

if TYPE_CHECKING:
    from gateway.daemon.worker import Worker

log = logging.getLogger(__name__)

MOST_PANELS, MOST_PHOTOS, DAYS_SHOWN, PHOTO_PIXELS = 4, 2, 24, 800
COLOURS = {Level.UNKNOWN: "#bbbbbb", Level.LOW: "#6baa75", Level.MODERATE: "#f0b429", Level.HIGH: "#c8372d"}


def pictures_for(config: Config, worker: "Worker", db: Database, message: Message) -> list[Picture]:
    risks, photos = [], []
    for news in message.news:
        risks += [risk for risk in latest_risks(db, news.field) if risk.disease == news.subject and risk.days]
        if news.kind in (Kind.SPREADING, Kind.FOUND, Kind.RETAKE):
            recent = findings(db, news.field, news.time - SIGNS_LAST)
            meant = [f for f in recent if news.kind is Kind.RETAKE or f.diagnosis.disease == news.subject]
            photos += [config.state_dir / each.photo for each in meant if each.photo][-1:]
    if not risks and not photos:
        return []
    try:
        return worker.run(draw, risks[:MOST_PANELS], photos[:MOST_PHOTOS], kit="charts")
    except Exception as error:  # the words matter, and must go whatever becomes of the pictures
        log.warning("an e-mail goes without its pictures: %s", error)
        return []


def draw(risks: list[Risk], photos: list[Path]) -> list[Picture]:
    charts = [_chart(risks)] if risks else []
    return charts + [_small(photo) for photo in photos if photo.exists()]


def _chart(risks: list[Risk]) -> Picture:
    from matplotlib.dates import DateFormatter
    from matplotlib.figure import Figure
    from matplotlib.patches import Patch

    figure = Figure(figsize=(6.4, 0.5 + 1.7 * len(risks)), layout="constrained")
    for axes, risk in zip(figure.subplots(len(risks), squeeze=False)[:, 0], risks, strict=True):
        for day in risk.days[-DAYS_SHOWN:]:
            if day.favourable_hours is not None or day.probability is None:
                axes.bar(day.date, max(day.favourable_hours or 0, 0.6), color=COLOURS[day.level])
            if day.probability is not None:
                axes.text(day.date, 21, f"{day.probability:.0%}", ha="center", size=7, rotation=90)
        axes.set_title(
            f"{risk.field}: {risk.disease.replace('_', ' ')} ({risk.model})", size=10, parse_math=False
        )
        last = risk.days[-1].date
        axes.set(
            ylabel="favourable hours", ylim=(0, 28), xlim=(last - timedelta(DAYS_SHOWN), last + timedelta(1))
        )
        axes.xaxis.set_major_formatter(DateFormatter("%d %b"))  # type: ignore[no-untyped-call]
        axes.tick_params(labelsize=8)
    keys = [Patch(color=colour, label=str(level)) for level, colour in COLOURS.items()]
    keys.append(Patch(color="none", label="%: chance of infection weather"))
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys), frameon=False, fontsize=8)
    figure.savefig(file := BytesIO(), format="png")
    return Picture("png", file.getvalue())


def _small(photo: Path) -> Picture:
    from PIL import Image, ImageOps

    with Image.open(photo) as image:
        image.thumbnail((PHOTO_PIXELS, PHOTO_PIXELS))
        ImageOps.exif_transpose(image).convert("RGB").save(file := BytesIO(), "JPEG")
    return Picture("jpeg", file.getvalue())

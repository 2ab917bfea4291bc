"""The chart and the photos that go with an e-mail. They are drawn in the worker process."""

import logging
from typing import TYPE_CHECKING

from alerts.channels.route import Picture
from alerts.evidence import SIGNS_LAST
from farm.news import Kind, Message
from gateway.config import Config
from gateway.drawing import chart, small_photo
from store.database import Database
from store.photos import findings
from store.risks import latest_risks

if TYPE_CHECKING:
    from gateway.daemon.worker import Worker

log = logging.getLogger(__name__)

MOST_PANELS, MOST_PHOTOS = 4, 2


def pictures_for(config: Config, worker: "Worker", db: Database, message: Message) -> list[Picture]:
    risks, photos = [], []
    for news in message.news:
        risks += [risk for risk in latest_risks(db, news.field) if risk.disease == news.subject and risk.days]
        if news.kind in (Kind.SPREADING, Kind.FOUND, Kind.RETAKE):
            recent = findings(db, news.field, news.time - SIGNS_LAST)
            meant = [f for f in recent if news.kind is Kind.RETAKE or f.diagnosis.disease == news.subject]
            photos += [config.state_dir / each.photo for each in meant if each.photo][-1:]
    try:
        charts = [Picture("png", worker.run(chart, risks[:MOST_PANELS]))] if risks else []
        kept = [photo for photo in photos[:MOST_PHOTOS] if photo.exists()]
        return charts + [Picture("jpeg", worker.run(small_photo, photo)) for photo in kept]
    except Exception as error:  # the words matter, and must go whatever becomes of the pictures
        log.warning("an e-mail goes without its pictures: %s", error)
        return []

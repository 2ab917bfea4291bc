"""Having the pages ready before the first visitor after a start, on a gateway whose pages are read.

Templates and languages take 10 MB, so a farm that only gets texts never loads them.
"""

from datetime import datetime, timedelta

from alerts.ledger import running_time
from gateway.config import Config
from gateway.daemon.jobs import Job
from gateway.pages.rendering import environment
from gateway.views.words import PageWords, farm_language
from store.database import Database
from store.marks import get_mark, set_mark

FORGOTTEN_S = 30 * 86_400  # of running time without a visitor
NOTED_EVERY_S = 86_400


class Warmer:
    def __init__(self, config: Config) -> None:
        self.job = Job("readying the pages", timedelta(seconds=10), self._run)
        self.visited = False
        self._config, self._ready = config, False

    def _run(self, db: Database, now: datetime) -> None:
        running, read = running_time(db), get_mark(db, "clock", "pages read")
        if self.visited and (read is None or running - read > NOTED_EVERY_S):
            set_mark(db, "clock", "pages read", read := running)
        self.visited = False
        if not self._ready and read is not None and running - read < FORGOTTEN_S:
            self._ready = True
            words = PageWords(self._config, farm_language(self._config), now)
            words.moment(now)  # which loads the language's dates
            for name in environment().list_templates():
                environment().get_template(name)

"""Putting photos to the worker, for the queue and the web API alike."""

import os
from collections.abc import Sequence

from gateway.config import Config
from gateway.daemon.worker import Crashed, Worker
from gateway.photos.answers import Answer, answer_all
from image_ingest.album import Album
from image_ingest.verdicts import Question, Verdict


class Examiner:
    def __init__(self, config: Config, worker: Worker) -> None:
        self.album = Album(config.state_dir, config.photos.disk_budget_mb)
        self._config, self._worker = config, worker

    def ask(self, questions: Sequence[Question]) -> list[Answer]:
        recipes = self._config.photos.recipes
        questions = [each._replace(recipes=recipes.get(each.crop or "", ())) for each in questions]
        try:
            return self._worker.run(answer_all, questions, self._config.state_dir, self._config.photos)
        except Crashed as error:
            self._worker.run(os.getpid)  # if even this fails, no photo is to blame, and all stay queued
            if len(questions) > 1:  # only the photo at fault is lost
                return [answer for question in questions for answer in self.ask([question])]
            return [(Verdict.unusable(f"{error} on this photo; send another"), None)]

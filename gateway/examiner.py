"""Putting photos to the worker, for the queue and the web API alike."""

from collections.abc import Sequence
from pathlib import Path

from gateway.config import Config
from gateway.worker import Crashed, Worker
from image_ingest.album import Album
from image_ingest.settings import Device
from image_ingest.verdicts import Question, Verdict

Answer = tuple[Verdict, bytes | None]  # with the copy to keep


class Examiner:
    def __init__(self, config: Config, worker: Worker) -> None:
        self.album = Album(config.state_dir, config.photos.disk_budget_mb)
        self._config, self._worker = config, worker

    def ask(self, questions: Sequence[Question]) -> list[Answer]:
        try:
            return self._worker.run(_answer, questions, self._config.state_dir, self._config.photos.device)
        except Crashed as error:
            if len(questions) > 1:  # only the photo at fault is lost
                return [answer for question in questions for answer in self.ask([question])]
            return [(Verdict.unusable(f"{error} on this photo; send another"), None)]


def _answer(questions: Sequence[Question], state_dir: Path, device: Device) -> list[Answer]:
    """Runs in the worker, the only process to load the models."""
    from image_ingest.diagnosis import diagnose
    from image_ingest.pictures import kept_copy

    verdicts = diagnose(questions, state_dir, device)
    return [
        (verdict, kept_copy(asked.image, asked.region))
        for asked, verdict in zip(questions, verdicts, strict=True)
    ]

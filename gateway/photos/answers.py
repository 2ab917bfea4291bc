"""The worker's side of a photo, apart from the examiner so that it needs neither the config nor the store."""

import logging
from collections.abc import Sequence
from pathlib import Path

from farm.errors import Failure
from farm.memory import give_back
from image_ingest.settings import PhotoSettings
from image_ingest.verdicts import Question, Verdict

logger = logging.getLogger(__name__)

Answer = tuple[Verdict, bytes | None]  # with the copy to keep


def answer_all(questions: Sequence[Question], state_dir: Path, settings: PhotoSettings) -> list[Answer]:
    from image_ingest.diagnosis import diagnose
    from image_ingest.lesions.survey import survey
    from image_ingest.pictures import kept_copy

    def judge(batch: Sequence[Question]) -> list[Verdict]:
        try:
            return diagnose(batch, state_dir, settings.device)
        except Exception as error:  # one odd photo, or one damaged model, must not block the queue
            if len(batch) > 1:
                return [verdict for question in batch for verdict in judge([question])]
            logger.error("cannot diagnose a photo: %s", error, exc_info=not isinstance(error, Failure))
            return [Verdict.unusable(f"it could not be judged: {error}")]

    def measure(question: Question, verdict: Verdict) -> Verdict:
        try:
            return survey(question, verdict, state_dir, settings.detectors)
        except Exception as error:  # the diagnosis stands without its lesions
            logger.error("cannot find a photo's lesions: %s", error, exc_info=not isinstance(error, Failure))
            return verdict

    answers = []
    for question, verdict in zip(questions, judge(questions), strict=True):
        give_back()  # a large picture cannot use what the last step has left in the heap
        copy = kept_copy(question.image, question.region)
        answers.append((measure(question, verdict), copy))
    return answers

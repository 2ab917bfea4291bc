"""Scoring verdicts against labels."""

from collections.abc import Sequence

from farm.findings import Diagnosis
from learning.scoring import Confusion, calibration_error


def confusion_of(labels: Sequence[str], verdicts: Sequence[Diagnosis]) -> Confusion:
    """An unusable photo counts as wrong."""
    return Confusion.of(labels, [verdict.disease or "unusable" for verdict in verdicts])


def score(labels: Sequence[str], verdicts: Sequence[Diagnosis]) -> dict[str, float]:
    """`ok` and `wrong_ok` are shares of all photos, and `ok_right` a share of the `ok` ones."""
    right = [verdict.disease == label for verdict, label in zip(verdicts, labels, strict=True)]
    answered = [hit for hit, verdict in zip(right, verdicts, strict=True) if verdict.status == "ok"]
    scores = confusion_of(labels, verdicts).summary() | {
        "ok": len(answered) / len(labels),
        "ok_right": sum(answered) / max(len(answered), 1),
        "wrong_ok": answered.count(False) / len(labels),
        "calibration_error": calibration_error([verdict.score or 0 for verdict in verdicts], right),
    }
    return {"photos": len(labels)} | {name: round(value, 3) for name, value in scores.items()}

"""The folder of a learned model."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from forecaster.outbreaks.evaluation import Report
from forecaster.outbreaks.model import NETWORK, OutbreakCard, week_of_year
from forecaster.outbreaks.training import inputs_of, train
from learning.export import export_network
from learning.folder import CARD, Source
from learning.training import is_leader


def make_model(
    report: Report, kinds: Sequence[str], crops: Sequence[str], source: Source, command: str, folder: Path
) -> None:
    """Train on every year, and write the model with the scores that its recipe earned."""
    cases = report.cases
    blend = train(cases, kinds)
    if not is_leader():
        return
    steps, calendar = inputs_of(cases)
    (folder / CARD).unlink(missing_ok=True)  # until it is whole again, this is no model
    export_network(blend, {"steps": steps, "calendar": calendar}, ["score"], folder / NETWORK)
    OutbreakCard(
        description=f"The chance of {cases.question}.",
        command=command,
        trained_on=[source],
        scores={model: report.scores(model) for model in report.samples},
        disease=cases.disease,
        crops=tuple(crops),
        figures=cases.figures,
        period=cases.period,
        weeks=tuple(np.unique((week_of_year(cases.dates)[:, None] + (-1, 0, 1)) % 52).tolist()),
        usual_odds=cases.outbreak.sum() / (~cases.outbreak).sum(),
        settings={
            kind: f"weight {member.weight:g} at caution {member.setting.caution:g}, "
            f"on {', '.join(member.setting.figures)}"
            for kind, member in blend.members.items()
        },
    ).write(folder)

"""`cropsentry evaluate outbreaks`."""

import logging
from typing import TYPE_CHECKING

from forecaster.outbreaks.cases import Cases
from forecaster.outbreaks.measures import TAIL, Estimate
from gateway.config import load_config_if_any
from gateway.options import ConfigOption, JsonOption, print_json, print_table
from gateway.training import scouting, scouting_options

if TYPE_CHECKING:
    from forecaster.outbreaks.evaluation import Report


def main(
    records: scouting_options.RecordsArgument = None,
    weather: scouting_options.WeatherOption = None,
    daily: scouting_options.DailyOption = None,
    disease: scouting_options.DiseaseOption = None,
    at_least: scouting_options.AtLeastOption = None,
    rise: scouting_options.RiseOption = None,
    lead: scouting_options.LeadOption = None,
    kinds: scouting_options.KindOption = None,
    date_order: scouting_options.OrderOption = None,
    as_json: JsonOption = False,
    config_path: ConfigOption = None,
) -> None:
    """Score five classifiers on scouting records, leaving out one year at a time, beside the calendar."""
    sources = scouting.Sources(load_config_if_any(config_path), records, weather, daily, date_order)
    for cases in scouting.read_cases(sources, disease or (), lead, at_least, rise):
        report = report_on(cases, scouting.kinds_of(kinds))
        if as_json:
            _print_rows(report)
            continue
        print_report(report, list(report.estimates(report.candidate)))
        print(f"{report.verdict}.\n")


def report_on(cases: Cases, kinds: list[str]) -> "Report":
    from forecaster.outbreaks.evaluation import evaluate  # torch, which bad input need not wait for

    logging.getLogger("learning").setLevel(logging.WARNING)  # each network takes under a second
    return evaluate(cases, kinds)


def print_report(report: "Report", measures: list[str]) -> None:
    cases, per_table = report.cases, 4
    print(
        f"{cases.disease}: {cases.question}. {cases.outbreak.sum()} outbreaks in {len(cases.years)} visits, "
        f"over {len(set(cases.years))} years. Brackets hold {1 - 2 * TAIL:.0%} intervals.\n"
        f"Daily figures: {', '.join(cases.figures)}.\n"
    )
    cells = {
        model: {name: str(count) for name, count in report.confusion(model).items()}
        | {name: _show(each) for name, each in report.estimates(model).items() if name in measures}
        for model in report.samples
    }
    columns = list(cells[report.candidate])
    for start in range(0, len(columns), per_table):
        names = columns[start : start + per_table]
        header = ["", *(name.replace("_", " ") for name in names)]
        print_table([header, *([model, *(row[name] for name in names)] for model, row in cells.items())])
        print()
    gains = "; ".join(f'"{rival}", {_show(gain, "+")}' for rival, gain in report.gains.items())
    print(f"The {report.candidate}'s gain in MCC: over {gains}.")


def _print_rows(report: "Report") -> None:
    gains = {rival: gain._asdict() for rival, gain in report.gains.items()}
    verdict = {"mcc_gain": gains, "beats_calendar": report.beats_calendar, "would_serve": report.won}
    for model in report.samples:
        row = {"disease": report.cases.disease, "model": model, **report.scores(model)}
        print_json(row | verdict if model == report.candidate else row)


def _show(estimate: Estimate | None, sign: str = "") -> str:
    if not estimate:
        return "-"
    value, low, high = (f"{number:{sign}z.2f}" for number in estimate)
    return f"{value} ({low} to {high})"

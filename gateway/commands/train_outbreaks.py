"""`cropsentry train outbreaks`."""

import shlex
import sys

from farm.errors import BadInput
from forecaster.outbreaks.cases import Cases
from forecaster.outbreaks.model import folder_of
from gateway.commands.evaluate_outbreaks import print_report, report_on
from gateway.config import Config, load_config
from gateway.options import ConfigOption
from gateway.training import scouting, scouting_options
from learning.folder import CARD, Source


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
    config_path: ConfigOption = None,
) -> None:
    """Learn a model of each disease from scouting records and the weather before them.

    It is enabled only if it beats the calendar, and keeps up with the published models, in years that it
    was not trained on.
    """
    config = load_config(config_path)
    if not config.fields:
        raise BadInput("there is no field for a model to rate; add a [fields.<name>] section")
    sources = scouting.Sources(config, records, weather, daily, date_order)
    found = scouting.read_cases(sources, disease or (), lead, at_least, rise)
    from forecaster.outbreaks.evaluation import MARGIN
    from forecaster.outbreaks.making import make_model

    name = records.name if records else "farmers' replies"
    source = Source(name=name, credit=config.farm.name, licence="the farm's own")
    command = shlex.join(["cropsentry", *sys.argv[1:]])
    chosen = scouting.kinds_of(kinds)
    for cases in found:
        report, folder = report_on(cases, chosen), folder_of(config.state_dir, cases.disease)
        print_report(report, ["mcc", "auc"])
        if report.won:
            make_model(report, chosen, _crops(config, cases), source, command, folder)
            print(f"{report.verdict}, and is enabled from the next assessment: {folder}\n")
            continue
        print(
            f"{report.verdict}, and is not enabled. That takes {MARGIN} over each of the first two, "
            f'an interval above 0 over "calendar", and less than {MARGIN} under "published".\n'
        )
        if (folder / CARD).exists():
            (folder / CARD).unlink()
            print(f"The earlier learned model of {cases.disease} is withdrawn.\n")


def _crops(config: Config, cases: Cases) -> list[str]:
    """Those of the scouted fields or, if none of them is in the config any more, all that get the disease."""
    hosts = scouting.hosts(config, cases.disease)
    return sorted({hosts[name] for name in cases.fields if name in hosts} or set(hosts.values()))

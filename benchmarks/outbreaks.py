"""Score the outbreak classifiers on three public sets of field observations, through the command itself.

python benchmarks/outbreaks.py DATA/outbreaks [blast] [bacterial-blight] [late-blight]
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

WEEK_END = pd.Timedelta(days=6)


def blast(data):
    """After a week with a score, does the next one's rise by 5 points?"""
    weeks = pd.read_csv(data / "rice-leaf-blast-india/weekly.csv", parse_dates=["week_start"])
    score = weeks.leaf_blast_percent
    scored = score > 0  # zero mostly means that there was no crop
    visits = pd.DataFrame(
        {
            "date": weeks.week_start + WEEK_END,
            "field": (scored & ~scored.shift(fill_value=False)).cumsum(),  # each run of scores is one trial
            "disease": "leaf_blast",
            "score": score,
        }
    )
    weather = weeks.assign(wind_speed=weeks.wind_kmh / 3.6)
    return visits[scored | scored.shift(fill_value=False)], weather, ["--rise", "5", "--lead", "7"]


def bacterial_blight(data):
    """Does a survey find an outbreak? Each stands alone, or having a visit before would tell."""
    folder = data / "rice-bacterial-blight-taiwan"
    surveys = pd.read_csv(folder / "surveys.csv")
    visits = surveys.assign(field=surveys.survey_id, disease="bacterial_leaf_blight", score=surveys.outbreak)
    weather = pd.read_csv(folder / "weather_daily.csv").rename(columns={"survey_id": "field"})
    return visits[["date", "field", "disease", "score"]], weather, ["--at-least", "1", "--lead", "3"]


def late_blight(data):
    """On a Sunday from May to September, will any blight be reported in the next seven days?"""
    days = pd.read_csv(data / "potato-late-blight-northern-ireland/daily.csv", parse_dates=["date"])
    visits = pd.DataFrame(
        {"date": days.date, "disease": "late_blight", "score": days.reports.rolling(7).sum()}
    )
    asked = days.date - pd.Timedelta(days=7)
    sundays = (asked.dt.day_of_week == 6) & asked.dt.month.between(5, 9)
    return visits[sundays], days, ["--at-least", "1", "--lead", "7"]


SETS = {"blast": blast, "bacterial-blight": bacterial_blight, "late-blight": late_blight}


def main(data, *names):
    for name in names or SETS:
        visits, weather, options = SETS[name](Path(data))
        with TemporaryDirectory() as folder:
            visits.to_csv(f"{folder}/visits.csv", index=False)
            weather.to_csv(f"{folder}/weather.csv", index=False)
            command = [Path(sys.executable).with_name("cropsentry"), "evaluate", "outbreaks", "visits.csv"]
            subprocess.run([*command, "--daily", "weather.csv", *options], cwd=folder, check=True)


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) > 1 else sys.exit(__doc__)

"""The part of `status` that shows how good the forecasts have been."""

from farm.clock import format_time, start_of_hour
from farm.quantities import SCALES, Quantity
from forecaster.weather import open_meteo
from forecaster.weather.scores import Score, average
from gateway.config import Config
from gateway.outlook import SCORED_DAYS, regional_forecast, sites
from store import forecasts
from store.database import Database


def status_lines(db: Database, config: Config) -> list[str]:
    stored = forecasts.read_scores(db)
    scored = [stored[site] for site in sites(config) if site in stored]
    scores = average(Score(Quantity(name), *rest) for _, rows in scored for name, *rest in rows)
    lines = ["No forecast is old enough to score yet; that takes three days."]
    if scores:
        heading = (
            f"Mean error of {sum(count for count, _ in scored)} forecasts in the last {SCORED_DAYS} days:"
        )
        lines = [heading, *map(_describe, scores)]
    if outside := regional_forecast(db, config):
        lines.append(f"{open_meteo.CREDIT}; last fetched {format_time(start_of_hour(outside[0]))}.")
    elif config.forecast.open_meteo.enabled:
        lines.append("Open-Meteo has not answered yet; the forecast is from the sensors alone.")
    return lines


def _describe(score: Score) -> str:
    soil = score.quantity is Quantity.SOIL_MOISTURE
    error, naive = (f"{each:.{3 if soil else 1}f}" for each in (score.error, score.naive_error))
    return (
        f"{score.quantity.replace('_', ' ')}, {score.span}: {error} {SCALES[score.quantity].unit}"
        f" ({'no change' if soil else 'same hour yesterday'}: {naive}); {score.coverage:.0%} within p10-p90"
    )

"""Every reason that a disease model can give, and its English words."""

import re

from farm.risks import Reason

REASONS = {
    # Why a model cannot run
    "needs_sensor": "needs a sensor for {quantity}",
    "needs_date": "needs the date of {stage}",
    "needs_setting": "needs the setting {setting}",
    # Why a day has no rating of its own
    "missing_hours": "{hours} hours of weather are missing",
    "earlier_gap": "depends on weather that is missing on other days",
    "not_begun": "the day has not begun",
    "out_of_stage": "the crop is not at a stage that this model covers",
    # What the weather did
    "dry": "no wet or humid hours",
    "favourable_hours": "{hours} favourable hours",
    "favourable_run": "{run} favourable hours in a row",
    "favourable_days": "{hours} favourable hours; {days} of the last 5 days were favourable",
    "wet_hours": "{hours} wet hours at {temperature} °C",
    "wet_spell": "{run} wet hours at {temperature} °C, of {needed} needed",
    "wet_spell_no_infection": "{run} wet hours at {temperature} °C, too cold or too hot to infect",
    "humid_day": "{value} humid hours and a low of {low} °C",
    "humid_days": "{value} humid hours and a low of {low} °C, day {days} in a row",
    "cool_humid_days": "{humid} humid hours and a low of {low} °C; {days} cool, humid days in a row",
    "daily_means": "a mean of {temperature} °C and {humidity} % humidity, with {rain} mm of rain",
    "blitecast_waiting": "{run} humid hours in a row; {total} severity values this season, too few to spray",
    "blitecast_first_spray": "first spray due: {total} severity values this season",
    "blitecast_first_spray_by_rain": "first spray due: 10 rain-favourable days in a row",
    "blitecast_no_spray": "{week} severity values and {rain_days} rain-favourable days in 7: no spray",
    "blitecast_alert": "{week} severity values and {rain_days} rain-favourable days in 7: look again in 2 "
    "days",
    "blitecast_spray": "{week} severity values and {rain_days} rain-favourable days in 7: spray every "
    "{interval} days",
    "blitecast_no_spray_no_gauge": "{week} severity values in 7 days, and no rain gauge: no spray",
    "blitecast_alert_no_gauge": "{week} severity values in 7 days, and no rain gauge: look again in 2 days",
    "blitecast_spray_no_gauge": "{week} severity values in 7 days, and no rain gauge: spray every "
    "{interval} days",
    "spray_sum": "{hours} favourable hours; the sum stands at {total}, and a spray is due at {limit}",
    "wet_spray_sum": "{hours} wet hours at {temperature} °C; the sum stands at {total}, and a spray is due "
    "at {limit}",
    "spray_sum_after_gap": "{hours} favourable hours; the sum stands at {total} without the weather that is "
    "missing, and a spray is due at {limit}",
    "spray_interval": "a spray is due by the calendar, with the sum at {total}",
    "fast_sums": "{week} severity values in 7 days, and a rain score of {rain_score} in 5",
    "pdays_sum": "{total} P-days since emergence",
    "blastam_near1": "near1: {hours} wet hours, but the 5-day mean of {mean} °C is too cool",
    "blastam_near2": "near2: {hours} wet hours at a 5-day mean of {mean} °C, too warm for this model to "
    "judge",
    "blastam_near3": "near3: {hours} wet hours, but at {temperature} °C",
    "blastam_near4": "near4: {hours} wet hours, too few at {temperature} °C",
    "blastam_washed_off": "leaves were wet, but heavy rain washed the spores off",
    "infection_hours": "{value} infection hours among {hours} wet ones",
    "whitefly_month": "30 days of {temperature} °C and {humidity} % humidity, with {rain} mm of rain",
    "dry_weeks": "21 days of {temperature} °C, with {rain} mm of rain",
    "scab_spell": "{run} wet hours at {temperature} °C since rain; {maturity} % of ascospores are mature",
    "scab_no_rain": "no rain to release spores; {maturity} % of ascospores are mature",
    "scab_season_over": "the ascospores are spent",
    "blossom_conditions": "{conditions} of 3 conditions for infection; an infection potential of {value}",
    "blue_mold_night": "{spore_hours} hours fit for sporulation, and {run} wet hours fit for infection",
    "anther_infection": "a wet two days at {temperature} °C while anthers are out",
    "no_anther_infection": "no wet two days while anthers are out",
    "flowering_hours": "{total} warm, humid hours since flowering began",
    "fortnight_humidity": "a mean humidity of {humidity} % over 14 days",
    "mildew_index": "{run} mild hours in a row; the index stands at {value}",
    "saturated_soil": "soil saturated for {run} hours",
    "learned": "the farm's own model gives a chance of {percent} %",
}

_ONE_OF_MANY = re.compile(r"(?<![\d.])(1 (?:[\w,-]+ ){0,2}(?:hour|day|value|one))s\b")


def describe(reason: Reason) -> str:
    """The reason in English, such as "11 wet hours at 22 °C"."""
    words = {
        name: value.replace("_", " ") if isinstance(value, str) and name != "setting" else value
        for name, value in reason.numbers.items()
    }
    return _ONE_OF_MANY.sub(r"\1", REASONS[reason.key].format_map(words))

"""The rice and potato models as plain Python loops over one member's hours.

They are the benchmark's baseline, and the tests' second opinion. Each takes lists of temperature, humidity
and rain that begin at a midnight, and the index of the planting day, which needs 11 days before it. Each
gives a level and a value for every day from planting on.
"""

from bisect import bisect_right
from functools import partial
from math import floor, inf

from forecaster.diseases.models.epirice import EPIDEMICS  # for their parameters only


def mean(values):
    return round(sum(values) / len(values), 6)


def days(weather, planted, starts=0):
    """Each day's number and hours."""
    return (
        (day, range(24 * day + starts, 24 * day + starts + 24))
        for day in range(planted, len(weather[0]) // 24)
    )


def runs(hours, holds):
    found, run = [], []
    for hour in hours:
        if holds(hour):
            run.append(hour)
        elif run:
            found.append(run)
            run = []
    return [*found, run] if run else found


def grade(value, moderate, high):
    return 2 if value >= high else int(value >= moderate)


def wet_test(weather):
    _, humidity, rain = weather
    return lambda hour: humidity[hour] >= 90 or rain[hour] >= 0.1


def past(values, day, count):
    return values[24 * (day + 1 - count) : 24 * (day + 1)]


def scored_runs(weather, hours, score):
    temperature, humidity, _ = weather
    found = runs(hours, lambda hour: humidity[hour] >= 90)
    return sum(score(mean([temperature[hour] for hour in run]), len(run)) for run in found)


def severity(warmth, hours):
    if not 7.2 <= warmth <= 26.6:
        return 0
    first = 16 if warmth <= 11.6 else 13 if warmth <= 15 else 10
    return min(max((hours - first) // 3 + 1, 0), 4)


def blitecast(weather, planted):
    temperature, _, rain = weather
    values, rainy, started = [], [], False
    for day, hours in days(weather, planted, -12):
        values.append(scored_runs(weather, hours, severity))
        rainy.append(
            mean(past(temperature, day, 5)) < 25.5
            and round(sum(past(rain, day, 10)), 6) >= 30
            and min(past(temperature, day, 1)) >= 7.2
        )
        first = not started and (sum(values) >= 18 or sum(rainy[-10:]) == 10)
        started |= first
        week = sum(values[-7:]) + (sum(rainy[-7:]) >= 5)
        yield 2 if first else grade(week, 4, 5) * started, values[-1]


def period(weather, planted, least, near):
    temperature, humidity, _ = weather
    before = False
    for day, hours in days(weather, planted - 1):
        humid = sum(humidity[hour] >= 90 for hour in hours)
        mild = min(past(temperature, day, 1)) >= 10
        if day >= planted:
            yield 2 if before and mild and humid >= least else int(mild and humid >= near), humid
        before = mild and humid >= least


def blight_units(warmth, hours):
    if 12.5 < warmth <= 22.5:
        return (0, 5, 6, 7)[bisect_right((7, 10, 13), hours)]
    if 7.5 < warmth <= 12.5:
        return bisect_right((7, 8, 10, 11, 13, 16), hours)
    if 22.5 < warmth <= 27:
        return bisect_right((7, 10, 13, 16, 19), hours)
    return bisect_right((10, 13, 16, 19), hours) if 3 <= warmth <= 7.5 else 0


def simcast(weather, planted):
    total, waited = 0, inf
    for _, hours in days(weather, planted, -12):
        units = scored_runs(weather, hours, blight_units)
        total, waited = total + units, waited + 1
        due = total > 30 and waited > 5
        yield 2 if due else int(total > 20), units
        if due:
            total = waited = 0


def dsv(weather, hours):
    wet = wet_test(weather)
    warmth = [weather[0][hour] for hour in hours if wet(hour)]
    rows = ((), (7, 16, 21), (4, 9, 16, 23), (3, 6, 13, 21), (4, 9, 16, 23), ())
    return bisect_right(rows[bisect_right((13, 18, 21, 26, 30), mean(warmth))], len(warmth)) if warmth else 0


def tomcast(weather, planted):
    total = 0
    for _, hours in days(weather, planted, -12):
        value = dsv(weather, hours)
        total += value
        yield grade(total, 15, 20), value
        total *= total < 20


def fast(weather, planted):
    temperature, humidity, rain = weather
    values, scores, started = [], [], False
    for day, hours in days(weather, planted, -12):
        values.append(dsv(weather, hours))
        moist = (sum(each > 90 for each in past(humidity, day, 5)) > 60) + (
            round(sum(past(rain, day, 7)), 6) > 25
        )
        scores.append(((0, 1, 1), (0, 2, 3))[mean(past(temperature, day, 5)) > 22][moist])
        first = not started and sum(values) >= 35 and day - planted >= 35
        started |= first
        spray = first or (started and sum(scores[-5:]) >= 8)
        yield 2 if spray else grade(sum(values[-7:]), 11, 14) * started, values[-1]


def pdays(weather, planted):
    def rate(warmth):
        return 10 * (1 - (warmth - 21) ** 2 / (196 if warmth < 21 else 81)) if 7 <= warmth <= 30 else 0

    total = 0
    for day, _ in days(weather, planted):
        low, high = min(past(weather[0], day, 1)), max(past(weather[0], day, 1))
        value = (
            5 * rate(low) + 8 * rate((2 * low + high) / 3) + 8 * rate((low + 2 * high) / 3) + 3 * rate(high)
        ) / 24
        total += value
        yield grade(total, 250, 300), value


def brown_spot(weather, planted, bare=False):
    temperature, humidity, _ = weather
    run = 0
    for day, hours in days(weather, 1, -12):
        longest = count = 0
        for hour in hours:
            run = run + 1 if humidity[hour] >= 86 and 16 <= temperature[hour] <= 36 else 0
            longest, count = max(longest, run), count + (run > 0)
        if day >= planted:
            yield (grade(count, 1, 24), count) if bare else (grade(longest, 8, 24), longest)


def house_rule(weather, planted, test):
    recent = []
    for _, hours in days(weather, planted, -12):
        favourable, count = test(*([values[hour] for hour in hours] for values in weather))
        recent.append(favourable)
        yield 2 if sum(recent[-5:]) >= 3 else int(favourable), count


def false_smut(temperature, humidity, rain):
    count = sum(
        moist > 90 and 25 <= warmth <= 35 for warmth, moist in zip(temperature, humidity, strict=True)
    )
    return count >= 6, count


def sheath_blight(temperature, humidity, rain):
    count = sum(moist >= 85 for moist in humidity) * (max(temperature) >= 28)
    return count >= 8, count


def leaf_blight(temperature, humidity, rain):
    favourable = mean(humidity) > 70 and 25 <= mean(temperature) <= 34 and round(sum(rain), 6) >= 10
    return favourable, sum(moist > 70 for moist in humidity) * favourable


def blastam(weather, planted):
    temperature, _, rain = weather
    before = False
    for day, hours in days(weather, planted - 1, -8):
        valid = []
        for run in runs(hours, wet_test(weather)):
            near = range(run[0] - 9, min(run[0] + 10, hours.stop))
            pairs = range(near.start - 1, min(near.stop, hours.stop - 1))
            if not any(rain[hour] >= 4 for hour in near) and not any(
                min(rain[hour : hour + 2]) >= 3 for hour in pairs
            ):
                valid = max(valid, run, key=len)
                if len(valid) >= 10:
                    break
        favourable = False
        if len(valid) >= 10 and 20 <= mean(past(temperature, day, 5)) < 25:
            warmth = mean([temperature[hour] for hour in valid])
            needed = {15: 17, 16: 15, 17: 14, 18: 13, 19: 12, 20: 11, 21: 11}.get(floor(warmth + 0.5), 10)
            favourable = 15 <= warmth <= 25 and len(valid) >= needed
        if day >= planted:
            yield favourable + (favourable and before), len(valid)
        before = favourable


def yoshino(weather, planted):
    temperature, _, rain = weather
    wet, run, warmth, before = wet_test(weather), 0, 0, sum(temperature[:120])
    for day, hours in days(weather, 5):
        count = 0
        for hour in hours:
            run, warmth = (run + 1, warmth + temperature[hour]) if wet(hour) else (0, 0)
            if run and rain[hour] < 4 and 20 <= round(before / 120, 6) <= 25:
                count += run >= 64.09 - 4.216 * warmth / run + 0.08858 * (warmth / run) ** 2
            before += temperature[hour] - temperature[hour - 120]
        if day >= planted:
            yield grade(count, 3, 6), count


def padmanabhan(weather, planted):
    run = 0
    for day, _ in days(weather, planted):
        run = run + 1 if min(past(weather[0], day, 1)) < 24 and max(past(weather[1], day, 1)) >= 90 else 0
        yield grade(run, 2, 4), run


def interpolate(value, points, heights):
    if not points[0] <= value <= points[-1]:
        return 0
    right = min(bisect_right(points, value), len(points) - 1)
    share = (value - points[right - 1]) / (points[right] - points[right - 1])
    return heights[right - 1] + share * (heights[right] - heights[right - 1])


def epirice(weather, planted, disease):
    ages = [120 * index / (len(disease.by_age) - 1) for index in range(len(disease.by_age))]
    points, heights = list(disease.by_temperature), list(disease.by_temperature.values())
    healthy, infections, suited = disease.first_sites, [], []
    for day, _ in days(weather, planted):
        temperature, humidity, rain = (past(values, day, 1) for values in weather)
        wet = mean(humidity) >= 90 or round(sum(rain), 6) >= 5
        age = day - planted
        suited.append(
            wet * interpolate(age, ages, disease.by_age) * interpolate(mean(temperature), points, heights)
        )
        young = max(age - disease.latent_days - 1, 0)
        old = age - disease.latent_days - disease.infectious_days - 2
        latent, infectious = sum(infections[young:]), sum(infections[max(old, 0) : young])
        total = healthy + sum(infections)
        new = infectious * disease.best_rate * suited[-1] * (healthy / total) ** disease.aggregation
        infections.append(1 if age + 1 == disease.onset_day else new)
        sick = latent + infectious
        yield grade(round(sum(suited[-5:]) / 5, 6), 0.3, 0.6), sick and sick / (healthy + sick)
        healthy += healthy * (disease.growth * (1 - total / disease.most_sites) - disease.senescence)
        healthy = max(healthy - infections[-1] - (infections[old] if old >= 0 else 0), 0)


def magarey_brown_spot(weather, planted):
    wet, count, warmth, dry = wet_test(weather), 0, 0, 0
    for day, hours in days(weather, 1, -12):
        progress = 0
        for hour in hours:
            dry = 0 if wet(hour) else dry + 1
            if dry >= 2:
                count = warmth = 0
            elif not dry:
                count, warmth = count + 1, warmth + weather[0][hour]
                if 8 < (spell := round(warmth / count, 6)) < 35:
                    response = (35 - spell) / 7.5 * ((spell - 8) / 19.5) ** (19.5 / 7.5)
                    progress = max(progress, round(count / min(10 / response, 24), 6))
        if day >= planted:
            yield grade(progress, 0.7, 1), progress


PLAIN = {
    "blitecast": blitecast,
    "hutton": partial(period, least=6, near=6),
    "smith": partial(period, least=11, near=10),
    "simcast": simcast,
    "tomcast": tomcast,
    "fast": fast,
    "pdays": pdays,
    "brown_spot_rule": brown_spot,
    "temperature_humidity": partial(brown_spot, bare=True),
    "false_smut_rule": partial(house_rule, test=false_smut),
    "sheath_blight_rule": partial(house_rule, test=sheath_blight),
    "bacterial_leaf_blight_rule": partial(house_rule, test=leaf_blight),
    "blastam": blastam,
    "yoshino": yoshino,
    "padmanabhan": padmanabhan,
    "magarey_brown_spot": magarey_brown_spot,
    **{f"epirice_{name}": partial(epirice, disease=disease) for name, disease in EPIDEMICS.items()},
}

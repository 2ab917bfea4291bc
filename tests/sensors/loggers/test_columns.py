from datetime import date, timedelta

import pytest

from farm.errors import BadInput
from sensors.loggers import sheet, survey


def log(header, *rows, minutes=10, month=1):
    def stamp(step):
        days, minute = divmod(step * minutes, 1440)
        return f"{date(2024, month, 1) + timedelta(days)}T{minute // 60:02}:{minute % 60:02}Z"

    return "\n".join([f"time,{header}", *(f"{stamp(step)},{row}" for step, row in enumerate(rows))])


@pytest.mark.parametrize(
    ("header", "rows", "zone", "first"),
    [
        ("Temp", [20, 25], "Asia/Kolkata", 20),
        ("Temp", [39, 42], "Asia/Kolkata", 39),
        ("Temp", [3, 8], "Europe/Berlin", 3),
        ("Temp", [30, 33], "Australia/Sydney", 30),
        ("Temp,Temp (°F)", ["5,41", "6,42.8"], "UTC", 5),
        ("Temp", [68, 77], "Asia/Kolkata", 20),
        ("Temp", [293.15, 295], "UTC", 20),
        ("Temp,RH,Dew point", ["32,50,15.4", "30,50,13.6"], "UTC", 0),
        ("Temp,RH,Dew point", ["32,50,20.3", "30,50,18.4"], "America/Chicago", 32),
        ("air_temperature", [32, 30], "America/Chicago", 32),
    ],
)
def test_a_temperature_without_a_unit(values, header, rows, zone, first):
    assert values(log(header, *rows), zone)["air_temperature"][0] == first


@pytest.mark.parametrize(
    ("rows", "zone"), [([41, 44], "UTC"), ([23, 32], "America/Chicago"), ([41, 32, 30], "America/Toronto")]
)
def test_a_temperature_that_could_be_either_is_refused(values, rows, zone):
    with pytest.raises(BadInput, match="--column Temp=air_temperature:UNIT"):
        values(log("Temp", *rows), zone)
    assert values(log("Temp", *rows), zone, ["temp=air_temperature:F"])["air_temperature"][0] in (5, -5)


@pytest.mark.parametrize(
    ("zone", "farm", "month", "celsius", "fahrenheit"),
    [
        ("Europe/London", (), 4, 16, 30),
        ("Europe/Berlin", (), 1, 10, 18),
        ("Europe/Berlin", (), 7, 31, 40),
        ("Europe/Rome", (), 4, 22, 33),
        ("Asia/Seoul", (), 1, 7, 19),
        ("Australia/Melbourne", (), 7, 16, 31),
        ("America/Santiago", (), 9, 20, 34),
        ("UTC", (), 3, 22, 31),
        ("UTC", ("Asia/Kolkata", 32), 1, 14, 28),  # in the hills of a zone whose chief city is tropical
        ("UTC-6", ("Asia/Kolkata", 20), 2, 21, 30),  # far from the farm
    ],
)
def test_a_frost_in_fahrenheit_does_not_pass_for_warmth(values, zone, farm, month, celsius, fahrenheit):
    assert values(log("Temp", celsius, month=month), zone, farm=farm) == {"air_temperature": [celsius]}
    with pytest.raises(BadInput, match="no unit"):
        values(log("Temp", fahrenheit, month=month), zone, farm=farm)


@pytest.mark.parametrize("decimals", [1, 2])
def test_fahrenheit_shows_in_the_grain_of_its_values(values, decimals):
    celsius = [tenths / 10 for tenths in range(-150, -125)]
    fahrenheit = [round(each * 1.8 + 32, decimals) for each in celsius]
    for rows in (celsius, fahrenheit):
        found = values(log("Temp", *rows), "Europe/Moscow")["air_temperature"]
        assert found == pytest.approx(celsius, abs=0.03)


def test_other_columns_speak_for_a_scale(values):
    assert values(log("Temp,Soil temp (°C)", "25,18"), "Europe/Berlin")["air_temperature"] == [25]
    with pytest.raises(BadInput, match="no unit"):
        values(log("Temp,Rain (in)", "5,0"), "Europe/Berlin")


def test_an_american_summer_is_too_warm_for_a_frost_in_fahrenheit(values):
    assert values(log("Temp", 23, 32, month=7), "America/Chicago") == {"air_temperature": [23, 32]}
    with pytest.raises(BadInput, match="no unit"):
        values(log("Air Temperature", 23, 32), "America/Chicago")


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("Temp (°F),Soil temp", ["41,33", "41,34"]),
        ("Temp (°C),Rain", ["5,1", "5,0"]),  # a flag
        ("Temp (°C),Rain (tips)", ["5,0", "5,0"]),
        ("Temp (°C),Yearly rain", ["5,12.34", "5,12.35"]),  # inches
        ("Temp (°C),Humidity (g/m3)", ["5,4", "5,6"]),
        ("Temp (°C),Solar (µmol/m²/s)", ["5,400", "5,900"]),
        ("Temp (°C),Batt", ["5,20", "5,19"]),
    ],
)
def test_no_unit_is_inferred_against_the_evidence(values, header, rows):
    assert values(log(header, *rows)) == {"air_temperature": [5, 5]}


def test_lesser_columns_without_a_unit_are_left_out_with_the_option(open_file):
    columns = open_file(log("Temp (C),Wind,Moisture", "20,3,70", "21,4,60")).columns
    assert [bool(column.unit) for column in columns] == [True, False, False]
    assert "--column Wind=wind_speed:UNIT" in columns[1].remark


@pytest.mark.parametrize(
    ("header", "rows", "minutes", "quantity", "last"),
    [
        ("Rain (mm)", [0, 0.2, 0.4, 0, 0, 1], 10, "rain", 1),
        ("Rain (mm)", [5, 5, 5.2, 5.4, 5.4, 6], 10, "rain_total", 6),
        ("rain", [0, 1, 1, 2, 3, 4], 60, "rain", 4),
        ("Daily Rain (in)", [0, 1], 10, "rain_total", 25.4),
        ("Daily Rain (in)", [0, 1], 1440, "rain", 25.4),
        ("Total rain (mm)", [0, 3, 0, 1], 60, "rain", 1),
        ("Rainfall (mm)", [0, 0.2, 0.4, 0.6, 0.8, 1], 10, "rain_total", 1),
        ("Rain_mm_Tot", [0, 0.2, 0.2, 0.4, 0.6], 10, "rain", 0.6),
        ("Precipitação total horário (mm)", [0.2, 0.2], 60, "rain", 0.2),
        ("LWMWet_Tot (Minutes)", [0, 15], 60, "leaf_wetness", 25),
        ("RH (%)", [1, 1], 60, "relative_humidity", 1),
        ("Sol Rad (Ly/day)", [0, 864], 60, "solar_radiation", 418.4),
        ("Solar (MJ/m2)", [0, 0.3], 10, "solar_radiation", 500),
        ("Solar (W/m2)", [0, -2], 10, "solar_radiation", 0),
        ("leaf_wetness", [0, 15], 60, "leaf_wetness", 25),
        ("RH", [99, 102], 60, "relative_humidity", 100),
        ("Yearly Rain (mm),Piezo Yearly Rain (mm)", ["0,7", "0,8"], 5, "rain_total", 8),
        ("RH_1,RH_2", ["3,80", "2,81"], 60, "relative_humidity", 81),
        ("VWC 30 cm,VWC 5 cm", ["30,20", "31,21"], 60, "soil_moisture", 0.21),
    ],
)
def test_kinds_of_column(values, header, rows, minutes, quantity, last):
    assert {name: each[-1] for name, each in values(log(header, *rows, minutes=minutes)).items()} == {
        quantity: last
    }


def test_columns_are_chosen_by_name_or_number(values):
    content = log("Temp 1 (C),Temp 2 (C),RH", "20,21,80")
    assert values(content, columns=["3=air_temperature", "rh=skip"]) == {"air_temperature": [21]}
    assert values(content, columns=["temp 2=Soil temperature"])["soil_temperature"] == [21]
    for column, message in {
        "Temp=air_temperature": "several columns",
        "Tmp 1 (C)=rain": "did you mean 'Temp 1",
        "RH=relativ_humidity": "did you mean 'relative_humidity'",
        "RH=rain:lux": "not a unit of rain",
        "RH": "write it like",
    }.items():
        with pytest.raises(BadInput, match=message):
            values(content, columns=[column])


def test_two_devices_with_one_quantity_need_a_choice(values):
    content = log("entity_id,state", "sensor.shed_temperature,20", "sensor.plot_temperature,15")
    with pytest.raises(BadInput, match="pick one"):
        values(content)
    assert values(content, columns=["plot=air_temperature"]) == {"air_temperature": [15]}


def test_a_column_that_starts_late_in_a_long_file_is_taken(values, monkeypatch):
    monkeypatch.setattr(sheet, "BLOCK_SIZE", 2000)
    monkeypatch.setattr(survey, "SAMPLE_SIZE", 3)
    found = values(log("Temp (C),RH", *["20,"] * 499, "21,80"))
    assert (len(found["air_temperature"]), found["relative_humidity"]) == (500, [80])


def test_a_wrong_unit_in_the_header_is_refused(values):
    with pytest.raises(BadInput, match="impossible in °C"):
        values(log("Temp (C)", *range(70, 90)))


@pytest.mark.parametrize("name", ["s{}", "{}"])
def test_a_hundred_sensors_that_report_together_stay_apart(open_file, name):
    rows = [f"{name.format(n)},2024-01-01T0{hour}:00Z,{n / 10}" for hour in (1, 2) for n in range(120)]
    assert len(open_file("\n".join(["sensor,time,Temp (°C)", *rows])).sources) == 120

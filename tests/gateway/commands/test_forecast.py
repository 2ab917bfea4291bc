import gzip
import json

import pytest

KANSAS = ("--latitude", 39.1, "--longitude", -96.6)


@pytest.fixture
def write(data, tmp_path):
    """Some rows and columns of Kings Creek's weather."""
    table = [
        line.split(",")
        for line in gzip.decompress((data / "weather/us-kings-creek.csv.gz").read_bytes())
        .decode()
        .splitlines()
    ]

    def write(name, rows, columns=None, blank=lambda row, column: False):
        header = table[0]
        kept = [index for index, column in enumerate(header) if not columns or column in ("time", *columns)]
        lines = [
            ",".join("" if row and blank(row, header[index]) else table[row][index] for index in kept)
            for row in (0, *rows)
        ]
        (tmp_path / name).write_text("\n".join(lines))
        return table[rows[-1] + 1][0]

    return write


def test_each_file_gets_the_72_hours_after_its_last_row_for_what_it_has(cropsentry, write):
    nexts = [
        write("whole.csv", range(4000, 4400)),
        write("short.csv", range(4000, 4010), ["relative_humidity"]),
        write("ends-blank.csv", range(4000, 4400), blank=lambda row, column: row > 4390 and column != "time"),
        write("old-soil.csv", range(4000, 5000), blank=lambda row, column: row > 4100 and "soil" in column),
    ]
    names = ["whole.csv", "short.csv", "ends-blank.csv", "old-soil.csv"]
    rows = [
        json.loads(line) for line in cropsentry("forecast", *names, *KANSAS, "--json").stdout.splitlines()
    ]
    assert [row.pop("file") for row in rows] == names
    times = [row.pop("time") for row in rows]
    assert [(each[0], len(each)) for each in times] == [(time, 72) for time in nexts]
    all_three = ["air_temperature", "relative_humidity", "soil_moisture"]
    assert [list(row) for row in rows] == [all_three, ["relative_humidity"], all_three, all_three]
    for band in (band for row in rows for band in row.values()):
        assert len(band["p50"]) == 72
        assert all(low <= middle <= high for low, middle, high in zip(*band.values(), strict=True))


def test_the_position_defaults_to_the_farms(cropsentry, write, tmp_path):
    write("w.csv", range(4000, 4100))
    assert "--latitude and --longitude" in cropsentry("forecast", "w.csv", status=2).stderr
    table = cropsentry("forecast", "w.csv", *KANSAS).stdout
    (tmp_path / "config.toml").write_text('[farm]\ntimezone = "UTC"\nlatitude = 39.1\nlongitude = -96.6')
    assert cropsentry("forecast", "w.csv").stdout == table
    assert len(table.splitlines()) == 2 + 72


def test_a_file_with_nothing_to_forecast_is_refused_and_the_next_is_not(cropsentry, write):
    write("rain.csv", range(4000, 4100), ["rain"])
    write("w.csv", range(4000, 4100))
    result = cropsentry("forecast", "rain.csv", "w.csv", *KANSAS, "--json", status=2)
    assert "rain.csv: this has no air temperature" in result.stderr
    assert json.loads(result.stdout)["file"] == "w.csv"

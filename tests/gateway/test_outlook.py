import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest

from farm.clock import HOUR, start_of_hour
from farm.quantities import Quantity
from farm.readings import make_series
from farm.weather import Weather
from forecaster.weather.history import HISTORY_HOURS
from forecaster.weather.model import load_forecaster
from gateway.config import Config
from gateway.outlook import jobs, weather_ahead
from gateway.status.forecasts import status_lines
from store import forecasts
from store.readings import add_series

TEMPERATURE, HUMIDITY, RAIN = Quantity.AIR_TEMPERATURE, Quantity.RELATIVE_HUMIDITY, Quantity.RAIN
NOW = 495_000
SITE = forecasts.site_of(["air"])


def config(tmp_path, **forecast):
    fields = {name: {"crop": "rice", "sensors": ["air"]} for name in ("north", "south")}
    farm = {"timezone": "UTC", "latitude": 20.3456, "longitude": 0}
    return Config.model_validate(
        {"state_dir": tmp_path, "farm": farm, "fields": fields, "forecast": forecast}
    )


def warmth(hours):
    return 25 + 5 * np.sin(2 * np.pi * (np.array([hours]) - 9) / 24)


def measured(until=NOW, length=HISTORY_HOURS):
    hours = range(until - length, until)
    return Weather(
        hours, {TEMPERATURE: warmth(hours), HUMIDITY: 170 - 4 * warmth(hours), RAIN: 0 * warmth(hours)}
    )


def store(db, weather):
    for quantity, [values] in weather.series.items():
        add_series(db, "air", quantity, make_series(np.array(weather.hours) * HOUR, values))


def ahead_of(db, settings, field, weather):
    return weather_ahead(db, settings, {field: weather}).get(field)


def run(settings, db, name, hour=NOW):
    [job] = [job for job in jobs(settings) if name in job.name]
    job.run(db, start_of_hour(hour))


def test_trajectories_go_on_from_the_measured_weather(db, tmp_path):
    ahead = ahead_of(db, config(tmp_path), "north", measured())
    assert ahead.hours == range(NOW, NOW + 72)
    assert {quantity: values.shape for quantity, values in ahead.series.items()} == {
        TEMPERATURE: (50, 72),
        HUMIDITY: (50, 72),
    }
    assert np.median(ahead[TEMPERATURE], axis=0) == pytest.approx(warmth(ahead.hours)[0], abs=1)
    assert np.array_equal(ahead[HUMIDITY], ahead_of(db, config(tmp_path), "south", measured())[HUMIDITY])


def test_a_sensor_that_died_a_day_ago_is_not_forecast(db, tmp_path):
    weather = measured()
    weather[HUMIDITY][:, -24:] = np.nan
    assert list(ahead_of(db, config(tmp_path), "north", weather).series) == [TEMPERATURE]
    weather[TEMPERATURE][:, -24:] = np.nan
    assert ahead_of(db, config(tmp_path), "north", weather) is None
    assert ahead_of(db, config(tmp_path), "north", Weather(weather.hours, {})) is None


def test_issued_forecasts_are_scored_and_then_forgotten(db, tmp_path):
    settings = config(tmp_path)
    for hour in range(NOW, NOW + 15):
        for field in settings.fields:
            ahead_of(db, settings, field, measured(hour))
    run(settings, db, "score", NOW + 15)
    assert status_lines(db, settings) == ["No forecast is old enough to score yet; that takes three days."]

    weather = measured(NOW + 100, length=200)
    weather[TEMPERATURE][:, -100:] += 10  # which nothing foretold
    store(db, weather)
    run(settings, db, "score", NOW + 100)
    heading, _, later, *_ = status_lines(db, settings)
    assert heading == "Mean error of 3 forecasts in the last 30 days:"
    assert float(later.removeprefix("air temperature, 25-72 h: ").split()[0]) == pytest.approx(10, abs=0.6)
    assert later.endswith("; 0% within p10-p90")

    for hour in range(NOW, NOW + 1001, 40):  # a clock that leapt there would expire nothing
        run(settings, db, "score", hour)
    assert not forecasts.past_forecasts(db, SITE, range(NOW + 1000))


def test_a_site_steadier_than_any_station_gets_a_narrower_spread(db, tmp_path):
    def spread(settings):
        return ahead_of(db, settings, "north", measured())[TEMPERATURE].std(axis=0).mean()

    settings, other_model = config(tmp_path), config(tmp_path, models=["ANN"])
    before = spread(settings), spread(other_model)
    store(db, measured(length=50 * 24))
    run(settings, db, "correct")
    assert spread(settings) < 0.7 * before[0]
    assert spread(other_model) == before[1]
    run(settings, db, "correct", NOW + 24)
    assert forecasts.read_correction(db, SITE, load_forecaster().version)[0] == NOW


@pytest.fixture
def open_meteo():
    """A stand-in that sees the farm 3 °C too cold, and expects 6 °C more and one shower."""
    hours = np.arange(NOW - 336, NOW + 120)
    temperature = warmth(hours - 0.5)[0] - 3 + 6 * (hours > NOW)
    hourly = {
        "time": (hours * 3600).tolist(),
        "temperature_2m": temperature.tolist(),
        "relative_humidity_2m": [None] * len(hours),
        "precipitation": (8.0 * (hours == NOW + 31)).tolist(),
    }

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.queries.append(dict(parse_qsl(urlsplit(self.path).query)))
            self.send_response(server.status if urlsplit(self.path).path == "/v1/forecast" else 404)
            self.end_headers()
            self.wfile.write(server.body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.queries, server.status, server.body = [], 200, json.dumps({"hourly": hourly}).encode()
        server.settings = {"enabled": True, "api_url": f"http://127.0.0.1:{server.server_port}"}
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_open_meteo_is_off_by_default(tmp_path):
    assert [job.name for job in jobs(config(tmp_path))] == ["score forecasts", "correct forecasts"]


def test_open_meteo_is_corrected_to_the_sensors_and_brings_rain(db, tmp_path, open_meteo):
    settings = config(tmp_path, open_meteo=open_meteo.settings)
    run(settings, db, "Open-Meteo")
    assert open_meteo.queries[0]["latitude"] == "20.35"
    assert "apikey" not in open_meteo.queries[0]
    assert "Open-Meteo.com, CC BY 4.0" in status_lines(db, settings)[-1]

    ahead = ahead_of(db, settings, "north", measured())
    assert (ahead[TEMPERATURE] - warmth(ahead.hours)).mean() == pytest.approx(6, abs=0.5)
    assert ahead[RAIN].mean(axis=0) == pytest.approx(8 * (np.arange(72) == 30))
    assert ahead[RAIN][:, 30].argmax() == ahead[HUMIDITY][:, 24:48].mean(axis=1).argmax()

    under_cover = Weather(measured().hours, {TEMPERATURE: measured()[TEMPERATURE]})
    assert RAIN not in ahead_of(db, settings, "north", under_cover)
    assert RAIN not in ahead_of(db, config(tmp_path), "north", measured())
    outlived = ahead_of(db, settings, "north", measured(NOW + 120))
    assert RAIN not in outlived
    assert (outlived[TEMPERATURE] - warmth(outlived.hours)).mean() == pytest.approx(0, abs=0.5)


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (429, b'{"error": true, "reason": "limit"}', "429 Too Many Requests"),
        (200, b"<html>Log in to this hotspot</html>", "not an hourly forecast"),
        (200, b" " * 1_000_001, "over 1 MB"),
    ],
    ids=["limited", "portal", "huge"],
)
def test_an_outage_is_logged_once_and_keeps_the_last_forecast(
    db, tmp_path, open_meteo, caplog, status, body, cause
):
    (tmp_path / "key").write_text("sesame")
    settings = config(tmp_path, open_meteo={**open_meteo.settings, "api_key_file": tmp_path / "key"})
    fetch = jobs(settings)[-1].run
    fetch(db, start_of_hour(NOW))
    open_meteo.status, open_meteo.body = status, body
    for hour in (NOW + 3, NOW + 6):
        fetch(db, start_of_hour(hour))
    assert open_meteo.queries[0]["apikey"] == "sesame"
    assert caplog.text.count(cause) == 1
    assert "sesame" not in caplog.text
    assert RAIN in ahead_of(db, settings, "north", measured(NOW + 6))


def test_the_local_forecast_carries_on_when_open_meteo_is_unreachable(db, tmp_path, open_meteo, caplog):
    (tmp_path / "key").write_text("sesame")
    settings = config(tmp_path, open_meteo={**open_meteo.settings, "api_key_file": tmp_path / "key"})
    open_meteo.shutdown()
    open_meteo.server_close()
    run(settings, db, "Open-Meteo")
    assert caplog.messages == [
        "no forecast from Open-Meteo: it cannot be reached (ConnectError); the local forecast carries on"
    ]
    assert "has not answered yet" in status_lines(db, settings)[-1]
    assert list(ahead_of(db, settings, "north", measured()).series) == [TEMPERATURE, HUMIDITY]


def test_fields_that_are_forecast_together_each_get_their_own_forecast(db, tmp_path):
    plain, settings = measured(), config(tmp_path)
    cold = Weather(plain.hours, {TEMPERATURE: plain[TEMPERATURE] - 20, HUMIDITY: plain[HUMIDITY].copy()})
    cold[HUMIDITY][:, -10:] = np.nan
    together = weather_ahead(db, settings, {"north": plain, "south": cold})
    for name, weather in ("north", plain), ("south", cold):
        for quantity, alone in ahead_of(db, settings, name, weather).series.items():
            assert together[name][quantity] == pytest.approx(alone, abs=0.01)

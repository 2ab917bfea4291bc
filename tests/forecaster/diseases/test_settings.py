import re
import subprocess
import sys

import pytest

from farm.errors import BadInput
from farm.risks import Level
from forecaster.diseases.choice import models_for
from forecaster.diseases.engine import rate_weather
from gateway.config import load_config
from tests.forecaster.diseases.weathers import GREENWICH, letters, put, steady

FARM = '[farm]\ntimezone = "UTC"\nlatitude = 52\nlongitude = 0\n[fields.north]\ncrop = "Potato"\n'
MAGAREY = (
    '[diseases.spot]\nmodel = "magarey"\ncrops = ["potato"]\nmin_temperature = 5\nbest_temperature = 20\n'
)
BANDS = '[diseases.rot]\nmodel = "bands"\ncrops = ["potato"]\n'


@pytest.fixture
def models(tmp_path):
    def load(text, field="north"):
        (tmp_path / "config.toml").write_text(FARM + text)
        config = load_config(tmp_path / "config.toml")
        return {model.disease: model for model in models_for(config.fields[field], 52, config.diseases)}

    return load


def test_a_field_overrides_the_farm(models):
    text = """
        [diseases."Late Blight"]
        Humid_Hours = 8
        humidity = 88
        warns_at = "Moderate"
        [fields.north.diseases.late_blight]
        humid_hours = 7
        [fields.south]
        crop = "potato"
        diseases.early_blight.enabled = false
    """
    north, south = models(text), models(text, "south")
    assert north["late_blight"].limits == {"humid_hours": 7, "humidity": 88, "min_temperature": 10}
    assert (south["late_blight"].limits["humid_hours"], south["late_blight"].warns_at) == (8, Level.MODERATE)
    assert ([*north], [*south]) == (["late_blight", "early_blight"], ["late_blight"])


def test_thresholds_stay_with_the_model_that_they_were_written_for(models):
    text = '[diseases.late_blight]\nmodel = "hutton"\nhumid_hours = 4\n'
    text += '[fields.north.diseases.late_blight]\nmodel = "smith"'
    assert models(text)["late_blight"].limits["humid_hours"] == 11


def test_a_section_turns_on_a_disease_that_has_no_default(models):
    assert models("[diseases.root_rot]\nsaturated = 0.42")["root_rot"].limits["saturated"] == 0.42


def test_an_own_disease_from_bands(models):
    text = '[fields.west]\ncrop = "onion"\n[diseases.neck_rot]\nmodel = "bands"\ncrops = ["Onion"]\n'
    text += "temperature = [10, 25]\nsoil_moisture = [0.3, 1]\nwet = true\nhours = 10"
    assert "neck_rot" not in models(text)
    weather = steady(5, soil=0.35)
    for day, hours in [(0, 10), (1, 9), (2, 6), (3, 10)]:
        put(weather, day, 18, hours, humidity=95)
    put(weather, 3, 22, 1, soil=0.29)
    risk = rate_weather(models(text, "west")["neck_rot"], weather, GREENWICH)
    assert (letters(risk.days)[1:], risk.caveat) == ("hmll", "house rule")


def test_a_band_of_humidity_in_fractions_is_refused(models):
    with pytest.raises(BadInput, match="give percentages"):
        models(BANDS + "humidity = [0.9, 1]\nhours = 5")


def test_an_own_disease_from_magareys_numbers(models):
    model = models(MAGAREY + "max_temperature = 30\nmin_hours = 4")["spot"]
    assert model.limits["max_hours"] == 15.8
    assert letters(rate_weather(model, put(steady(3), 1, 20, 4, humidity=95), GREENWICH).days)[2] == "h"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "[diseases.late_blite]",
            "diseases.late_blite: there is no such disease here; did you mean 'late_blight'?",
        ),
        (
            '[diseases.late_blight]\nmodel = "huton"',
            "diseases.late_blight.model: 'huton' does not rate this; did you mean 'hutton'?",
        ),
        (
            "[diseases.late_blight]\nhumid_hour = 4",
            "unknown key 'humid_hour' for hutton; did you mean 'humid_hours'?",
        ),
        ("[diseases.late_blight]\nfirst_spray = 20", "unknown key 'first_spray' for hutton"),
        ("[diseases.late_blight]\nenable = false", "did you mean 'enabled'?"),
        ("[diseases.late_blight]\nhumidity = 0.9", "diseases.late_blight.humidity: Input should be greater"),
        ("[diseases.late_blight]\nhumidity = nan", "diseases.late_blight.humidity"),
        (
            "[diseases.late_blight]\nhumid_hours = 30",
            "diseases.late_blight.humid_hours: Input should be less",
        ),
        ('[diseases.late_blight]\ncrops = ["potatoe"]', "diseases.late_blight.crops"),
        ("[diseases.brown_spot]\nhours = 30", "hours (30) must be below high_hours (24)"),
        ("[diseases.mosaic]", "diseases.mosaic: no model rates"),
        (
            "[fields.north.diseases.brown_spot]",
            "fields.north.diseases.brown_spot: there is no such disease here",
        ),
        ('[fields.south]\ncrop = "ryce"', "did you mean 'rice'?"),
        ("stages.emergense = 2026-05-01", "did you mean 'emergence'?"),
        (
            "planted = 2026-05-01\nharvest = 2026-04-01",
            "harvest (2026-04-01) must follow planted (2026-05-01)",
        ),
        (MAGAREY + "min_hours = 4", "diseases.spot: max_temperature is missing"),
        (
            MAGAREY + "min_hours = 4\nmax_temperature = 20",
            "best_temperature (20) must be below max_temperature",
        ),
        (BANDS + "hours = 4", "give at least one of"),
        (BANDS + "hours = 4\nhumidity = [95, 80]", "diseases.rot.humidity: give the lower end first"),
        ('[diseases.rot]\nmodel = "bands"\nwet = true\nhours = 4', "diseases.rot.crops is missing"),
        (
            '[diseases.anthracnose]\nmodel = "melcast_watermelon"\n'
            "efi_table = [[10, 20, 4, 1], [15, 25, 4, 1]]",
            "overlap",
        ),
    ],
)
def test_a_slip_is_refused_with_its_key_and_the_fix(models, text, message):
    with pytest.raises(BadInput, match=re.escape(message)):
        models(text)


def test_the_settings_load_no_model():
    code = (
        "import sys, forecaster.diseases.settings; assert 'forecaster.diseases.catalogue' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)

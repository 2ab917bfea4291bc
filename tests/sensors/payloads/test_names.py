import pytest

from sensors.payloads.names import meaning

MEANINGS = {
    "air_temperature": "airtemp OUTTEMP Lufttemperatur richter_field_temperature",
    "soil_temperature": "soiltemp Bodentemperatur",
    "relative_humidity": "rachael_bed_humidity Luftfeuchte",
    "leaf_wetness": "wetness Blattnässe Blattfeuchte",
    None: """cputemp CPUTEMP chiptemp battemp maxtemp mintemp leaftemp watertemp intemp Blatttemperatur
        Gerätetemperatur Wassertemperatur soil_wetness wind_rafale""",
}


@pytest.mark.parametrize("quantity", MEANINGS)
def test_what_a_name_measures(quantity):
    names = MEANINGS[quantity].split()
    assert {name: (key := meaning(name)) and key.quantity for name in names} == dict.fromkeys(names, quantity)

import numpy as np
import pytest

from farm.quantities import Quantity
from farm.units import find_unit, parse_unit


@pytest.mark.parametrize(
    ("quantity", "spellings", "given", "converted"),
    [
        ("air_temperature", ["°C", "℃", "º C", "deg_C", "Deg C", "Cel", "(c)"], 21.123456, 21.123456),
        ("air_temperature", ["°F", "℉", "degrees F", "Fahrenheit"], 81.5, 27.5),
        ("soil_temperature", ["K"], 273.15, 0),
        ("relative_humidity", ["%", "% RH", "percent"], 93, 93),
        ("soil_moisture", ["m³/m³", "m^3/m^3", "m3 m-3", "m³ m⁻³", "fraction"], 0.31, 0.31),
        ("soil_moisture", ["%", "% VWC"], 0.85, 0.0085),
        ("leaf_wetness", ["0-15"], 15, 100),
        ("rain", ["in", "Inches"], 0.01, 0.254),
        ("rain_total", ["cm"], 0.62, 6.2),
        ("wind_speed", ["mph", "mi_h"], 4.47, 1.9983),
        ("wind_speed", ["km/h", "km_h", "KPH"], 9, 2.5),
        ("solar_radiation", ["W/m²", "W/m^2", "W m-2", "Wpm2"], 305, 305),
        ("battery", ["mV"], 1400, 1.4),
    ],
)
def test_conversion(quantity, spellings, given, converted):
    for spelling in spellings:
        unit = parse_unit(Quantity(quantity), spelling)
        assert unit.convert(given) == converted
        assert unit.convert_array(np.array([given], float)).tolist() == [converted]


@pytest.mark.parametrize(
    ("quantity", "spelling"),
    [("solar_radiation", "lux"), ("rain", "mm/h"), ("soil_moisture", "centibar"), ("air_temperature", "°")],
)
def test_a_unit_of_something_else_is_not_found(quantity, spelling):
    assert find_unit(Quantity(quantity), spelling) is None
    with pytest.raises(ValueError, match="use one of"):
        parse_unit(Quantity(quantity), spelling)

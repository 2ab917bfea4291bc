"""The sun's course, and the moisture of air."""

import numpy as np

from forecaster.weather.history import Hours, Singles, Station

# Of the Magnus formula (Alduchov and Eskridge 1996).
_SLOPE, _OFFSET = 17.625, 243.04


def dew_point(temperature: Singles, humidity: Singles) -> Singles:
    moisture = np.log(np.maximum(humidity, 1) / 100) + _SLOPE * temperature / (_OFFSET + temperature)
    dew: Singles = _OFFSET * moisture / (_SLOPE - moisture)
    return dew


def humidity_at(temperature: Singles, dew: Singles) -> Singles:
    shortfall = _SLOPE * (dew / (_OFFSET + dew) - temperature / (_OFFSET + temperature))
    humidity: Singles = 100 * np.exp(np.minimum(shortfall, 0))
    return humidity


def year_angle(hours: Hours) -> Singles:
    """Radians since the March equinox."""
    return (2 * np.pi * ((hours / 24 - 79) / 365.2422 % 1)).astype(np.float32)


def day_angle(hours: Hours, longitude: float) -> Singles:
    """Radians since solar midnight."""
    return (2 * np.pi * ((hours / 24 + longitude / 360) % 1)).astype(np.float32)


def sun_height(hours: Hours, latitude: float, longitude: float) -> Singles:
    """The sine of the sun's elevation, which is negative at night."""
    tilt, north = 0.409 * np.sin(year_angle(hours)), np.float32(np.radians(latitude))
    height: Singles = np.sin(north) * np.sin(tilt) - np.cos(north) * np.cos(tilt) * np.cos(
        day_angle(hours, longitude)
    )
    return height


def daylight(station: Station) -> Singles:
    """The same for each of its hours, and 0 at night."""
    return np.maximum(sun_height(np.array(station.weather.hours), station.latitude, station.longitude), 0)

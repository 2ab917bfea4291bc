"""Leaf wetness estimated from the air, for hours in which no sensor measures it."""

import numpy as np

from forecaster.diseases.runs import Array, settle, sum_since


def dew_point_depression(temperature: Array, humidity: Array) -> Array:
    """How far the air is above its dew point, by the Magnus formula."""
    gamma = np.log(np.maximum(humidity, 0.1) / 100) + 17.625 * temperature / (243.04 + temperature)
    return settle(temperature - 243.04 * gamma / (17.625 - gamma))


def wet_by_dew_point(temperature: Array, humidity: Array) -> Array:
    """Rao et al. 1998: wet from a depression of 1.8 °C, until it is 2.2 °C again."""
    depression = dew_point_depression(temperature, humidity)
    return sum_since(depression <= 1.8, ~(depression < 2.2)) > 0


def wet_by_cart(temperature: Array, humidity: Array, wind: Array) -> Array:
    """CART/SLD: Gleason et al. 1994, and Kim et al. 2002."""
    depression = dew_point_depression(temperature, humidity)
    root = np.sqrt(np.maximum(temperature, 0))
    calm = (
        1.6064 * root
        + 0.0036 * temperature**2
        + 0.1531 * humidity
        - 0.4599 * wind * depression
        - 0.0035 * temperature * humidity
    )
    windy = (
        0.7921 * root
        + 0.0046 * humidity**2
        - 2.3889 * wind
        - 0.0390 * temperature * wind
        + 1.0613 * wind * depression
    )
    wet = np.where(wind < 2.5, calm > 14.4674, (humidity >= 87.8) & (windy > 37.0))
    return np.where(depression < 3.7, wet, False)

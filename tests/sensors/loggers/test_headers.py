# ruff: noqa: E501  (one sample a line)
import pytest

from sensors.loggers.headers import find_quantity, stated_unit

MEANINGS = {
    "air_temperature °C": """
        Temp in °C | AirTC_Avg | Ch:1 - Temperature   (°C) | Outdoor Temperature(℃) | Außentemperatur [°C] |
        Température de l'air (°C) | Temperatura del aire ºC | 気温(℃) | 温度（℃） | Температура, °C | Suhu (C) |
        temp_c | T (degC) | Temp - °C | °C Air Temperature | temperature_2m (°C) | Air temperature in degrees C |
        Sıcaklık (°C) | Nhiệt độ (°C) | Temperature_Celsius | TEMP(*C) | Lufttemperatur (Deg C) (Avg) | อุณหภูมิ (°C) |
        तापमान (°C) | 10 min avg temp (C) | T_air_C | Ta (°C) | T ext (°C) | Temp, °C (LGR S/N: 1, LBL: Humid house) |
        Temp, °C (LGR S/N: 1, LBL: canopy) | sensor.high_tunnel_temperature (°C) | Air temp 50 cm (°C) | Celsius(°C)""",
    "air_temperature °F": "Temp, °F (LGR S/N: 1, SEN S/N: 1) | tempf | outTemp_F | Temperature (℉) | AirTF_Avg",
    "relative_humidity %": """
        RH, % (LGR S/N: 1) | Hum - % | Luftfeuchte (%) | rel. Feuchte % | Humedad relativa (%) | HR (%) | %RH |
        Humidité (%) | Umidità (%) | 相対湿度(％) | Влажность, % | Rel Hum (%) | Độ ẩm (%) | Feuchtigkeit in % |
        HR, % (LGR S/N: 1) | RH, % (LGR S/N: 1, LBL: Ground station) | HR ext (%)""",
    "relative_humidity None": "sensor.temp_humidity_sensor_humidity | outHumidity | rhum",
    "soil_moisture %": "Soil Moisture CH1(%) | Bodenfeuchte (%) | Humedad del suelo (%) | VWC (%) | 土壤湿度(%)",
    "soil_moisture m³/m³": "m³/m³ Water Content | VWC_Avg (m^3/m^3) (Avg) | soil_moisture_0_to_7cm (m³/m³)",
    "soil_temperature °C": "Bodentemperatur (°C) | Temp, °C (LGR S/N: 1, LBL: soil) | SoilTC_Avg | Temp_5cm (C) | STemp (C) | 地温(℃)",
    "rain mm": "Rain_mm_Tot | Niederschlag (mm) | Précipitations (mm) | Lluvia (mm) | 降水量(mm) | Rain in mm",
    "rain in": 'Rain - in | rain_in | Precip. (inches) | Rainfall (")',
    "wind_speed km/h": "Wind(km/h) | Windgeschwindigkeit (km/h) | Wind Spd (km/h) | Vitesse du vent (km/h)",
    "wind_speed m/s": "WS_ms_Avg | Velocidad del viento (m/s) | 10 min wind speed (m/s) | 风速(米/秒) | Скорость ветра, м/с",
    "solar_radiation W/m²": "Solar Rad - W/m^2 | Globalstrahlung (W/m²) | shortwave_radiation (W/m²) | SWin (watts/meter^2) | Solar and UVI Solar(W/m²)",
    "leaf_wetness %": "Leaf Wetness (%) | Wetness, % (LGR S/N: 1) | Blattnässe (%) | leaf_moisture_pct",
}
NOT_OURS = """
    In Temp | inTemp | Temp In | Inside Hum - % | Indoor Temperature(℃) | PTemp_C_Avg | Dew Point (°C) | DewPt, °C |
    High Temp - °C | Tmax | AirTC_Std | Temp Flag | Feels Like (°C) | Heat Index | Wind Chill | Wind Dir | Gust (m/s) |
    Wind Run | Rain Rate | Rain (mm/h) | Water Temperature | sensor.cpu_temperature | Absolute humidity | UV Index |
    PAR (µmol/m²/s) | Net radiation | Soil moisture (cb) | Wet bulb temperature | Temperatura máxima | 최고기온(°C) |
    Sunshine (hr) | sensor.living_room_temperature | entry_id | Leaf temperature | Attempts | RH_max | LWmV_Avg |
    precipitation_probability (%) | Bodenluftdruck | Temperatura del punto de rocío | 露点温度(℃) | Soil EC |
    Uncomp RH (%) | 1시간 최다강수량(mm) | sensor.wohnzimmer_temperatur | Gevoelstemperatuur | Windböe |
    Ts_50_Avg | Sonic_Temp | DP_Temp | Temp Int. | T int (°C) | Int. Lluvia | 강수유무 | 기온 QC플래그 |
    sensor.soil_moisture_sensor_linkquality | Temp, °C (LGR S/N: 1, LBL: water pipe) | RH, % (LGR S/N: 1, LBL: office)"""


def each(headers):
    return [header.strip() for header in headers.split("|")]


@pytest.mark.parametrize(
    ("header", "meaning"), [(header, meaning) for meaning in MEANINGS for header in each(MEANINGS[meaning])]
)
def test_meaning(header, meaning):
    quantity = find_quantity(header)
    unit = quantity and stated_unit(quantity, header)
    assert f"{quantity} {unit and unit.name}" == meaning


@pytest.mark.parametrize("header", each(NOT_OURS))
def test_other_things_are_not_taken(header):
    assert find_quantity(header) is None

"""Makes and weather services whose headers are codes, or leave the unit or zone to the manual."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from farm.text import plain_text


class Make(NamedTuple):
    name: str
    signature: str  # patterns, between commas, that each fit one of its headers as `plain_text` gives it
    meanings: Mapping[str, str]  # patterns for its headers, and what they would be in plain words
    opening: bool = False  # a row has the rain that fell after its time


CONSOLE_WIND = "wind speed, from a Davis console"
RAIN_OR_BLANK = "rain (mm), blank when dry"

MAKES = (
    Make(
        "Davis",
        r"arc int|int arc|iss recept|thw index",
        {
            r"wind speed|vit vent|vel viento": CONSOLE_WIND,
            r"leaf wet \d": "leaf wetness (0-15)",
            r"soil \d moist": "soil tension",
            r"solar energy": "",
            r"solar rad": "solar radiation (W/m²)",
        },
    ),
    Make(
        "Davis's site", r"date time,.*(high temp|thw index).*", {r".*leaf wetness \d": "leaf wetness (0-15)"}
    ),
    Make(
        "Ecowitt's add-on sensors",
        r"w[hn]3[45] ch\d.*",
        {
            r"w[hn]35 ch\d ?hum": "leaf wetness (%)",
            r"wn34 ch\d c": "soil temperature (°C)",
            r"wn34 ch\d f": "soil temperature (°F)",
        },
    ),
    Make(
        "Campbell CS65x soil probe",
        r"record rn,ec .*ds m.*",
        {rf"t( \w+)* deg {scale}.*": f"soil temperature (°{scale.upper()})" for scale in "cf"},
    ),
    Make(
        "WeeWX",
        r"usunits",
        {
            r"leafwet\d": "leaf wetness (0-15)",
            r"soilmoist\d": "soil tension",
            r"radiation": "solar radiation (W/m²)",
            r"consbatteryvoltage": "battery (V)",
            r".*status|heating.*|apptemp\d?|humidex\d?|snow.*|maxsolarrad": "",
        },
    ),
    Make(
        "Ecowitt or Ambient upload",
        r"tempf|dateutc",
        {
            r"dateutc": "time (UTC)",
            r"tempinf|humidityin|.*batt.*": "",
            r"temp\d?f": "temperature (°F)",
            r"windspeedmph": "wind speed (mph)",
            r"solarradiation": "solar radiation (W/m²)",
            r"soilmoisture\d+": "soil moisture (%)",
            r"(total|yearly)rainin": "accumulated rain (in)",
            r"dailyrainin": "daily rain (in)",
            r"rainratein": "",
        },
    ),
    Make(
        "DWD",
        r"mess datum",
        {
            r"mess datum": "time (UTC)",
            r"tt tu|tt 10": "air temperature (°C)",
            r"rf tu|rf 10|rf std": "relative humidity (%)",
            r"r1|rws 10": "rain (mm)",
            r"f|ff 10": "wind speed (m/s)",
            r"fg lberg|gs 10": "solar radiation (J/cm²)",
            r"v te00[25]": "soil temperature (°C)",
        },
    ),
    Make(
        "KNMI",
        r"stn,yyyymmdd",
        {
            r"hh?": "hour (UTC)",
            r"t": "air temperature (0.1 °C)",
            r"u": "relative humidity (%)",
            r"rh": "rain (0.1 mm)",
            r"fh": "wind speed (0.1 m/s)",
            r"q": "solar radiation (J/cm²)",
            r"t10n?": "",
        },
    ),
    Make(
        "Météo-France",
        r"aaaammjjhh(mn)?",
        {
            r"t": "air temperature (°C)",
            r"u": "relative humidity (%)",
            r"rr1?": "rain (mm)",
            r"ff": "wind speed (m/s)",
            r"glo": "solar radiation (J/cm²)",
            r"t10": "soil temperature (°C)",
            r"t\d+": "",
        },
    ),
    Make(
        "MeteoSwiss",
        r"tre200[hs]0",
        {
            r"time|reference timestamp": "time (UTC)",
            r"tre200[hs]0": "air temperature (°C)",
            r"ure200[hs]0": "relative humidity (%)",
            r"rre150[hz]0": "rain (mm)",
            r"fkl010[hz]0": "wind speed (m/s)",
            r"fu3010[hz]0": "wind speed (km/h)",
            r"gre000[hz]0": "solar radiation (W/m²)",
        },
    ),
    Make(
        "Met Éireann",
        r"vappr",
        {
            r"date": "time (UTC)",
            r"temp": "temperature (°C)",
            r"rain": "rain (mm)",
            r"wdsp": "wind speed (kn)",
        },
    ),
    Make(
        "Iowa Environmental Mesonet",
        r"relh",
        {r"tmpf": "temperature (°F)", r"tmpc": "temperature (°C)", r"sknt": "wind speed (kn)"},
    ),
    Make(
        "NASA POWER",
        r"year,t2m|rh2m",
        {
            r"t2m": "air temperature (°C)",
            r"rh2m": "relative humidity (%)",
            r"ws(2|10)m": "wind speed (m/s)",
            r"hr": "hour",
        },
        opening=True,
    ),
    Make(
        "USCRN",
        r"rh hr avg",
        {
            r"t hr avg": "air temperature (°C)",
            r"p calc": "rain (mm)",
            r"solarad": "solar radiation (W/m²)",
            r"soil moisture \d+": "soil moisture (m³/m³)",
            r"soil temp \d+": "soil temperature (°C)",
            r"sur temp.*": "",
        },
    ),
    Make("INMET's database", r"hora medicao", {r"hora medicao": "hora (UTC)"}),
    Make(
        "GeoSphere Austria",
        r"tl,rf",
        {
            r"tl": "air temperature (°C)",
            r"rr": "rain (mm)",
            r"ff": "wind speed (m/s)",
            r"cglo": "solar radiation (W/m²)",
        },
    ),
    Make(
        "Meteostat",
        r"dwpt,rhum,prcp",
        {r"temp": "temperature (°C)", r"prcp": "rain (mm)", r"wspd": "wind speed (km/h)"},
    ),
    Make("rp5", r"po,u,ff", {r"t": "temperature (°C)", r"u": "humidity (%)", r"ff": "wind speed (m/s)"}),
    Make(
        "Australia's Bureau of Meteorology",
        r"year month day hour minutes in yyyy",
        {
            r"year month .*": "year",
            r"mi format .*": "minute",
            r"precipitation since 9am .*": "daily rain (mm)",
        },
    ),
    Make(
        "KMA's API",
        r"tm,ta,hm",
        {
            r"tm": "time",
            r"ta": "air temperature (°C)",
            r"hm": "relative humidity (%)",
            r"rn": RAIN_OR_BLANK,
            r"ws": "wind speed (m/s)",
            r"icsr": "solar radiation (MJ/m²)",
            r"m005te": "soil temperature (°C)",
        },
    ),
    Make("KMA", r"지점", {r"강수량 mm": RAIN_OR_BLANK}),
)

# HOBOlink puts the station's name last, where its words would pass for part of the measurement's.
_HOBOLINK = re.compile(r"([^(]+) \(([^()]* \d+:[-\w]+)\), ([^,]+), (.+)")


def explain(headers: Sequence[str]) -> list[str]:
    """The headers, with those of a known make put in plain words."""
    plain = tuple(map(plain_text, headers))
    headers = [
        match.expand(r"\1, \3 (\2, LBL: \4)") if (match := _HOBOLINK.fullmatch(each)) else each
        for each in headers
    ]
    meanings = make.meanings if (make := _make_of(plain)) else {}
    return [
        next((words for code, words in meanings.items() if re.fullmatch(code, name)), header)
        for header, name in zip(headers, plain, strict=True)
    ]


def stamps_the_start(headers: Sequence[str]) -> bool:
    """Whether the file's make gives each total the time at which it began."""
    make = _make_of(tuple(map(plain_text, headers)))
    return bool(make and make.opening)


@lru_cache(16)
def _make_of(plain: tuple[str, ...]) -> Make | None:
    for make in MAKES:
        if all(any(re.fullmatch(code, name) for name in plain) for code in make.signature.split(",")):
            return make
    return None

"""The words in the names of columns and entities, in the languages that loggers and their owners write.

Each entry is a pattern for whole words of `plain_text`: lower case, without accents, `_` for a space and `*`
for any letters. Scripts that put no spaces between words match anywhere.
"""

import re
from enum import Enum
from functools import cache, lru_cache

from farm.text import plain_text


class Word(Enum):
    TIME = """
        time times timestamp* tstamp ts date dates datetime dt created* last_changed last_updated epoch
        unix* valid zeit* *zeit datum fecha* hora data heure horodat* ora orario tijd* tid czas tanggal
        waktu tarih* yyyy* aaaa* время дата 時間 时间 日時 日期 日付 年月日 時刻 시간 일시 날짜 เวลา
        วันที่ समय दिनांक thoi_gian ngay"""
    TEMPERATURE = """
        *temp *temperat* ^celsius ^fahrenheit tempc tempf tmp tair tsoil ^t ^ta ^at_(c|deg*)
        (air|soil)_t[cfk]? t_(air|soil) teplota lampotila s.cakl* suhu nhiet_đo температур* 温度 溫度 気温
        气温 氣溫 地温 기온 온도 지온 อุณหภูมิ तापमान"""
    HUMIDITY = """
        *humid* hum humi hmd umi rh rhum relh relhum ^rf ^ur ^rv *feucht* humedad u?midade umidita
        ^hr($|_([0-9]+|lgr|aire?|ext*|med*|moy*|prom*|avg))
        *vochtigheid wilgotno* *kosteus vlhkost *fugtighed *fuktighet nem nemi kelemba?pan kelembaban
        đo_am влажность 湿度 濕度 습도 ความชื้น आर्द्रता"""
    MOISTURE = "*moist* 水分 수분"
    VOLUMETRIC = "vwc ^vw swc volumetri* water_content wassergehalt teneur_en_eau 含水"
    SOIL = """
        soil* tsoil ground substrat* boden* erdboden* suelo sol solo suolo terreno bodem* gleby toprak
        ^s_temp tanah почв* 土壤 土壌 地温 토양 지중 지온 ดิน मिट्टी"""
    DEPTH = "[0-9]{1,2}_?cm"
    LEAF_WETNESS = """
        wetness leafwet* (leaf|lf)(_[a-z0-9]+)?_(wet|moist*|humid*) lws? lwm_wet blattnasse blattfeucht*
        bladnat* mojadura humectacion humectation molhamento bagnatura (humedad|umidade)_(foliar|de_hoja)
        叶面湿 葉面濡 엽면습"""
    RAIN = """
        rain rainfall rainin precip* prcp ppt *regen regenmenge *niederschlag* lluvia* chuva pluie pluvio*
        pioggia neerslag opad* nederbord nedbør sademaara ya[gð].[sþ] hujan mua осадк* 雨量 降水 降雨 강수
        강우 ฝน वर्षा"""
    WIND = """
        wind wnd ^speed windspeed windspd wspd wdsp ^ws wind?geschw* windsnelheid windstarke viento vento
        vent wiatru? vind* middelvind tuulen ruzgar angin ветра? ветер 风速 風速 풍속"""
    SOLAR = """
        solar* solaire ^rg slr* srad rad radia* irradia* insolation *strahlung rayonnement *straling
        радиация 辐射 日射 일사 shortwave sw_in s_win ghi"""
    BATTERY = "batt* bat vbatt? bateria akku 电池 電池 배터리"

    OUTDOOR = """
        air tair ^ta out outdoor* outside ambient* aussen* luft* exterieure? exterior extern[ao] esterna
        aire ext garden garten jardin tuin zewn* наруж* улиц* ar aria buiten* dry_bulb 室外 屋外 気温 气温
        기온 실외"""
    INDOOR = """
        indoor* inside innen* interieure? interior intern[ao] binnen* room kitchen bedroom bathroom office
        *zimmer kuche keller *kamer salon chambre cuisine cocina dormitorio
        ^in_?(temp*|hum*) (temp*|hum*)_in (temp*|hum*|t|hr|rh)_int wewn* внутр* 室内 屋内 실내"""
    # A figure about the readings, and not the reading.
    STATISTIC = """
        max maxi?m* min minim* hi high low lo peak std stdev stddev sd dev qc qn flag quality status error
        alarm threshold setpoint target forecast diff delta uncomp samples count 最高 最低 最大 最小 최고
        최저 최대 최다 계속 품질 品質 均質 現象なし 플래그 유무"""
    # What else a device reports under its own name, as in `soil_moisture_sensor_linkquality`.
    ASIDE = "linkquality lqi rssi snr signal voltage illuminance conductivity calibration offset uptime"
    DEW_POINT = "dew* dwpt dp taupunkt* rocio orvalho rosee rugiada dauwpunt 露点 이슬점"
    PRESSURE = "bar baro* pressure *luftdruck presion pressao pression pressione 気圧 气压 기압"
    FELT = "feel* apparent gefuhlt* gevoels* ressentie? sensacion sensacao percepita odczuw* *chill 体感 체감"
    # Things other than the air and the soil that have a temperature or a humidity.
    OTHER_THING = """
        heat* index thw thsw wet_?bulb bulbo_(h?umido|humedo) feuchttemp* panel ptemp p_temp logger cpu esp
        chip board pcb internal device enclosure case box ref reference batt* leaf plant canopy blatt*
        surface grass colou?r abs* specific deficit vpd fridge freezer sonic module snow cab cabinet body
        ir cnr twb 지면 초상"""
    WATER = "water wasser* agua eau pool sea 水温"
    NOT_SPEED = """
        dir direc* direz* *richt* gust* *boen? rafaga* racha* raj rajada rafale* raffica run *chill samp tx
        lull poryw* *vlaag windstoot corriente recorrido yonu 風向 风向 풍향"""
    NOT_SUNLIGHT = (
        "uv* par ps active photosynth* ppfd net diffuse? direct reflect* long* k?lux k?fc panel volt* 紫外"
    )
    NOT_WET = "dry cont contaminated con m_v mv ohms? raw"
    RATE = """
        rate intensi* ^int (mm|in)_(h|hr|hour) tasa taxa duration dauer probability chance days type 24_?h?
        last_[0-9]+ 强度 強度"""
    TENSION = "cb cbar centibars? k_pa kpa tension potential raw ad adc m_v mv"

    # The spans over which rain is added up, longest first.
    EVER = "accum* acc acum* cumul* kumul* counter 累计 累積 누적"
    TOTAL = "total gesamt* totale?"  # of an interval, or of all time
    YEAR = "year* yr annual* jahr* ano anual annee annuel* anno annuale jaar* roczn* 年"
    MONTH = "month* monat* mes mensual mensal mois mensuel* mese mensile maand* 月"
    WEEK = "week* woche* wochentlich* semana* semaine hebdo* settiman* 周"
    DAY = """
        day daily today tag tages* taglich* dia diari[ao] jour* quotidien* giorn* dag*
        dzienn* 日降 日雨 일강수"""
    EVENT = "event* storm ereignis* episode"
    HOUR = "hour* stunde* stundlich* hora horari[ao] heure horaire ora oraria uur"
    ROW = "tot"  # Campbell's mark for the total since the last row


@cache
def pattern_of(*words: Word) -> re.Pattern[str]:
    """What finds any of these in a `plain_text`."""

    def pattern(entry: str) -> str:
        if entry[0] >= "\u0900":
            return plain_text(entry)
        return rf"\b{entry.replace('*', '[^ ]*').replace('_', ' ')}\b"

    return re.compile("|".join(pattern(entry) for word in words for entry in word.value.split()))


_NOISE = re.compile(
    r"""\bin\s*(?=[°º%℃℉]|deg|grad|celsius|fahrenheit|kelvin|percent|prozent|[CFK]\b|the\b)  # not indoors
    | \d+[ _-]?min\b  # no minimum
    | (high|low)(?=[ _](tunnel|field)) | plant(?=[ _]sensor)  # parts of names
    | and[ ]uvi\b | device_frmpayload  # of Ecowitt's groups and ChirpStack's measurements""",
    re.IGNORECASE | re.VERBOSE,
)
_LABEL = re.compile(r"\bLBL\b(.*)", re.IGNORECASE)  # what the owner of a HOBO called the channel
_JOINS = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[^\W\d_])(?=\d)")
_RUN_TOGETHER = re.compile(
    r"\b(air|out|soil|leaf|wind|rain|extra|max|min|daily|day|total)(?=temp|tc|hum|moist|wet|rain|rate|dir|gust)"
)


@lru_cache(4096)
def find_words(header: str) -> dict[Word, int]:
    """What a header speaks of, and where it last does."""
    if label := _LABEL.search(header):  # it may tell where a probe is, but not what it measures
        words = find_words(header[: label.start()])
        places = {Word.INDOOR, Word.OUTDOOR, *((Word.SOIL, Word.WATER) if Word.TEMPERATURE in words else ())}
        return words | dict.fromkeys(places & find_words(label[1]).keys(), 0)
    text = _RUN_TOGETHER.sub(r"\1 ", plain_text(_JOINS.sub(" ", _NOISE.sub("", header))))
    return {word: match.end() for word in Word for match in pattern_of(word).finditer(text)}

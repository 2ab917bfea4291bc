# ruff: noqa: E501  (one sample a line)
"""Files in the layouts of other makes and services, and as spreadsheets save them again."""

import gzip

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from farm.errors import BadInput
from sensors.loggers import sheet, survey
from tests.farm.workbooks import write_workbook

EXPECTED = {
    "air_temperature": [("2024-03-15T10:00:00Z", 20), ("2024-03-15T11:00:00Z", 22.5)],
    "relative_humidity": [("2024-03-15T10:00:00Z", 80), ("2024-03-15T11:00:00Z", 75)],
}
CLEAN = "Time,Temp (°C),RH (%)\n2024-03-15 10:00,20.0,80\n2024-03-15 11:00,22.5,75\n"
INFLUX = "#datatype,string,long,dateTime:RFC3339,double,string,string,string\n,result,table,_time,_value,_field,_measurement"

# These do not state their zone.
LOCAL = {
    "clean": CLEAN,
    "gzipped": gzip.compress(CLEAN.encode()),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "titles and totals": f"North field, March\nDate:,2024-04-01\n,,\n{CLEAN}\n,,\nAverage,21.25,77.5\n",
    "header again": CLEAN.replace("80\n", "80\nTime,Temp (°C),RH (%)\n"),
    "ragged": "Time,Temp (°C),RH (%),Note\n2024-03-15 10:00,20,80\n2024-03-15 11:00,22.5,75,,,\n",
    "german": "sep=;\nDatum;Uhrzeit;Temperatur;Feuchte\n;;°C;%\n15.03.24;10:00;20,0;80\n15.03.24;11:00;22,5;75",
    "japanese": "日時,気温(℃),相対湿度(％)\n2024/3/15 10:00,20,80\n2024/3/15 11:00,22.5,75\n".encode("cp932"),
    "units in cells": "Time,Temperature,Humidity\n3/15/24 10:00 AM,68 °F,80 %\n3/15/24 11:00 AM,72.5 °F,75 %",
    "fractions": "Time,Temp (°C),RH (%)\n45366.416667,20,0.8\n45366.458333,22.5,0.75",
    "serial date": "Date,Time,Temp (°C),RH\n45366,0.416667,20,80\n45366,0.458333,22.5,75",
    "midnight dates": "Date,Time,Temp C,RH\n2024-03-15 00:00:00,10:00,20,80\n2024-03-15 00:00:00,11:00,22.5,75",
    "other dates": "Serviced,Date,Time,Temp C,RH\n2023-01-01 09:00,2024-03-15,10:00,20,80\n2023-01-01 09:00,2024-03-15,11:00,22.5,75",
    "unnamed index": ",temp_c,rh\n2024-03-15 10:00:00,20,80\n2024-03-15 11:00:00,22.5,75",
    "parts": "YEAR,MO,DY,HR,T2M,RH2M\n2024,3,15,10,20,80\n2024,3,15,11,22.5,75",
    "day of year": "Year,DOY,Hour,AirTC,RH\n2024,75,1000,20,80\n2024,75,1100,22.5,75",
    "spaces": "timestamp temp_c rh\n2024-03-15 10:00 20 80\n2024-03-15 11:00 22.5 75",
    "ecowitt site": ",Indoor,,Outdoor,\nTime,Temperature(℃),Humidity(%),Temperature(℃),Humidity(%)\n"
    "2024-03-15 10:00,24,40,20,80\n2024-03-15 11:00,24,41,22.5,75",
    "jma": "ダウンロードした時刻：2024/04/01 09:00:00\n\n,東京,東京,東京\n年月日時,気温(℃),気温(℃),相対湿度(％)\n,品質情報,,\n"
    "2024/3/15 10:00:00,8,20,80\n2024/3/15 11:00:00,8,22.5,75\n",
    "mangled": "Time,Outdoor Temperature(â„‰),Outdoor Humidity(%)\n2024/3/15 10:00,68,80\n2024/3/15 11:00,72.5,75",
    "weatherlink site": '"North"\n"3/1/24 12:00 AM : 1 Month"\n,Inside Temp/Hum,Outside Temp/Hum,Outside Temp/Hum,Outside Temp/Hum\n'
    "Date & Time,Temp - °C,ET - mm,Temp - °C,Hum - %\n3/15/24 10:00 AM,24,0.1,20,80\n3/15/24 11:00 AM,24,0.1,22.5,75",
    "a column added later": "Time,Temp C,RH\n2024-03-15 10:00,20,80\nTime,Temp C,RH,Note\n2024-03-15 11:00,22.5,75,x",
    "davis in spanish": "\t\tTemp\tHum\tTemp\tHum\nFecha\tHora\tExt\tExt\tInt.\tInt.\n"
    "15/03/24\t10:00\t20.0\t80\t24\t40\n15/03/24\t11:00\t22.5\t75\t24\t40",
    "davis decimal commas": "                  Temp     Hi   Out\n  Date    Time     Out   Temp   Hum     Bar\n"
    "15/03/24   10:00    20,0   21,0    80  1012,5\n15/03/24   11:00    22,5   23,0    75  1012,4\n",
    "davis export": "\t\tTemp\tHi\tOut\tIn \t\nDate\tTime\tOut\tTemp\tHum\tTemp\tBar\n"
    "3/15/24\t10:00 a\t68.0\t69.0\t80\t70.1\t29.9\n3/15/24\t11:00 a\t72.5\t73.0\t75\t70.1\t29.9",
    "davis report": "                  Temp     Hi   Out\n  Date    Time     Out   Temp   Hum     Bar\n"
    "-------------------------------------------\n 3/15/24 10:00a   68.0   69.0    80  29.912\n"
    " 3/15/24 11:00a   72.5   73.0    75  29.910\n",
}
ZONED = {
    "hobo": '"Plot Title: 1"\n"#","Date","Time, GMT+05:30","Temp, °F (LGR S/N: 1)","RH, % (LGR S/N: 1)"\n'
    "1,03/15/24,03:30:00 PM,68.000,80.000\n2,03/15/24,04:30:00 PM,72.500,75.000",
    "hoboconnect": "#,Date-Time (EDT),Ch:1 - Temperature (°C),Ch:2 - RH (%),Dew Point (°C)\n"
    "1,03/15/2024 06:00:00,20,80,16.4\n2,03/15/2024 07:00:00,22.5,75,17.8",
    "inmet": "ESTACAO:;X\nData;Hora UTC;TEMPERATURA DO AR - BULBO SECO, HORARIA (°C);UMIDADE RELATIVA DO AR (%);\n"
    "2024/03/15;1000 UTC;20;80;\n2024/03/15;1100 UTC;22,5;75;",
    "inmet portal": '"Data";"Hora (UTC)";"Temp. Ins. (C)";"Temp. Max. (C)";"Umi. Ins. (%)";"Raj. Vento (m/s)"\n'
    '"15/03/2024";"1000";"20,0";"21,0";"80,0";"3,1"\n"15/03/2024";"1100";"22,5";"23,0";"75,0";"2,2"',
    "uscrn": "WBANNO,LST_DATE,LST_TIME,UTC_DATE,UTC_TIME,T_HR_AVG,SUR_TEMP,RH_HR_AVG\n"
    "53131,20240315,0300,20240315,1000,20,30,80\n53131,20240315,0400,20240315,1100,22.5,30,75",
    "dwd": "STATIONS_ID;MESS_DATUM;QN_9;TT_TU;RF_TU;eor\n  44;2024031510;  3;  20.0;  80.0;eor\n"
    "  44;2024031511;  3;  22.5;  75.0;eor\n  44;2024031512;  3;-999;-999;eor",
    "knmi": "# T : Temperatuur (in 0.1 graden)\n# STN,YYYYMMDD,   HH,    T,    U\n\n"
    "  260,20240315,   10,  200,   80\n  260,20240315,   11,  225,   75",
    "open-meteo": "latitude,longitude,elevation,utc_offset_seconds,timezone,timezone_abbreviation\n"
    "20.3,85.8,40.0,19800,Asia/Kolkata,IST\n\ntime,temperature_2m (°C),relative_humidity_2m (%)\n"
    "2024-03-15T15:30,20,80\n2024-03-15T16:30,22.5,75",
    "weewx csv": "dateTime,usUnits,inTemp,outTemp,outHumidity\n1710496800,1,70,68,80\n1710500400,1,70,72.5,75",
    "thingspeak": "created_at,entry_id,Temperature,Humidity\n2024-03-15 10:00:00 UTC,1,20,80\n"
    "2024-03-15 11:00:00 UTC,2,22.5,75",
    "home assistant": "entity_id,state,last_changed\nsensor.plot_temperature,20,2024-03-15T10:00:00.000Z\n"
    "sensor.plot_temperature,unavailable,2024-03-15T10:30:00.000Z\nsensor.door,on,2024-03-15T10:00:00.000Z\n"
    "Sensor.Plot_Temperature,22.5,2024-03-15T11:00:00.000Z\nsensor.plot_humidity,80,2024-03-15T10:00:00.000Z\n"
    "sensor.plot_humidity,75,2024-03-15T11:00:00.000Z",
    "influx topics": f"{INFLUX},topic\n,,0,2024-03-15T10:00:00Z,20,value,mqtt,plot/temp\n"
    f",,0,2024-03-15T11:00:00Z,22.5,value,mqtt,plot/temp\n\n{INFLUX},topic\n"
    ",,1,2024-03-15T10:00:00Z,80,value,mqtt,plot/rh\n,,1,2024-03-15T11:00:00Z,75,value,mqtt,plot/rh",
    "influx from home assistant": f"{INFLUX},entity_id\n,,0,2024-03-15T10:00:00Z,68,value,°F,plot_temperature\n"
    ",,0,2024-03-15T11:00:00Z,72.5,value,°F,plot_temperature\n,,1,2024-03-15T10:00:00Z,80,value,%,plot_humidity\n"
    ",,1,2024-03-15T11:00:00Z,75,value,%,plot_humidity",
    "influx tables with other tags": f"{INFLUX},node\n,,0,2024-03-15T10:00:00Z,20,temp,air,T1\n"
    ",,0,2024-03-15T11:00:00Z,22.5,temp,air,T1\n,,1,2024-03-15T11:00:00Z,30,co,air,T1\n\n"
    f"{INFLUX},node,zone\n,,2,2024-03-15T10:00:00Z,80,rh,air,T1,a\n,,2,2024-03-15T11:00:00Z,75,rh,air,T1,a",
    "influx measurements": f"{INFLUX}\n,,0,2024-03-15T10:00:00Z,20,outdoor,temperature\n"
    ",,0,2024-03-15T11:00:00Z,22.5,outdoor,temperature\n,,1,2024-03-15T10:00:00Z,24,indoor,temperature\n"
    ",,2,2024-03-15T10:00:00Z,80,value,device_frmpayload_data_humidity\n"
    ",,2,2024-03-15T11:00:00Z,75,value,device_frmpayload_data_humidity",
    "half of the day apart": "Date,Time (UTC+3),AM/PM,Temp C,RH\n2024-03-15,1:00,PM,20,80\n2024-03-15,2:00,PM,22.5,75",
    "influx 1": "name,time,humidity,temperature\nair,1710496800000000000,80,20\nair,1710500400000000000,75,22.5",
    "local and utc": "Local time,Time (UTC),Temp C,RH\n2024-03-15 12:00,2024-03-15 10:00,20,80\n"
    "2024-03-15 13:00,2024-03-15 11:00,22.5,75",
}


@pytest.mark.parametrize("name", LOCAL)
def test_local_layouts(read, name):
    assert read(LOCAL[name]) == EXPECTED


@pytest.mark.parametrize("name", ZONED)
def test_a_stated_zone_wins(read, name):
    assert read(ZONED[name], "Asia/Tokyo") == EXPECTED


def test_a_workbook(read, tmp_path):
    def text(*cells):
        return "".join(f'<c t="inlineStr"><is><t>{cell}</t></is></c>' for cell in cells)

    rows = [text("North field"), text("Time", "Temp (°C)", "RH (%)")] + [
        f'<c s="1"><v>{45366 + hour / 24}</v></c><c><v>{warmth}</v></c><c><v>{humidity}</v></c>'
        for hour, warmth, humidity in ((10, 20, 80), (11, 22.5, 75))
    ]
    write_workbook(tmp_path / "log.xlsx", [f"<row>{row}</row>" for row in rows])
    assert read(tmp_path / "log.xlsx") == EXPECTED


@pytest.mark.parametrize(("size", "kept"), [(1, 1), (7, 30), (40, 10**6)])
def test_where_blocks_end_and_how_many_are_kept_changes_nothing(read, monkeypatch, size, kept):
    monkeypatch.setattr(survey, "KEPT_BYTES", kept)
    monkeypatch.setattr(sheet, "BLOCK_SIZE", size)
    quoted = (
        'Time,Temp (°C),RH,Note\r\n2024-03-15 10:00,20,80,"a\r\n\r\nb"\r\n\r\n2024-03-15 11:00,22.5,75,\r\n'
    )
    for content in (quoted, LOCAL["titles and totals"], LOCAL["german"], ZONED["influx topics"]):
        assert read(content) == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no header"),
        ("Time,Temp\n", "no header"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0", "not text"),
        (gzip.compress(CLEAN.encode())[:-12], "cannot read"),
        (b"PK\x03\x04 broken", "not a workbook"),
        ("Temp,RH\n20,80", "no column of dates"),
        ("Time,Temp\n01/02/2024 10:00,20\n01/02/2024 11:00,21", "'01/02/2024 10:00'.*--date-order"),
        (CLEAN + "2024-02-30 10:00,1,1\n2024-02-31 10:00,1,1\n", "line 4: '2024-02-30 10:00' is no date"),
        (CLEAN + "2024-03-15 12:00,20,5,80\n2024-03-15 13:00,20,5,80\n", "line 4: .*more cells"),
        (CLEAN + "Time,RH (%),Temp (°C)\n2024-03-15 12:00,40,20\n", "header changes part way"),
        (CLEAN.replace(",80", ',"80'), "line 2: a quotation mark"),
        ("Time,Temp C\n2024-03-15 11:00,1\n2024-03-15 12:00,1\n2024-03-15 01:00,1", "no AM or PM"),
        ("Date,Slot,Temp C\n2024-03-15,100,1\n2024-03-15,200,2\n2024-03-15,300,3", "--column Hour=time"),
        ("Time,Temp C\n07.09.18 11:00 AM,1", "--date-order"),
        (CLEAN + "x" * 3_000_000, "cannot read|line is over"),
    ],
    ids=range(15),
)
def test_refusals(read, content, message):
    with pytest.raises(BadInput, match=f"log.csv: .*({message})"):
        read(content)


def test_a_first_block_that_reads_alike_either_way_does_not_settle_the_order(read, monkeypatch):
    monkeypatch.setattr(sheet, "BLOCK_SIZE", 1)
    found = read("Time,Temp C\n03/03/2024 10:00,20\n03/04/2024 10:00,21\n03/13/2024 10:00,22\n")
    assert found["air_temperature"][1] == ("2024-03-04T10:00:00Z", 21)


def test_a_row_a_day_is_not_taken_for_a_row_a_year(read):
    found = read("Date,Temp C\n24-03-15,20\n24-03-16,21\n")
    assert found["air_temperature"][1] == ("2024-03-16T00:00:00Z", 21)


def test_a_line_torn_by_a_power_cut_is_left_out(open_file, read):
    torn = CLEAN + "2024-03\0\0\0\0"
    assert read(torn) == EXPECTED
    assert open_file(torn).survey.damaged == 1


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
@given(st.sampled_from([*LOCAL.values(), *ZONED.values()]), st.data())
def test_no_edit_makes_the_reader_crash(read, content, data):
    content = content.encode() if isinstance(content, str) else content
    start = data.draw(st.integers(0, len(content)))
    insert = data.draw(st.text('019,;.:-" \n\tT\0é', max_size=4)).encode()
    try:
        found = read(content[:start] + insert + content[start + data.draw(st.integers(0, 30)) :])
    except BadInput:
        return
    assert found

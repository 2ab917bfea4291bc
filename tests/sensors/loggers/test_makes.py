# ruff: noqa: E501  (one sample a line)
"""Made-up rows under the headers that each make or service writes."""

import pytest

from farm.errors import BadInput

T, RH, RAIN, WIND, SUN = "air_temperature", "relative_humidity", "rain", "wind_speed", "solar_radiation"
SOIL, WATER = "soil_temperature", "soil_moisture"
POWER = "-BEGIN HEADER-\nDates (month/day/year): 07/15/2024 through 07/15/2024 in {}\n-END HEADER-\nYEAR,MO,DY,HR,TS,T2M,T2MDEW,RH2M,WS10M"

# The header, a row with `{}` for the hour, that hour at 10:00 UTC, and what the row holds. The zone given is Berlin's.
FILES = {
    "DWD": ("STATIONS_ID;MESS_DATUM;  QN;PP_10;TT_10;TM5_10;RF_10;TD_10;eor", "  44;20240715{}00;  3;-999;  20.0;  26.0;  80.0;  16.4;eor", 10, {T: 20, RH: 80}),
    "DWD sunlight": ("STATIONS_ID;MESS_DATUM;QN_592;FD_LBERG;FG_LBERG;MESS_DATUM_WOZ;eor", "  44;20240715{}:00;  1;  50.0;  180.0;2024071500:00;eor", 10, {SUN: 500}),
    "KNMI": ("# STN,YYYYMMDD,   HH,   DD,   FH,    T, T10N,    Q,   RH,    U\n#", "  260,20240715,   {},  290,   30,  200,  150,  180,   12,   80", 10, {T: 20, RH: 80, WIND: 3, SUN: 500, RAIN: 1.2}),
    "not KNMI": ("YYYYMMDD,HH,T,RH", "20240715,{},20,80", 12, {T: 20, RH: 80}),
    "Météo-France": ("NUM_POSTE;NOM_USUEL;AAAAMMJJHH;RR1;QRR1;FF;T;QT;TD;T10;T20;U;GLO", "01001001;BOURG;20240715{};1.2;1;3.0;20.0;1;16.4;15.0;14.0;80;180", 12, {T: 20, RH: 80, WIND: 3, SUN: 500, RAIN: 1.2, SOIL: 15}),
    "MeteoSwiss": ("station_abbr;reference_timestamp;tre200s0;ure200s0;tde200s0;fu3010z0;rre150z0;gre000z0", "BER;15.07.2024 {}:00;20;80;16.4;10.8;1.2;500", 10, {T: 20, RH: 80, WIND: 3, SUN: 500, RAIN: 1.2}),
    "Met Éireann": ("Station Name: X\n\ndate,ind,rain,ind,temp,ind,wetb,dewpt,vappr,rhum,msl,ind,wdsp", "15-jul-2024 {}:00,0,1.2,0,20.0,0,17.7,16.4,18.7,80,1015.3,2,10", 10, {T: 20, RH: 80, WIND: 5.144, RAIN: 1.2}),
    "Iowa Environmental Mesonet": ("station,valid,tmpf,dwpf,relh,drct,sknt,p01i,gust,feel", "AMW,2024-07-15 {}:00,32.00,26.60,80.00,180.00,10.00,T,M,25.00", 12, {T: 0, RH: 80, WIND: 5.144}),
    "NASA POWER": (POWER.format("UTC"), "2024,7,15,{},30,20,16.4,80,3", 10, {T: 20, RH: 80, WIND: 3}),
    "NASA POWER, local": (POWER.format("LST"), "2024,7,15,{},30,20,16.4,80,3", 11, {T: 20, RH: 80, WIND: 3}),
    "USCRN": ("WBANNO UTC_DATE UTC_TIME T_CALC T_HR_AVG T_MAX P_CALC SOLARAD SUR_TEMP RH_HR_AVG RH_HR_AVG_FLAG SOIL_MOISTURE_5 SOIL_TEMP_5", "53131 20240715 {}00 21.0 20.0 22.0 1.2 500 30.0 80 0 0.300 15.0", 10, {T: 20, RH: 80, SUN: 500, RAIN: 1.2, WATER: 0.3, SOIL: 15}),
    "JMA": (",東京,東京,東京,東京,東京,東京\n年月日時,降水量(mm),降水量(mm),気温(℃),風速(m/s),風速(m/s),日射量(MJ/㎡)\n,,,,,風向,\n,,現象なし情報,,,,", "2024/7/15 {}:00:00,1.2,0,20,3,北西,1.8", 12, {T: 20, WIND: 3, SUN: 500, RAIN: 1.2}),
    "KMA": ("지점,일시,기온(°C),기온 QC플래그,강수량(mm),강수량 QC플래그,습도(%),지면온도(°C),5cm 지중온도(°C)", "108,2024-07-15 {}:00,20,0,,9,80,30,15", 12, {T: 20, RH: 80, RAIN: 0, SOIL: 15}),
    "INMET's database": ("Data Medicao;Hora Medicao;PRECIPITACAO TOTAL, HORARIO(mm);TEMPERATURA DA CPU DA ESTACAO(°C);TEMPERATURA DO AR - BULBO SECO, HORARIA(°C);", "2024-07-15;{}00;1,2;30;20;", 10, {T: 20, RAIN: 1.2}),
    "Campbell CS65x": ("TOA5,X\nTIMESTAMP,RECORD,VWC_Avg,EC_Avg,T_Avg\nTS,RN,m^3/m^3,dS/m,Deg C\n,,Avg,Avg,Avg", "2024-07-15 {}:00:00,1,0.3,0.1,15", 12, {WATER: 0.3, SOIL: 15}),
    "Ecowitt upload": ("dateutc,tempinf,tempf,humidityin,humidity,windspeedmph,dailyrainin,rainratein", "2024-07-15 {}:00:00,70,32,40,80,10,1,2", 10, {T: 0, RH: 80, WIND: 4.47, "rain_total": 25.4}),
    "HOBO station": ('"#","Date Time, GMT+00:00","Temp, °F (LGR S/N: 1, SEN S/N: 5)","Temp, °F (LGR S/N: 1, SEN S/N: 7)","RH, % (LGR S/N: 1, SEN S/N: 7)"', "1,07/15/24 {}:00:00,59,68,80", 10, {T: 20, RH: 80}),
    "HOBOlink": ('Line#,Date,"Temperature (S-THB 1:2-1), *F, Low Block C","Rain (S-RGB 1:3-1), mm, Low Block C"', "1,07/15/24 {}:00:00 -0400,68,0", 6, {T: 20, RAIN: 0}),
    "Campbell CS65x in °F": ("TOA5,X\nTIMESTAMP,RECORD,EC_Avg,T_Avg\nTS,RN,dS/m,Deg F", "2024-07-15 {}:00:00,1,0.1,59", 12, {SOIL: 15}),
    "Ecowitt in German": ("Zeit;Regenrate(mm/h);Tagesregen(mm);Jahresregen(mm)", "15.07.2024 {}:00;0;3;300", 12, {"rain_total": 300}),
    "Campbell CS616": ("TOA5,X\nTIMESTAMP,RECORD,VW_Avg,VelViento\nTS,RN,,metros/segundo", "2024-07-15 {}:00:00,1,0.3,3", 12, {WATER: 0.3, WIND: 3}),
    "Davis's site": ("Date & Time,Temp - °F,High Temp - °F,Leaf Wetness 1", "7/15/24 {}:00,68,70,3", 12, {T: 20, "leaf_wetness": 20}),
    "Ecowitt's add-ons": ("Time,CH1 Humidity(%),WH35 CH1hum(%),WN34 CH1(℉)", "2024/7/15 {}:00,80,55,59", 12, {RH: 80, "leaf_wetness": 55, SOIL: 15}),
    "Home Assistant's statistics": ("statistic_id;unit;start;min;max;mean", "sensor.plot_temperature;°F;15.07.2024 {}:00;60;70;68", 12, {T: 20}),
    "KMA's API": ("stnId,tm,ta,rn,ws,hm,icsr,ts,m005Te", "108,2024-07-15 {}:00,20,,3,80,1.8,30,15", 12, {T: 20, RH: 80, RAIN: 0, WIND: 3, SUN: 500, SOIL: 15}),
    "GeoSphere": ("time,station,tl,rf,rr,ff,cglo", "2024-07-15T{}:00+00:00,105,20,80,0,3,500", 10, {T: 20, RH: 80, RAIN: 0, WIND: 3, SUN: 500}),
    "Meteostat": ("time,temp,dwpt,rhum,prcp,wspd,wpgt", "2024-07-15 {}:00:00,20,16.4,80,0,10.8,20", 12, {T: 20, RH: 80, RAIN: 0, WIND: 3}),
    "rp5": ("Местное время;T;Po;U;Ff", "15.07.2024 {}:00;20;745;80;3", 12, {T: 20, RH: 80, WIND: 3}),
    "Australia": ("Year Month Day Hour Minutes in YYYY,MM,DD,HH24,MI format in Local time,Precipitation since 9am local time in mm,Relative humidity in percentage %", "2024,07,15,{},00,3.2,80", 12, {RH: 80, "rain_total": 3.2}),
    "SIAR": ("Fecha;Año;Dia;HoraMin;Temp Media (ºC)", "15/07/2024;2024;197;{}00;20", 12, {T: 20}),
    "FMI": ("Vuosi,Kuukausi,Päivä,Aika,Suhteellinen kosteus [%],Tuulen nopeus [m/s]", "2024,7,15,{}:00,80,3", 12, {RH: 80, WIND: 3}),
    "InfluxDB copy": (",result,table,_time,_value,_field,_measurement", ",,0,2024-07-15T{}:00:00Z,40,leaf_wetness,readings", 10, {"leaf_wetness": 40}),
}  # fmt: skip


@pytest.mark.parametrize("name", FILES)
def test_first_row(read, name):
    header, row, hour, expected = FILES[name]
    found = read("\n".join([header, *map(row.format, range(hour, hour + 4))]), "Europe/Berlin")
    assert {quantity: rows[0] for quantity, rows in found.items()} == {
        quantity: ("2024-07-15T10:00:00Z", value) for quantity, value in expected.items()
    }


def test_noaa_is_not_met_eireann_though_both_write_wdsp(read):
    with pytest.raises(BadInput, match="TEMP=air_temperature:UNIT"):
        read("DATE,TEMP,WDSP\n2024-01-15,30.0,5.0", "America/Chicago")

"""Add NREL's typical years (TMY3), as EnergyPlus weather files, to a folder of stations to train on.

python benchmarks/typical_years.py STATIONS FILE.epw...

Each joins twelve real months from different years. Their rain is left out, as most of it is missing.
"""

import sys
from pathlib import Path

import pandas as pd

CREDIT = {
    "tz": "UTC",
    "publisher": "NREL, TMY3 (Wilcox and Marion 2008)",
    "licence": "not established (free public download; no data licence in the copy)",
}
COLUMNS = {6: "air_temperature", 8: "relative_humidity", 13: "solar_radiation", 21: "wind_speed"}


def add(path, folder):
    """Write one station's weather, and return its row of the index."""
    *_, number, latitude, longitude, zone, _ = path.read_text("latin-1").splitlines()[0].split(",")
    table = pd.read_csv(path, skiprows=8, header=None, encoding="latin-1")[list(COLUMNS)].rename(
        columns=COLUMNS
    )
    table["solar_radiation"] = table.solar_radiation.shift(-1)  # it is that of the hour before its row
    local = pd.date_range("2001-01-01 01:00Z", periods=len(table), freq="h", name="time")
    table.set_index(local - pd.Timedelta(hours=float(zone))).to_csv(folder / f"tmy3-{number}.csv")
    return {"id": f"tmy3-{number}", "lat": latitude, "lon": longitude, **CREDIT}


def main(folder, *paths):
    index = folder / "stations.csv"
    added = pd.DataFrame(add(path, folder) for path in paths)
    pd.concat([pd.read_csv(index), added]).drop_duplicates("id", keep="last").to_csv(index, index=False)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:])) if len(sys.argv) > 2 else sys.exit(__doc__)

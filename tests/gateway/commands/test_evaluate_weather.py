import pytest
from PIL import Image

from farm.errors import BadInput
from forecaster.weather.model import NAME, SHIPPED
from gateway.commands.evaluate_weather import _every_third_place, main
from gateway.training.stations import read_records, split


@pytest.fixture
def stations(data, tmp_path):
    """A folder with these rows in its index."""

    def make(*rows):
        for row in rows:
            for file in (data / "weather").glob(f"{row.split(',')[0]}.*"):
                (tmp_path / file.name).symlink_to(file)
        (tmp_path / "stations.csv").write_text("\n".join(["ID,Lat,Lon", *rows]))
        return [tmp_path]

    return make


def test_a_model_is_scored_only_where_it_was_not_trained(stations, tmp_path, capsys):
    folder = stations("us-kings-creek,39.1,-96.6", "us-newton,31.3,-84.5")
    main(folder, trained=SHIPPED / NAME, plots=tmp_path)
    heading, *lines = capsys.readouterr().out.splitlines()
    assert heading.endswith(" at us-kings-creek")
    first_column = dict([cell.strip() for cell in line.split("|")[1:3]] for line in lines if "|" in line)
    assert float(first_column["yesterday / no change"]) == pytest.approx(4.19, abs=0.1)
    assert {"ann", "rnn", "cnn", "svm", "knn", "ann + rnn + cnn", "Hutton"} < first_column.keys()
    for name in ("errors", "reliability"):
        assert Image.open(tmp_path / f"forecast-{name}.png").width > 400
    with pytest.raises(BadInput, match="nothing to score"):
        main(folder, leave_out=["us-newton"], trained=SHIPPED / NAME)


def test_a_training_station_given_as_a_file_is_not_scored(data, tmp_path):
    (tmp_path / "config.toml").write_text('[farm]\ntimezone = "UTC"\nlatitude = 31.3\nlongitude = -84.5')
    with pytest.raises(BadInput, match="nothing to score"):
        main(
            [data / "weather/us-newton.csv.gz"], trained=SHIPPED / NAME, config_path=tmp_path / "config.toml"
        )


def test_neighbours_are_left_out_together(stations):
    records = read_records(
        stations("us-newton,31,-84", "us-dinosaur,40,-109", "us-ford-dry-lake,38,-112"), None
    )
    assert _every_third_place(records) == ["us-dinosaur", "us-ford-dry-lake"]
    with pytest.raises(BadInput, match="did you mean 'us-newton'"):
        split(records, ["us-newtown"])


@pytest.mark.parametrize(
    ("row", "cause"), [("nowhere,1,2", "no file for 'nowhere'"), ("us-newton,131,2", "line 2")]
)
def test_a_bad_index_is_refused(stations, row, cause):
    with pytest.raises(BadInput, match=cause):
        read_records(stations(row), None)

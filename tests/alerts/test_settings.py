from datetime import date

import pytest

from alerts.settings import admins
from farm.errors import BadInput
from tests.alerts.timeline import NORTH, OWNER, configure, play

VILLAGE = '[alerts]\nvillage = "village.csv"\n'
HEADER = "field,crop,planted,sensors,farmer,phone\n"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('[recipients.a]\nphone = "0712 345678"', "recipients.a.phone.*country code"),
        ('[recipients.a]\nemail = "a@b.org\\nBcc: c@d.org"', "not an e-mail address"),
        ('[recipients.a]\nemail = "a@b.org, c@d.org"', "not an e-mail address"),
        ("[recipients.a]", "give a `phone`"),
        (OWNER + 'language = "xx"', "no catalogue for 'xx'"),
        (OWNER + 'digest = "daily"', "add an `email`"),
        (NORTH + OWNER + 'fields = ["nort"]', "did you mean 'north'"),
        ('[alerts]\nquiet_hours = ["21:00"]', "a start and an end"),
        ('[alerts.sms]\nprovider = "twillio"', "did you mean 'twilio'"),
        ('[alerts.sms]\nfrom = "+12025550100"\nacount_sid = "x"', "alerts.sms: .*did you mean 'account_sid'"),
        ('[alerts.sms]\nfrom = "+12025550100"\nauth_token_file = "gone"', "cannot read the secret"),
        ("[rules.dry_soil]\nbelow = 15", "between 0 and 1"),
        ('[rules.own]\nquantity = "rain"', "one of `below` and `above`"),
    ],
)
def test_a_bad_config_names_the_fix(tmp_path, text, complaint):
    with pytest.raises(BadInput, match=complaint):
        configure(tmp_path, text)


def test_a_village_as_a_spreadsheet_saves_it(tmp_path):
    (tmp_path / "village.csv").write_text(
        "\ufeffOur village\n\nField;Crop;Planting date;Sensors;Cameras;Farmer;Mobile;Language\n"
        "a;Rice;20.06.2026;s1, s2;;one;+1 (202) 555-0101;sw\nb;rice;01.07.2026;;cam;one;;\n;;;;;;;\n"
    )
    config = configure(tmp_path, VILLAGE + '[fields.b]\ncrop = "potato"\n' + OWNER)
    assert [(f.crop, f.planted, f.sensors, f.cameras) for f in map(config.fields.get, "ab")] == [
        ("rice", date(2026, 6, 20), ("s1", "s2"), ()),
        ("potato", date(2026, 7, 1), (), ("cam",)),
    ]
    one = config.recipients["one"]
    assert (one.phone, one.language, one.fields) == ("+12025550101", "sw", ("a", "b"))
    assert admins(config) == ["owner"]


@pytest.mark.parametrize(
    ("rows", "complaint"),
    [
        ("a,rice,,s,one,2.02556E+10", "line 2: .*not a phone number"),
        ("a,rice,soon,s,,", "line 2: 'soon' is not a date"),
        ("a,rice,01/02/2026,s,,", "either way round"),
        ("a,rice,,s,one,+12025550101\nb,rice,,s,one,+12025550102", "line 3: 'one' has another phone"),
    ],
)
def test_a_bad_village_names_the_line(tmp_path, rows, complaint):
    (tmp_path / "village.csv").write_text(HEADER + rows)
    with pytest.raises(BadInput, match=complaint):
        configure(tmp_path, VILLAGE)


def test_thirty_farmers_each_hear_of_their_own_field(db, tmp_path):
    rows = "".join(f"plot{n},rice,,s{n % 3},farmer{n},+120255501{n:02}\n" for n in range(30))
    (tmp_path / "village.csv").write_text(HEADER + rows)
    sent = play(db, configure(tmp_path, VILLAGE), {(f"plot{n}", "brown_spot"): "w" for n in range(30)})
    assert sorted(text.split()[0] for _, text in sent) == sorted(f"Plot{n}" for n in range(30))

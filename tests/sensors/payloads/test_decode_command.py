import json

RECEIVED = ("--received", "2026-07-14T06:30:00Z")


def rows(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_good_values_are_printed_and_bad_ones_explained(cropsentry):
    payload = '{"time": "2026-07-14T06:00:00Z", "air_temperature": 240, "relative_humidity": 102}'
    result = cropsentry("decode", "--topic", "farm/north", *RECEIVED, stdin=payload)
    assert rows(result) == [
        {"sensor": "north", "quantity": "relative_humidity", "value": 100, "time": "2026-07-14T06:00:00Z"}
    ]
    assert "north: air_temperature 240" in result.stderr


def test_no_readings_is_no_failure(in_process):
    result = in_process("decode", "--topic", "farm/north", *RECEIVED, stdin="{")
    assert not result.stdout
    assert "JSON" in result.stderr


def test_a_bad_arrival_time_is_bad_usage(in_process):
    result = in_process("decode", "--topic", "farm/north", "--received", "noon", stdin="{}", status=2)
    assert "--received" in result.stderr

import logging

from gateway.daemon.log_budget import BYTES_AN_HOUR, BYTES_OF_ONE_KIND, LogBudget


def test_a_flood_drowns_no_other_line_and_all_floods_have_an_end():
    def passed(line):
        records = (logging.LogRecord("", 30, "a.py", line, "%s", ("x" * 1000,), None) for _ in range(99))
        return [record.getMessage() for record in records if budget.filter(record)]

    uptime = 0
    budget = LogBudget(lambda: uptime)
    floods = [passed(line) for line in range(9)]
    assert len(floods[0]) == len(floods[1]) == BYTES_OF_ONE_KIND / 1000
    assert "no more such lines" in floods[0][-1]
    assert sum(map(len, floods)) == BYTES_AN_HOUR / 1000
    uptime = 3600
    assert passed(8) == floods[0]

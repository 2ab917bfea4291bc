"""How fields stand, in the few words of a STATUS reply or a digest."""

from collections.abc import Sequence

from alerts.standing import in_season, is_unknown, open_rules, verdicts
from alerts.wording import Words
from farm.news import Alarm, Kind, News, Priority
from store.database import Database

KINDS = {Alarm.FOUND: Kind.FOUND, Alarm.WARNING: Kind.WARNING, Alarm.WATCH: Kind.WATCH}


def summary(db: Database, words: Words, fields: Sequence[str]) -> list[str]:
    """A short sentence for each state that these fields are in, gravest first."""
    groups: dict[tuple[int, str, str], list[str]] = {}
    for field in fields:
        for state in _states(db, words, field):
            groups.setdefault(state, []).append(field)
    return [
        words.say(key, place=words.place(names), what=what)
        for (_, key, what), names in sorted(groups.items())
    ]


def _states(db: Database, words: Words, field: str) -> list[tuple[int, str, str]]:
    """Each with its place in the order, the key of its wording, and what it names."""

    def what(subjects: Sequence[str]) -> str:
        return words.what(
            News(field, s, Kind.WARNING, Alarm.NONE, Priority.URGENT, words.now) for s in subjects
        )

    if not in_season(words.setup, field, words.now):
        return [(7, "status.resting", "")]
    current = verdicts(db, words.setup, field, words.now)
    rules = open_rules(db, field)
    named = {"rule": [each for each in rules if each.startswith("rule:")]}
    named["rule_ahead"] = [each for each in rules if each.replace("ahead:", "rule:", 1) not in rules]
    named |= {kind.value: [v.disease for v in current if v.level == level] for level, kind in KINDS.items()}
    states = [
        (n, f"brief.{kind}", what(subjects)) for n, (kind, subjects) in enumerate(named.items()) if subjects
    ]
    if states:
        return states
    return [(5, "status.unknown", "")] if is_unknown(current) else [(6, "status.none", "")]

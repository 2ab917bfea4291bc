"""The `[alerts]`, `[recipients]` and `[rules]` sections."""

from farm.settings import Section


class AlertSettings(Section):
    pass


class Recipient(Section):
    fields: tuple[str, ...] | None = None


class Rule(Section):
    pass

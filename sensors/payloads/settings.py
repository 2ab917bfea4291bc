"""The `[sensors.<name>]` sections."""

from farm.settings import Section


class SensorSettings(Section):
    pass

"""The `[photos]` section."""

from farm.settings import Section


class PhotoSettings(Section):
    pass

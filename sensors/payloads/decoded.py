"""What a message becomes."""

from typing import NamedTuple

from farm.readings import Reading, SensorState


class Refusal(NamedTuple):
    """Why a message, or a part of one, was left out."""

    sensor: str | None
    reason: str


class Decoded:
    __slots__ = ("readings", "refusals", "states", "subscribe")

    def __init__(self) -> None:
        self.readings: list[Reading] = []
        self.refusals: list[Refusal] = []
        self.states: list[SensorState] = []
        self.subscribe: tuple[str, ...] = ()  # topics that it announced, outside those already heard

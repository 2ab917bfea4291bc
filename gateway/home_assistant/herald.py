"""Keeping the broker's retained messages true."""

import time
from collections.abc import Callable
from datetime import datetime, timedelta

from farm.errors import Failure
from farm.settings import is_loopback
from gateway.config import Config
from gateway.daemon.jobs import Job
from gateway.home_assistant.messages import HEARTBEAT, OFFLINE, ONLINE, Messages
from gateway.views.farm import FieldState, field_states, summarise
from gateway.views.words import PageWords, farm_language
from sensors.listener import Listener, own_client_id
from sensors.publisher import Publisher, Retain
from store.database import Database
from store.marks import marks, set_mark

EVERY = timedelta(seconds=5)


def jobs(config: Config, listener: Listener) -> list[Job]:
    """Unasked, the farm's risks go to no broker on another machine: it may be anyone's."""
    settings, host = config.home_assistant, config.mqtt.host
    by_default = bool(settings.broker) or not host or is_loopback(host)
    if not (by_default if settings.enabled is None else settings.enabled):
        return []
    herald = Herald(config, listener)
    # Home Assistant shows its own outage, which is not worth a text.
    return [Job("publishing to MQTT", EVERY, herald.run, herald.close, tells_admin=True)]


class Herald:
    """Sends what has changed, all of it to a broker that is back, and the states again at each heartbeat."""

    def __init__(
        self, config: Config, listener: Listener, timer: Callable[[], float] = time.monotonic
    ) -> None:
        self._config, self._listener, self._timer = config, listener, timer
        self._messages = Messages(config)
        self._publisher: Publisher | None = None
        self._connection: Retain | None = None  # the one that has had `_sent`
        self._sent: dict[str, bytes] = {}
        self._states: list[FieldState] = []
        self._beat = timer()

    def run(self, db: Database, now: datetime) -> None:
        if not self._config.fields and not marks(db, "published"):
            return
        retain, states = self._connect(), field_states(db, self._config, now)
        is_new = retain is not self._connection
        is_beat = not is_new and self._timer() - self._beat >= HEARTBEAT.total_seconds()
        if not (is_new or is_beat or states != self._states):
            return

        words = PageWords(self._config, farm_language(self._config), now)
        fields = [summarise(words, state) for state in states]
        described = dict(each for field in fields for each in self._messages.descriptions(field, words))
        levels = dict(map(self._messages.state, fields)) | {self._messages.status_topic: ONLINE}
        wanted, known = described | levels, marks(db, "published")
        with db:  # first, so that no power cut leaves a message that nobody will clear
            for topic in wanted.keys() - known.keys():
                set_mark(db, "published", topic, 1)
        cleared = {topic: b"" for topic in known if topic not in wanted}

        everything, before = cleared | wanted, {} if is_new else self._sent
        again = cleared | levels if is_beat else {}
        self._connection = None  # should this fail, there is no knowing what arrived
        retain({topic: body for topic, body in everything.items() if before.get(topic) != body} | again)
        self._connection, self._sent, self._states = retain, everything, states
        if is_new or is_beat:
            self._beat = self._timer()
        if is_beat:  # a clearing is not retained, and only by now is Home Assistant surely back to hear it
            with db:
                for topic in cleared:
                    set_mark(db, "published", topic, None)

    def close(self) -> None:
        if self._publisher:
            self._publisher.close()

    def _connect(self) -> Retain:
        mqtt, name = self._config.mqtt, self._config.home_assistant.broker
        broker = mqtt.brokers[name] if name else mqtt
        if broker.host and not self._publisher:
            # Under a lasting id, so that the will of a connection that a power cut left is not read later.
            client_id = f"{broker.client_id or own_client_id(self._config.state_dir)}-out"
            self._publisher = Publisher(broker, client_id, (self._messages.status_topic, OFFLINE))
        if self._publisher:
            return self._publisher.connection()
        if not (retain := self._listener.retain):
            raise Failure("the embedded broker is not running")
        return retain

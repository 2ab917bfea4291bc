"""Telling systemd how the daemon is. Outside a unit, nothing is sent."""

import os
import socket
from contextlib import suppress

LONGEST_GAP_S = 5


class Notifier:
    def __init__(self) -> None:
        self._address = os.environ.get("NOTIFY_SOCKET", "")
        self.listens = bool(self._address)
        watchdog_s = int(os.environ.get("WATCHDOG_USEC") or 0) / 1e6
        # Well within the period, so that a feed or two may be withheld.
        self.feed_every = min(watchdog_s / 4, LONGEST_GAP_S) or LONGEST_GAP_S

    def send(self, **values: object) -> None:
        if self.listens:
            text = "\n".join(f"{name}={' '.join(str(value).split())}" for name, value in values.items())
            address = f"\0{self._address[1:]}" if self._address.startswith("@") else self._address
            with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as line:
                line.sendto(text.encode(errors="replace"), socket.MSG_DONTWAIT, address)

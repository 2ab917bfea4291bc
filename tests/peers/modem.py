"""A stand-in for ModemManager, on a real D-Bus daemon of its own."""

import subprocess
import threading
from contextlib import suppress

from jeepney import HeaderFields, MessageType, new_error, new_method_return
from jeepney.bus_messages import message_bus
from jeepney.io.blocking import open_dbus_connection

from tests.peers.servers import program

SERVICE = "org.freedesktop.ModemManager1"
ROOT = "/org/freedesktop/ModemManager1"


class ModemManager:
    """Each entry of `faults` meets one send: "failed", or "unanswered" (sent, with no answer)."""

    def __init__(self, folder):
        self.address = f"unix:path={folder}/bus"
        self.stored, self.sent, self.faults, self._made = {}, [], [], 0

    def __enter__(self):
        command = [program("dbus-daemon"), "--session", "--print-address", f"--address={self.address}"]
        self._daemon = subprocess.Popen(command, stdout=subprocess.PIPE)
        self._daemon.stdout.readline()
        self._bus = open_dbus_connection(self.address)
        self._bus.send_and_get_reply(message_bus.RequestName(SERVICE))
        self._thread = threading.Thread(target=self._serve)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._daemon.kill()
        self._daemon.communicate()
        self._thread.join()
        self._bus.close()

    def config(self):
        return f'[alerts.sms]\nprovider = "modem"\nbus = "{self.address}"\n'

    def receive(self, number, text, state=3):
        self._made += 1
        path = f"{ROOT}/SMS/{self._made}"
        self.stored[path] = {"Number": ("s", number), "Text": ("s", text), "State": ("u", state)}
        self.stored[path] |= {"PduType": ("u", 1), "Timestamp": ("s", "2026-06-01T11:59:00+00")}
        return path

    def _serve(self):
        with suppress(OSError):
            while True:
                call = self._bus.receive()
                if call.header.message_type is MessageType.method_call and (answer := self._answer(call)):
                    self._bus.send(answer)

    def _answer(self, call):
        sms = self.stored.get(call.header.fields[HeaderFields.path])
        match call.header.fields[HeaderFields.member], call.body:
            case "GetManagedObjects", ():
                faces = {f"{SERVICE}.Modem": {}, f"{SERVICE}.Modem.Messaging": {}}
                return new_method_return(call, "a{oa{sa{sv}}}", ({f"{ROOT}/Modem/4": faces},))
            case "Create", (content,):
                return new_method_return(
                    call, "o", (self.receive(content["number"][1], content["text"][1], 0),)
                )
            case "List", ():
                return new_method_return(call, "ao", (list(self.stored),))
            case "GetAll", _:
                return new_method_return(call, "a{sv}", (sms,))
            case "Delete", (path,):
                del self.stored[path]
            case "Send", ():
                fault = self.faults.pop(0) if self.faults else None
                if fault == "failed":
                    return new_error(call, f"{SERVICE}.Error.Message.NoNetwork", "s", ("No network",))
                sms["State"] = ("u", 5)
                self.sent.append((sms["Number"][1], sms["Text"][1]))
                if fault:
                    return None
        return new_method_return(call)

"""`cropsentry check-config`."""

from farm.news import Channel
from gateway.config import DEFAULT_PATH, load_config
from gateway.options import ConfigOption


def main(config: ConfigOption = None) -> None:
    """Check the config file, and say what it sets up. Nothing is started or contacted."""
    loaded = load_config(config)
    mqtt = loaded.mqtt
    print(f"{config or DEFAULT_PATH} is valid.")
    print(f"Farm: {loaded.farm.name}, {loaded.farm.timezone}")
    print(f"Broker: {mqtt.host or f'embedded, on {mqtt.listen}'}:{mqtt.tcp_port}")
    for name, field in loaded.fields.items():
        devices = ", ".join((*field.sensors, *field.cameras)) or "no sensor or camera"
        print(f"Field {name}: {field.crop}, watched by {devices}")
    for name, recipient in loaded.recipients.items():
        print(f"Recipient {name}: hears of {', '.join(recipient.fields or ['every field'])}")
    channels: tuple[Channel, ...] = ("sms", "email")
    for channel in channels:
        if not any(route.ready for route in loaded.alerts.routes(channel)):
            print(f"[alerts.{channel}] is missing or has no credentials, so its messages are only logged.")
    if not loaded.fields:
        print("There is no field, so readings are stored and nothing is assessed.")
    if not loaded.recipients:
        print("There is no recipient, so nobody is told.")

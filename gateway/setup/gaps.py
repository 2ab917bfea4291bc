"""What a valid config leaves undone. `init`, `check-config` and `doctor` all say it."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from farm.news import Channel
from gateway.config import Config
from image_ingest.catalogue import crops_with_models


class Gap(NamedTuple):
    text: str
    fix: str


def gaps(config: Config, now: datetime) -> Iterator[Gap]:
    if doubt := config.farm.zone_doubt(now):
        yield Gap(doubt, "check farm.timezone, and the sign of farm.longitude")
    if not config.fields:
        yield Gap("there is no field, so readings are stored and nothing is assessed", "add [fields.<name>]")
    today = now.astimezone(config.farm.timezone).date()
    for name, field in config.fields.items():
        if not (field.sensors or field.cameras):
            yield Gap(f"field {name} has no sensor or camera", "name some in its `sensors` or `cameras`")
        if (end := field.season(today, config.farm.latitude).end) and end < today:
            yield Gap(f"field {name} has been quiet since its season ended on {end}", "set `planted` anew")
    taught = {*crops_with_models(config.state_dir), *config.photos.recipes}
    for crop in sorted({each.crop for each in config.fields.values()} - taught):
        yield Gap(
            f"there is no photo model for {crop}, so its photos are only kept for labelling",
            f"`cropsentry train photos --crop {crop}` teaches one",
        )
    if not config.recipients:
        yield Gap("there is no recipient, so nobody is told", "add [recipients.<name>]")
    people = config.recipients.values()
    wanted: dict[Channel, bool] = {
        "sms": any(each.phone for each in people),
        "email": any(each.email for each in people),
    }
    for channel in wanted:
        if wanted[channel] and not config.alerts.routes(channel):
            yield Gap(f"there is no [alerts.{channel}], so its messages are only logged", "add that section")
        for route in config.alerts.routes(channel):
            if not route.ready:
                text = f"{channel} by {route.provider} has no credentials, so its messages are only logged"
                yield Gap(text, f"add them to [alerts.{channel}]")

"""`cropsentry preview`."""

import json
from typing import Annotated

import typer

from alerts import sms
from alerts.languages import find_language, languages
from alerts.samples import samples
from alerts.wording import Words
from farm.clock import system_clock
from farm.errors import BadInput
from gateway.config import Config, load_config_if_any
from gateway.options import ConfigOption, JsonOption, print_json

EXAMPLE = {
    "farm": {"timezone": "UTC", "latitude": 50, "longitude": 0},
    "fields": {"north": {"crop": "rice"}, "south": {"crop": "potato"}},
    "rules": {"frost": {}, "heat": {}, "dry_soil": {}},
}


def main(
    language: Annotated[
        str | None, typer.Option(metavar="CODE", help="Such as sw, or all. By default, the recipients'.")
    ] = None,
    keys: Annotated[bool, typer.Option("--keys", help="Print the catalogue, as a .po file to edit.")] = False,
    config_path: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show each text as it would arrive on a phone, with its number of SMS segments."""
    example = Config.model_validate(EXAMPLE)
    config = load_config_if_any(config_path) or example
    config = config.model_copy(update={"fields": config.fields or example.fields})
    asked = [language] if language else [person.language for person in config.recipients.values()] or ["en"]
    folder = config.alerts.locales
    try:
        codes = languages(folder) if language == "all" else [find_language(name, folder) for name in asked]
    except ValueError as error:
        raise BadInput(f"--language: {error}") from error
    if keys:
        for key, text in Words(config, codes[0], system_clock()).texts.items():
            print(f'msgid "{key}"\nmsgstr {json.dumps(text, ensure_ascii=False)}\n')
        return
    for code in dict.fromkeys(codes):
        for label, text in samples(Words(config, code, system_clock())):
            text = sms.cheapest(text)
            if as_json:
                print_json({"language": code, "label": label, "segments": sms.segments(text), "text": text})
            else:
                print(f"[{code}] {label} ({sms.segments(text)} SMS)\n    {text}")

"""The command line."""

import gc
import logging
import os
import sys
from collections.abc import Callable
from importlib import import_module

import apsw
import typer

from farm.errors import Failure

GROUPS = {
    "train": "Train a model on your own data.",
    "evaluate": "Score models on data that they were not trained on.",
}

COMMANDS = {
    "run": "Run the daemon.",
    "demo": "Watch a sped-up season turn into texts. Sends nothing.",
    "status": "Show sensors, risks and messages.",
    "init": "Write a first config, from a few questions or flags.",
    "check-config": "Check the config file.",
    "doctor": "Try every part, and say how to mend what fails.",
    "install-service": "Run the daemon at boot, under systemd.",
    "password": "Set a password for the web pages.",
    "test-alert": "Send a test message to each recipient.",
    "backup": "Save the store, models and labelled photos in one file.",
    "restore": "Go back to a backup.",
    "forget": "Erase a former recipient's personal data.",
    "decode": "Show the readings in a payload on stdin.",
    "import": "Read a logger file into the store.",
    "export": "Print readings as CSV.",
    "forecast": "Forecast the 72 hours after a weather file.",
    "risk": "Rate each day of a weather file with a disease model.",
    "models": "List the disease models, and what each needs.",
    "diagnose": "Name the disease in photos.",
    "replay": "List the messages that a past season would have brought.",
    "explain": "Show why a message was sent, or why none was.",
    "record": "Record a spray or a sighting.",
    "preview": "Show every text, in any language.",
    "train weather": "Train the weather forecaster.",
    "train outbreaks": "Learn a disease model from scouting records.",
    "train photos": "Train a photo classifier.",
    "train lesions": "Train a lesion detector.",
    "evaluate weather": "Compare the forecasters at stations left out of training.",
    "evaluate outbreaks": "Compare learned disease models with the calendar.",
    "evaluate photos": "Score the photo classifiers on labelled photos.",
    "evaluate lesions": "Score a lesion detector on photos with boxes.",
}

TORCH_EXTRA = ("torch", "onnx", "safetensors", "skl2onnx", "timm", "huggingface_hub")


def _function(command: str, arguments: list[str]) -> Callable[..., None]:
    """Import only the command that was called, so that none pays for another's libraries."""
    words = command.split()
    if arguments[: len(words)] != words:
        return lambda: None
    module = command.replace("-", "_").replace(" ", "_")
    function: Callable[..., None] = import_module(f"gateway.commands.{module}").main
    return function


def build_app(arguments: list[str]) -> typer.Typer:
    app = typer.Typer(
        help="Warn farmers of crop disease.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    groups = {"": app}
    for name, summary in GROUPS.items():
        groups[name] = typer.Typer(help=summary, no_args_is_help=True)
        app.add_typer(groups[name], name=name)
    for command, summary in COMMANDS.items():
        group, _, name = command.rpartition(" ")
        groups[group].command(name, short_help=summary)(_function(command, arguments))
    return app


def main() -> None:
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]  # whatever the locale
    logging.basicConfig(level=logging.WARNING, format="%(levelname)s %(message)s")
    for package in ("store", "learning", "sensors", "forecaster", "image_ingest", "alerts", "gateway"):
        logging.getLogger(package).setLevel(logging.INFO)
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # or it reads every installed package's metadata
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or ONNX Runtime reports to Microsoft, with a device id
    try:
        gc.disable()  # what is imported stays, so looking through it for garbage, now or at exit, is wasted
        app = build_app(sys.argv[1:])
        gc.freeze()
        gc.enable()
        app()
    except Failure as error:
        print(f"cropsentry: {error}", file=sys.stderr)
        sys.exit(error.exit_status)
    except OSError as error:  # even asking whether a file exists can fail
        if not error.filename:
            raise
        sys.exit(f"cropsentry: {error.filename}: {error.strerror}")
    except apsw.Error as error:
        if isinstance(error, apsw.SQLError | apsw.MisuseError | apsw.ConstraintError):
            raise  # those are our faults, not the disk's
        sys.exit(f"cropsentry: the store cannot be used: {error}")
    except ModuleNotFoundError as error:
        if error.name not in TORCH_EXTRA:
            raise
        sys.exit(f"cropsentry: this needs {error.name}; in the checkout, run: pip install '.[torch]'")

"""`cropsentry doctor`."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import apsw

from farm.clock import system_clock
from farm.errors import Failure
from gateway.checks import farm, machine, network
from gateway.checks.results import Check, Patient, Result, failure
from gateway.config import DEFAULT_PATH, load_config
from gateway.daemon import hotline
from gateway.options import ConfigOption, JsonOption, print_json

CHECKS: dict[str, Check] = {
    "config": machine.config,
    "daemon": machine.daemon,
    "clock": machine.clock,
    "disk": machine.disk,
    "store": machine.store,
    "broker": network.brokers,
    "web": network.web,
    "sensors": farm.sensors,
    "models": farm.models,
    "cameras": farm.cameras,
    "channels": network.channels,
    "influxdb": network.influxdb,
    "open-meteo": network.open_meteo,
}


def main(config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """Try each part, and say how to mend what fails. It sends no message, and the daemon may be running."""
    loaded, failures = load_config(config), 0
    patient = Patient(loaded, config or DEFAULT_PATH, hotline.ask(loaded.state_dir), system_clock())
    for check, result in examine(patient):
        failures += result.status == "fail"
        if as_json:
            print_json({"check": check, **result._asdict()})
        else:
            print(result.show(check), flush=True)
    if failures:
        raise Failure(f"{failures} of the checks failed")


def examine(patient: Patient) -> Iterator[tuple[str, Result]]:
    """Side by side, so that a dead uplink costs one wait and not one for each server."""

    def run(check: Check) -> list[Result]:
        results: list[Result] = []
        try:
            results += check(patient)
        except (Failure, OSError, apsw.Error) as error:
            results.append(failure(f"it could not be tried: {error}", "mend the disk or the store first"))
        return results

    with ThreadPoolExecutor(len(CHECKS)) as pool:
        for name, results in zip(CHECKS, pool.map(run, CHECKS.values()), strict=True):
            yield from ((name, result) for result in results)

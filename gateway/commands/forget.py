"""`cropsentry forget`."""

from contextlib import closing
from typing import Annotated

import apsw
import typer

from farm.errors import BadInput, Failure
from gateway.config import load_config
from gateway.daemon import hotline
from gateway.options import ConfigOption
from store.database import open_store
from store.erasure import erase, erase_from_copies, find_person


def main(
    who: Annotated[str, typer.Argument(metavar="RECIPIENT", help="Their name, phone number or address.")],
    config: ConfigOption = None,
) -> None:
    """Erase a former recipient's name, number, address and messages, from the store and its backups.

    Take them out of the config first, and reload the daemon. Their fields' readings and records stay.
    """
    loaded = load_config(config)
    staying = {each for person in loaded.recipients.values() for each in (person.phone, person.email) if each}
    with closing(open_store(loaded.state_dir)) as db:
        person = find_person(db, who, staying)
        # Or their STOP would be forgotten, and the next warning would go to them.
        if person.name in loaded.recipients or who in staying:
            raise BadInput(f"{who} is still a recipient; take them out of the config, and reload the daemon")
        if (health := hotline.ask(loaded.state_dir)) and person.name in health.recipients:
            raise Failure(f"the daemon still has {who} as a recipient; reload it first")
        try:
            erased = erase(db, person)
        except (apsw.BusyError, apsw.FullError) as error:
            raise Failure(f"traces of {who} may be left on the disk ({error}); run this again") from error
    copied, left = erase_from_copies(loaded.state_dir, loaded.storage, person)
    if not erased + copied + len(left):
        raise BadInput(f"nothing is kept about {who!r}; `cropsentry status` shows how names are spelt")
    print(f"Erased {person.name}: {erased} rows in the store, and {copied} in its backups.")
    elsewhere = "backups kept elsewhere, the system's journal, and the SMS and mail providers' records"
    print(f"Out of reach: {'their name in InfluxDB, ' if loaded.influxdb else ''}{elsewhere}.")
    if left:
        copies = ", ".join(map(str, left))
        raise Failure(f"cannot rewrite {copies}; delete them or, if a disk is away, plug it in and repeat")

"""Labelled photos: a folder of classes, a manifest, or the farm's corrected findings."""

from pathlib import Path
from typing import NamedTuple

from farm.errors import BadInput
from farm.settings import plain_word
from image_ingest.pictures import photos_in
from store import photos
from store.database import Database

MANIFEST = "manifest.csv"
OWN_SOURCE = "farm"
SPLITS = ("", "train", "val", "valid", "validation", "test")


class Example(NamedTuple):
    path: Path
    label: str
    source: str  # a photographer or a camera
    group: str  # near-duplicates, which stay on one side of any split
    split: str = ""  # train, val or test, where a manifest says


def read_collection(folder: Path) -> list[Example]:
    """From its manifest, or else from `<class>/` or `<source>/<class>/` folders."""
    if not folder.is_dir():
        raise BadInput(f"{folder}: there is no such folder")
    examples = _from_manifest(folder / MANIFEST) if (folder / MANIFEST).exists() else _from_folders(folder)
    if not examples:
        raise BadInput(
            f"{folder}: there are no photos; put them in a folder for each class, such as healthy/"
        )
    return examples


def corrected_findings(db: Database, state_dir: Path, crop: str) -> list[Example]:
    return [
        Example(state_dir / photo, label, camera or OWN_SOURCE, f"view {view}, day {day}")
        for photo, label, camera, view, day in photos.labelled(db, crop)
    ]


def _from_folders(folder: Path) -> list[Example]:
    examples = []
    for path in photos_in(folder):
        if path.parent == folder:
            raise BadInput(f"{path}: this has no class; move it to a folder such as {folder / 'healthy'}")
        *source, label = path.parent.relative_to(folder).parts
        examples.append(Example(path, plain_word(label), "/".join(source) or OWN_SOURCE, str(path)))
    return examples


def _from_manifest(manifest: Path) -> list[Example]:
    from farm.tables import read_records

    required = {"path": ("file", "photo"), "label": ("class", "disease")}
    examples = []
    for line, cells in read_records(manifest, required, dict.fromkeys(("source", "group", "split"), ())):
        path = manifest.parent / cells["path"].replace("\\", "/")
        if not path.is_file():
            raise BadInput(f"{manifest}, line {line}: there is no photo {cells['path']!r}")
        if not cells["label"]:
            raise BadInput(f"{manifest}, line {line}: the label is missing")
        if plain_word(cells["split"]) not in SPLITS:  # a misspelt `test` would be trained on
            raise BadInput(
                f"{manifest}, line {line}: {cells['split']!r} is no split; write train, val or test"
            )
        source, group = plain_word(cells["source"]) or OWN_SOURCE, cells["group"] or str(path)
        examples.append(Example(path, plain_word(cells["label"]), source, group, plain_word(cells["split"])))
    return examples

"""`cropsentry diagnose`."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from farm.errors import BadInput, Failure
from farm.sightings import combine
from gateway.config import Config, load_config_if_any
from gateway.options import ConfigOption, JsonOption, print_json
from gateway.photos.advice import advice_for
from gateway.photos.files import RECIPES_HELP, CropOption, chosen_recipes, diagnose_files
from image_ingest.lesions.catalogue import detector_folder
from image_ingest.pictures import photos_in
from image_ingest.recipes.names import Heat, has_network
from image_ingest.verdicts import Verdict

logger = logging.getLogger(__name__)

PICTURES = {"heat_map": ("heat-maps", "heat.jpg"), "annotated": ("annotated", "lesions.jpg")}


def main(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Photos, or folders of them.")],
    crop: CropOption,
    explain: Annotated[bool, typer.Option("--explain", help="Give advice, and write heat maps.")] = False,
    lesions: Annotated[
        bool, typer.Option("--lesions", help="Find lesions, estimate severity, and write annotated pictures.")
    ] = False,
    output: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where pictures go.", show_default="heat-maps, annotated"),
    ] = None,
    canopy: Annotated[bool, typer.Option("--canopy", help="Judge wide views tile by tile.")] = False,
    recipe: Annotated[
        str | None,
        typer.Option(metavar="NAME", help=f"A recipe that you trained, or `default`. {RECIPES_HELP}"),
    ] = None,
    heat: Annotated[
        Heat | None,
        typer.Option(case_sensitive=False, help="Explain a recipe's networks this way, with torch."),
    ] = None,
    json: JsonOption = False,
    config_path: ConfigOption = None,
) -> None:
    """Name the disease in each photo, or say why that cannot be done."""
    config = load_config_if_any(config_path)
    if heat and not has_network(chosen_recipes(recipe, crop, config)):
        raise BadInput("--heat needs a --recipe that is a neural network; the default model has --explain")
    if lesions:
        _check_lesions(crop, canopy, config)
    explain = explain or bool(heat)
    files, verdicts = [file for path in paths for file in _files(path)], []
    written: set[Path] = set()
    answers = diagnose_files(files, crop, config, canopy, explain, recipe=recipe, heat=heat, lesions=lesions)
    for file, verdict in zip(files, answers, strict=True):
        more = advice_for(verdict.disease, config) if explain else {}
        for key, (folder, ending) in PICTURES.items():
            if jpeg := getattr(verdict, key):
                more[key] = str(_write(jpeg, output or Path(folder), Path(file).stem, ending, written))
        if json:
            print_json(
                {"file": file} | verdict.as_json() | (verdict.lesions_json() if lesions else {}) | more
            )
        else:
            notes = (f"  {key.replace('_', ' ')}: {text}" for key, text in more.items() if text)
            print(f"{file}: {_in_words(verdict)}", *_lesion_lines(verdict), *notes, sep="\n")
        verdicts.append(replace(verdict, heat_map=None, annotated=None))
    if not json and len(files) > 1 and (sightings := combine(verdicts)):
        print(f"\nTaken together: {', '.join(map(str, sightings))}")


def _check_lesions(crop: str, canopy: bool, config: Config | None) -> None:
    if canopy:
        raise BadInput("--lesions needs a close view of a leaf; leave out --canopy")
    recipe, state_dir = (config.photos.detectors.get(crop), config.state_dir) if config else (None, None)
    if not detector_folder(crop, recipe, state_dir):
        logger.warning("%s has no lesion detector, so it gets no boxes; see `cropsentry train lesions`", crop)


def _files(path: str) -> Iterator[str]:
    """A file keeps its name as it was typed."""
    if not Path(path).exists():
        raise BadInput(f"{path}: there is no such file or folder")
    if not Path(path).is_dir():
        yield path
    elif photos := photos_in(Path(path)):
        yield from map(str, photos)
    else:
        raise BadInput(f"{path}: there are no photos in this folder")


def _write(jpeg: bytes, folder: Path, name: str, ending: str, written: set[Path]) -> Path:
    path, number = folder / f"{name}.{ending}", 1
    while path in written:  # photos in two folders may share a name
        path = folder / f"{name}-{(number := number + 1)}.{ending}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        path.write_bytes(jpeg)
    except OSError as error:
        raise Failure(f"cannot write {path}: {error.strerror}; name another folder with --output") from error
    written.add(path)
    return path


def _lesion_lines(verdict: Verdict) -> Iterator[str]:
    if verdict.annotated:
        for lesion in verdict.lesions_json()["lesions"]:
            name = lesion["disease"].replace("_", " ")
            yield f"  lesion: {name} ({lesion['score']:.0%}) at {lesion['box']}"
        yield f"  {verdict.severity_in_words}"


def _in_words(verdict: Verdict) -> str:
    guesses = [f"{disease.replace('_', ' ')} ({score:.0%})" for disease, score in verdict.likeliest]
    if verdict.status == "ok":
        return guesses[0]
    perhaps = f", perhaps {' or '.join(guesses)}" if guesses else ""
    return f"{verdict.status}{perhaps}: {verdict.reason}"

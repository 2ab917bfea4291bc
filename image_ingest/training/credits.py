"""Who took and labelled the photos that the shipped models learned from."""

from collections.abc import Iterable

from image_ingest.training.collection import Example
from learning.folder import Source

DINOV2 = Source(name="facebook/dinov2-small", credit="M. Oquab et al., Meta AI", licence="Apache-2.0")
LABORATORY = {"plantvillage2015"}

_UNKNOWN = "not established"
_QUOTED = "CC BY 4.0, as quoted by others"
_CREDITS = {
    "uci2017": ("J. Shah, H. Prajapati, V. Dabhi, Rice Leaf Diseases, doi:10.24432/C5R013", _QUOTED),
    "hasan2023": ("M. Hasan, S. Khatun, M. A. Raihan, A. H. Uddin, doi:10.17632/hx6f852hw4.2", _QUOTED),
    "sethy2020": ("P. K. Sethy, Rice Leaf Disease Image Samples, doi:10.17632/fwcj7stb8r.1", _QUOTED),
    "do2019": ("Huy Minh Do, Rice Diseases Image Dataset, Kaggle", "unconfirmed"),
    "paddydoctor2022": ("Petchiammal A. et al., Paddy Doctor", f"{_UNKNOWN}: competition data"),
    "trumanrase": ("web pictures, probably gathered by Kaggle user trumanrase", _UNKNOWN),
    "panicles2020": ("photographer unknown", _UNKNOWN),
    "goanpanda": ("Kaggle user thegoanpanda, Rice Crop Diseases", _UNKNOWN),
    "makerere2020": ("Makerere AI Lab, labelled at NaCRRI, Uganda", f"{_UNKNOWN}: competition data"),
    "icassava2019": (
        "E. Mwebaze et al., labelled at NaCRRI, arXiv:1908.02900",
        f"{_UNKNOWN}: competition data",
    ),
    "cassava_iterate": ("photographer unknown; Dominiquo/Cassava_iterate", _UNKNOWN),
    "plantvillage2015": ("D. Hughes, M. Salathé, PlantVillage, arXiv:1511.08060", "unconfirmed"),
    "deepweeds2019": ("A. Olsen et al., DeepWeeds, doi:10.1038/s41598-018-38343-3", "CC BY 4.0"),
    "ibean2020": ("Makerere AI Lab and NaCRRI, iBean", "MIT"),
}


def credits_for(examples: Iterable[Example]) -> list[Source]:
    names = sorted({example.source for example in examples})
    known = [(name, *_CREDITS.get(name, ("given by whoever trained this model", _UNKNOWN))) for name in names]
    return [Source(name=name, credit=credit, licence=licence) for name, credit, licence in known]

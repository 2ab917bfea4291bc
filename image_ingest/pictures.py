"""From a file's bytes to an upright RGB picture, no larger than needed, and back to a JPEG with no tags."""

import io
import warnings
from pathlib import Path

from pi_heif import register_heif_opener
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from image_ingest.settings import LARGEST_PHOTO, WHOLE, Region

FORMATS = ("JPEG", "PNG", "WEBP", "HEIF", "AVIF", "TIFF", "BMP", "GIF")
SUFFIXES = (
    ".jpg",
    ".jpeg",
    ".jfif",
    ".png",
    ".webp",
    ".heic",
    ".heif",
    ".avif",
    ".tif",
    ".tiff",
    ".bmp",
    ".gif",
)
MOST_PIXELS = 52_000_000
MOST_JPEG_PIXELS = 210_000_000  # a baseline JPEG is shrunk as it is decoded
MODEL_SIDE = 336  # the short side that the backbone can use
KEPT_SIDE = 768

register_heif_opener()
Image.MAX_IMAGE_PIXELS = None  # the limits above are checked instead, with a clearer message


class Unusable(Exception):
    """The message tells the photographer what is wrong, and what to do."""


class Broken(Unusable):
    """The file may still be on its way."""


def photos_in(folder: Path) -> list[Path]:
    """Leaving out what a Mac or a sync program hides there."""
    photos = (path for path in folder.rglob("*") if path.suffix.lower() in SUFFIXES and path.is_file())
    return sorted(p for p in photos if not any(part.startswith(".") for part in p.relative_to(folder).parts))


def read_photo(path: Path) -> bytes:
    """No more than it takes to tell that a file is too large."""
    with path.open("rb") as file:
        return file.read(LARGEST_PHOTO + 1)


def open_picture(image: bytes, side: int = MODEL_SIDE, region: Region = WHOLE) -> Image.Image:
    """The region of the upright picture, with a short side of at most `side`."""
    if not image:
        raise Broken("the file is empty; send the photo again")
    if len(image) > LARGEST_PHOTO:
        raise Unusable(f"the file is over {LARGEST_PHOTO // 10**6} MB; send a smaller copy")
    left, top, right, bottom = region
    try:
        with warnings.catch_warnings(action="ignore"):  # of damaged tags
            picture = _decode(image, round(side / min(right - left, bottom - top)))
    except Unusable:
        raise
    except UnidentifiedImageError as error:
        raise Broken("this is not a photo; send a JPEG, PNG, WebP or HEIC file") from error
    except Exception as error:  # each decoder has its own
        raise Broken("the file is damaged or cut short; send the photo again") from error
    width, height = picture.size
    part = picture.crop(
        (round(left * width), round(top * height), round(right * width), round(bottom * height))
    )
    return _shrink(part, side)


def is_whole(path: Path) -> bool:
    try:
        open_picture(read_photo(path))
    except (Unusable, OSError) as error:
        return type(error) is Unusable  # waiting would not mend it
    return True


def kept_copy(image: bytes, region: Region = WHOLE) -> bytes | None:
    try:
        return to_jpeg(open_picture(image, KEPT_SIDE, region))
    except Unusable:
        return None


def to_jpeg(picture: Image.Image) -> bytes:
    """Pixels only: a phone's tags would give the farm's position away."""
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=88, comment=b"", xmp=b"")
    return file.getvalue()


def _decode(image: bytes, side: int) -> Image.Image:
    file = Image.open(io.BytesIO(image), formats=FORMATS)
    shrinks = file.format in ("JPEG", "MPO") and not file.info.get("progressive")
    most = MOST_JPEG_PIXELS if shrinks else MOST_PIXELS
    if file.width * file.height > most:
        raise Unusable(f"the picture has over {most // 10**6} megapixels; send a smaller copy")
    profile = file.info.get("icc_profile")
    file.draft(None, (side, side))
    ImageOps.exif_transpose(file, in_place=True)
    if file.mode.startswith(("I", "F")):  # deep greys, which conversion would burn out
        raise Unusable("it has no colour; take it in colour, by daylight")
    if file.has_transparency_data:
        layer = _shrink(file.convert("RGBA"), side)
        picture = Image.alpha_composite(Image.new("RGBA", layer.size, "white"), layer).convert("RGB")
    else:
        picture = _shrink(file if file.mode in ("RGB", "CMYK") else file.convert("RGB"), side)
    return _in_srgb(picture, profile)


def _shrink(picture: Image.Image, side: int) -> Image.Image:
    if min(picture.size) <= side:
        return picture
    scale = side / min(picture.size)
    size = round(picture.width * scale), round(picture.height * scale)
    return picture.resize(size, Image.Resampling.BICUBIC, reducing_gap=2)


def _in_srgb(picture: Image.Image, profile: bytes | None) -> Image.Image:
    """Phones save in a wider range of colours than the model learned from."""
    try:
        if profile:
            srgb = ImageCms.createProfile("sRGB")
            picture = (
                ImageCms.profileToProfile(picture, io.BytesIO(profile), srgb, outputMode="RGB") or picture
            )
    except ImageCms.PyCMSError:
        pass  # a profile that does not fit the picture says nothing about it
    return picture.convert("RGB")

"""Time a diagnosis on one core, beside the ensemble of DenseNet-121, SE-ResNet-50 and ResNeSt-50.

    python benchmarks/photos.py FOLDER

FOLDER holds rice photos. The ensemble needs timm; its weights are random, which leaves its time unchanged.
"""

import os

os.environ["OMP_NUM_THREADS"] = "1"

import io
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path

import timm
import torch
from PIL import Image

from image_ingest.diagnosis import diagnose
from image_ingest.patches import cut_patches
from image_ingest.pictures import open_picture, photos_in
from image_ingest.verdicts import Question

PHOTOS = 12


def milliseconds(work, inputs):
    """The median CPU time, after one run to warm up."""
    work(inputs[0])
    times = []
    for each in inputs:
        start = time.process_time()
        work(each)
        times.append(time.process_time() - start)
    return 1000 * statistics.median(times)


def twelve_megapixels(path):
    """With grain, so that the file is as large as a phone's."""
    picture = Image.open(path).convert("RGB").resize((4000, 3000))
    grain = Image.effect_noise(picture.size, 40).convert("RGB")
    Image.blend(picture, grain, 0.1).save(file := io.BytesIO(), "JPEG", quality=90)
    return file.getvalue()


def main():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])
    paths = random.Random(0).sample(photos_in(Path(sys.argv[1])), PHOTOS)
    small, large = [path.read_bytes() for path in paths], [twelve_megapixels(path) for path in paths[:3]]
    ensemble = [timm.create_model(name).eval() for name in ("densenet121", "seresnet50", "resnest50d")]

    def ours(image):
        return diagnose([Question(image, "rice")], device="cpu")

    with torch.inference_mode():
        peer = milliseconds(lambda x: [net(x) for net in ensemble], [torch.rand(1, 3, 224, 224)] * 5)
    own = milliseconds(ours, small)
    print(f"ensemble, networks alone      {peer:6.0f} ms")
    print(f"a photo, bytes to verdict     {own:6.0f} ms   1/{peer / own:.1f} of the ensemble")
    print(f"a 12 MP JPEG of {len(large[0]) / 1e6:.1f} MB        {milliseconds(ours, large):6.0f} ms")
    print(
        f"  of which decoding, cutting  {milliseconds(lambda x: cut_patches(open_picture(x)), large):6.0f} ms"
    )

    os.sched_setaffinity(0, cores)
    command = [Path(sys.executable).with_name("cropsentry"), "diagnose", "--crop", "rice"]
    for count in (1, PHOTOS):
        start = time.perf_counter()
        subprocess.run([*command, *paths[:count]], check=True, capture_output=True)
        spent = 1000 * (time.perf_counter() - start)
        print(f"`cropsentry diagnose` of {count:2}   {spent:6.0f} ms   by the clock, on {len(cores)} cores")


if __name__ == "__main__":
    main()

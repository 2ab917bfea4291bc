"""Score the rice recipe on each photographer in turn, after training without them.

    python benchmarks/photo_sources.py FOLDER CACHE

FOLDER has a manifest of rice photos, and CACHE is that of `train photos --cache`. Only photos marked
`test` are scored after teaching. The shipped lens is used, which has seen every source but no label.
"""

import random
import sys
from collections import defaultdict
from pathlib import Path

from image_ingest.judgement import judge
from image_ingest.lens import load_lens
from image_ingest.training.collection import read_collection
from image_ingest.training.features import Features
from image_ingest.training.lessons import Lessons
from image_ingest.training.making import make_classifier
from image_ingest.training.report import score
from image_ingest.training.teaching import teach

TAUGHT = 20  # photos of each class
STEPS = 600  # about half of the shipped model's, to save time


def few(examples):
    by_class = defaultdict(list)
    for example in random.Random(0).sample(examples, len(examples)):
        by_class[example.label].append(example)
    return {example for alike in by_class.values() for example in alike[:TAUGHT]}


def main():
    examples = read_collection(Path(sys.argv[1]))
    files = Features(Path(sys.argv[2]), "auto").of([example.path for example in examples])
    everything, results = Lessons.through(load_lens(), examples, files), defaultdict(list)
    for source in sorted({each.source for each in examples}):
        own = [each for each in examples if each.source == source and each.split != "test"]
        if len({each.label for each in own}) < 3:
            continue
        rest = everything.only([each.source != source and each.split != "test" for each in examples])
        left_out = everything.only([each.source == source for each in examples])
        untaught, chosen = make_classifier("rice", rest, "", STEPS), few(own)
        taught = teach("rice", untaught, everything.only([each in chosen for each in examples]), "")
        for example, sight in zip(left_out.examples, left_out.sights(), strict=True):
            answer = example.label, judge(untaught, sight)
            learned = [(example.label, judge(taught, sight))] if example.split == "test" else []
            for name in (source, "all"):
                results["every class", name].append(answer)
                results["classes it knows", name] += [answer] if example.label in rest.labels else []
                results[f"taught {TAUGHT} a class", name] += learned
    for (kind, source), answers in sorted(results.items()):
        scores = score(*zip(*answers, strict=True))
        shown = (
            f"{name} {scores[name]:<5g}" for name in ("photos", "accuracy", "ok", "ok_right", "wrong_ok")
        )
        print(f"{kind:18} {source:16}", *shown)


if __name__ == "__main__":
    main()

"""Try the limits of docs/limits.md at their real sizes, each just under and just over.

    nice python -m fuzz.limits [GROUP_OR_NAME...]

Each try is a process of its own, with a cap on its memory and time. Its input is made beforehand, by another.
"""

import resource
import sys
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from farm.errors import BadInput

GROUPS = ("messages", "broker", "storing", "files", "photos", "training")


def attempt(limit, file, over):
    caps = {resource.RLIMIT_DATA: limit.most_mb * 2**20, resource.RLIMIT_CPU: limit.most_cpu_s}
    for kind, most in (caps | {resource.RLIMIT_CORE: 0}).items():
        resource.setrlimit(kind, (most, most))
    refusal = ""
    try:
        limit.take(file)
    except BadInput as error:
        refusal = str(error).removeprefix(f"{file}: ")
    usages = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    cpu, peak = sum(each.ru_utime + each.ru_stime for each in usages), max(each.ru_maxrss for each in usages)
    print(f"{cpu:6.1f} s {peak // 1024:5} MB  {refusal or 'taken'}", flush=True)
    sys.exit(bool(refusal) != over)


def apart(function, *arguments):
    """Whether it ended well."""
    process = get_context("fork").Process(target=function, args=arguments)
    process.start()
    process.join()
    return process.exitcode == 0


def try_group(group, wanted):
    failures = 0
    for name, limit in import_module(f"fuzz.limits.{group}").LIMITS.items():
        for size in (limit.size, limit.size + limit.step) if wanted & {group, name} else ():
            with TemporaryDirectory() as folder:
                print(f"{name:15}{size:12,}", end="", flush=True)
                file = Path(folder, "input")
                if not (apart(limit.make, file, size) and apart(attempt, limit, file, size != limit.size)):
                    print(f"  FAILED: {name} at {size:,}", flush=True)
                    failures += 1
    sys.exit(bool(failures))


if __name__ == "__main__":
    ended_well = [apart(try_group, group, set(sys.argv[1:] or GROUPS)) for group in GROUPS]
    sys.exit(not all(ended_well))

"""The files that loggers write, turned into readings."""

import os

# Arrow's own allocator reserves a gigabyte, which counts against any limit on the process's memory.
os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")

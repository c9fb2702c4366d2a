"""Python runs this at its start, so the processes that tests start get the stand-in too."""

import sys

from tdgen._on_import import Watcher

sys.meta_path.insert(0, Watcher("numba.cuda", "stand_in"))

"""What tells this build of tdgen from others, in the keys of front ends' caches."""

import functools
import zlib
from pathlib import Path

from . import _native


@functools.cache
def build_identity() -> str:
    """The version alone will not do, as all builds from git between two releases share it."""
    checksum = 0
    for file in [Path(_native.__file__), *sorted(Path(__file__).parent.rglob("*.py"))]:
        checksum = zlib.crc32(file.read_bytes(), checksum)
    return f"tdgen-{_native.VERSION}-{checksum:08x}"

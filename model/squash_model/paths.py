"""Where the RTL, the examples and the caches live, in a checkout and in an installed package."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_PACKAGED = (_PACKAGE / "data" / "rtl").is_dir()

CHECKOUT = None if _PACKAGED else _PACKAGE.parents[1]
_DATA = CHECKOUT or _PACKAGE / "data"
RTL = _DATA / "rtl"
EXAMPLES = _DATA / "examples"


def cache_dir(name: str) -> Path:
    """A folder of results that can be made again: under SQUASH_CACHE, build/cache or the user's cache."""
    if chosen := os.environ.get("SQUASH_CACHE"):
        root = Path(chosen).resolve()
    elif CHECKOUT:
        root = CHECKOUT / "build" / "cache"
    else:
        root = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "squash"
    (root / name).mkdir(parents=True, exist_ok=True)
    return root / name

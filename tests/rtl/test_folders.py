import pytest

from squash_model import rtl

# Each folder may need only those listed, and none of them needs it.
MAY_NEED = {
    "common": set(),
    "stream": {"common"},
    "board": set(),
    "activation": {"common", "stream"},
    "engine": {"common", "stream"},
    "overlay": {"common", "engine"},
    "network": {"common", "stream", "activation", "engine"},
}


@pytest.mark.parametrize("folder", sorted({file.parent.name for file in rtl.library().values()}))
def test_no_two_folders_need_each_other(folder):
    modules = [name for name, file in rtl.library().items() if file.parent.name == folder]
    assert {file.parent.name for file in rtl.sources(*modules)} <= {folder, *MAY_NEED[folder]}

"""Whatever state the cache is in, a kernel runs and gives the right result."""

import random
import runpy
import sys
from types import ModuleType

import numba
import pytest

from tests.full_disk import full_disk

SOURCE = """
from olfgui.model.stats.compiled import compiled

FACTOR = {factor}

@compiled
def scaled(x):
    return FACTOR * x
"""


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    return tmp_path / "__pycache__"


@pytest.fixture
def new_kernel(tmp_path, cache, monkeypatch):
    """Gives the kernel as a new start of the program finds it."""
    monkeypatch.setitem(sys.modules, "kernels", ModuleType("kernels"))

    def load(factor=3):
        (tmp_path / "kernels.py").write_text(SOURCE.format(factor=factor))
        return runpy.run_path(str(tmp_path / "kernels.py"), run_name="kernels")["scaled"]

    return load


def test_each_signature_is_compiled_once(new_kernel):
    for hits in (0, 2):
        kernel = new_kernel()
        assert (kernel(2), kernel(0.5)) == (6, 1.5)
        assert kernel.stats.cache_hits.total() == hits


def one_bit_flipped(content):
    changed = bytearray(content)
    changed[random.Random(0).randrange(len(content))] ^= 1
    return changed


DAMAGE = {
    "empty": lambda content: b"",
    "cut": lambda content: content[: len(content) // 2],
    "zeros": lambda content: bytes(len(content)),
    "a block of zeros": lambda content: content[:200] + bytes(512) + content[712:],
    "one bit": one_bit_flipped,
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_is_made_again(new_kernel, cache, damage):
    new_kernel()(2)
    (file,) = cache.iterdir()
    file.write_bytes(DAMAGE[damage](file.read_bytes()))
    for hits in (0, 1):
        kernel = new_kernel()
        assert kernel(2) == 6 and kernel.stats.cache_hits.total() == hits


def test_the_code_of_another_signature_is_never_run(new_kernel, cache):
    new_kernel()(2), new_kernel()(0.5)
    first, second = cache.iterdir()
    contents = first.read_bytes(), second.read_bytes()
    first.write_bytes(contents[1])
    second.write_bytes(contents[0])
    assert (new_kernel()(2), new_kernel()(0.5)) == (6, 1.5)


def test_an_upgrade_on_a_full_disk_never_runs_the_old_code(new_kernel):
    assert new_kernel(factor=3)(2) == 6
    upgraded = new_kernel(factor=5)
    with full_disk(room=2000):
        assert upgraded(2) == 10
    assert new_kernel(factor=5)(2) == 10


def test_a_file_that_cannot_be_read_or_replaced_is_done_without(new_kernel, cache):
    new_kernel()(2)
    (file,) = cache.iterdir()
    file.unlink()
    file.mkdir()
    assert new_kernel()(2) == 6


def test_no_writable_folder_is_needed(new_kernel, cache, monkeypatch):
    cache.touch()  # Not even root can make a folder inside a file.
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(cache))
    assert new_kernel()(2) == 6


def test_a_numba_that_moved_its_cache_classes_still_compiles(new_kernel, monkeypatch):
    monkeypatch.delitem(sys.modules, "olfgui.model.stats.compiled_cache", raising=False)
    monkeypatch.delattr("numba.core.caching.FunctionCache")
    assert new_kernel()(2) == 6


def test_a_numba_that_changed_its_cache_methods_still_compiles(new_kernel, monkeypatch):
    monkeypatch.delattr("numba.core.caching.Cache._index_key")
    assert new_kernel()(2) == 6

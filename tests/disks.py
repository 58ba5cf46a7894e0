"""A disk that fails, for any user."""

from contextlib import contextmanager

import pytest


@contextmanager
def full_disk(room=0):
    """No file of this process, or of one that it starts, can grow beyond `room` bytes."""
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)

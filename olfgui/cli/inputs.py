"""From a DATA argument to a dataset."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any

from olfgui.model.data.catalogue import catalogue, load_public
from olfgui.model.data.dataset import Dataset
from olfgui.model.data.demo import demo_panel
from olfgui.model.data.reading import Choices, read_dataset
from olfgui.model.errors import InputError
from olfgui.model.progress import Progress

Output = tuple[dict[str, Any], str]
"""What a verb answers: for scripts, and for people."""


def load_data(options: Namespace, progress: Progress) -> Dataset:
    name, path = options.data, Path(options.data)
    stated = {field.name: getattr(options, field.name) for field in fields(Choices)}
    stated |= {key: tuple(value) for key, value in stated.items() if isinstance(value, list)}
    choices = Choices(**stated)
    if not path.is_file() and (name in catalogue() or name == "demo"):
        if choices != Choices():
            raise InputError(f"{name}: options for reading a file do not apply to the catalogue.")
        return demo_panel() if name == "demo" else load_public(catalogue()[name], progress)
    if not path.exists():
        raise InputError(f"{name}: no such file, and not one of {', '.join(catalogue())} or demo.")
    return read_dataset(path, choices, progress)


def refuse_overwriting(inputs: list[Path], outputs: list[Path | None]) -> None:
    for output in filter(None, outputs):
        if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
            raise InputError(f"{output}: is also read by this command. Choose another output name.")


@contextmanager
def naming(options: Namespace) -> Iterator[None]:
    """Put the name of the data before what an analysis has to say about it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{options.data}: {error}") from error

"""From a DATA argument to a dataset."""

from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from olfgui.model.data import Dataset, Scale, join_datasets
from olfgui.model.data.catalogue import catalogue, load_public
from olfgui.model.data.corrections import with_scale
from olfgui.model.data.demo import demo_panel
from olfgui.model.data.reading import AmbiguousFile, Choices, read_dataset
from olfgui.model.errors import InputError
from olfgui.model.progress import Progress, part_of
from olfgui.model.project import SUFFIX, ProjectFile

Output = tuple[dict[str, Any], str]
"""What a verb answers: for scripts, and for people."""
_Reader = Callable[[Path, Choices, Progress], Dataset]


def load_data(options: Namespace, progress: Progress) -> Dataset:
    """The dataset that DATA names. Several are joined into one study."""
    names = options.data if isinstance(options.data, list) else [options.data]
    first, *others = _load(list(dict.fromkeys(names)), options, progress, read_dataset)
    if not others:
        return first
    return _on_stated_scale(join_datasets([first, *others], options.files_are), options)


def _on_stated_scale(dataset: Dataset, options: Namespace) -> Dataset:
    if not options.scale:
        return dataset
    # The problems are listed anew, as they quote the scale that was inferred.
    others = tuple(problem for problem in dataset.problems if problem.kind != "outlier")
    return with_scale(replace(dataset, problems=others), Scale(*options.scale))


def load_several(options: Namespace, progress: Progress) -> list[Dataset]:
    """For a verb that takes a list of DATA with words. Options for reading apply to each file."""
    return _load(list(dict.fromkeys(options.data)), options, progress, _read_words)


def load_as_guessed(name: str, progress: Progress) -> Dataset:
    """For a further DATA, to which the options for reading do not apply."""
    return _load_one(name, Choices(), progress, _read_words)


def _read_words(path: Path, choices: Choices, progress: Progress) -> Dataset:
    """The verb itself answers the question whether a file without numbers holds words."""
    try:
        return read_dataset(path, choices, progress)
    except AmbiguousFile as ambiguous:
        if [answer.choices.shape for answer in ambiguous.question.answers] != ["tags"]:
            raise
        return read_dataset(path, ambiguous.question.answers[0].choices, progress)


def _load(names: list[str], options: Namespace, progress: Progress, read: _Reader) -> list[Dataset]:
    stated = {field.name: getattr(options, field.name) for field in fields(Choices)}
    stated |= {key: tuple(value) for key, value in stated.items() if isinstance(value, list)}
    choices = Choices(**stated)
    if choices != Choices() and all(map(_is_built_in, names)):
        raise InputError(f"{names[0]}: options for reading a file do not apply to the catalogue.")
    datasets = [
        _load_one(name, choices, part_of(progress, at / len(names), (at + 1) / len(names)), read)
        for at, name in enumerate(names)
    ]
    return [_on_stated_scale(dataset, options) for dataset in datasets]


def _is_built_in(name: str) -> bool:
    return not Path(name).is_file() and (name in catalogue() or name == "demo")


def _load_one(name: str, choices: Choices, progress: Progress, read: _Reader) -> Dataset:
    if _is_built_in(name):
        return demo_panel() if name == "demo" else load_public(catalogue()[name], progress)
    if not Path(name).exists():
        raise InputError(f"{name}: no such file, and not one of {', '.join(catalogue())} or demo.")
    if Path(name).suffix.lower() == SUFFIX:
        return _current_dataset(Path(name), choices)
    return read(Path(name), choices, progress)


def _current_dataset(path: Path, choices: Choices) -> Dataset:
    if choices != Choices():
        raise InputError(f"{path}: options for reading a file do not apply to a project.")
    with ProjectFile.open(path) as file:
        project = file.project
    if project.current is None:
        raise InputError(f"{path}: the project holds no dataset.")
    return project.datasets[project.current]


@contextmanager
def naming(options: Namespace) -> Iterator[None]:
    """Put the name of the data before what an analysis has to say about it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{options.data}: {error}") from error

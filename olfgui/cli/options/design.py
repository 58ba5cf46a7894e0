"""The options of `olfgui design`."""

from argparse import ArgumentParser


def add_options(verb: ArgumentParser) -> None:
    pass

"""The options of `olfgui predict`."""

from argparse import ArgumentParser


def add_options(verb: ArgumentParser) -> None:
    pass

"""The options of `olfgui enose`."""

from argparse import ArgumentParser


def add_options(verb: ArgumentParser) -> None:
    pass

"""The options of `olfgui smell`."""

from argparse import ArgumentParser


def add_options(verb: ArgumentParser) -> None:
    pass

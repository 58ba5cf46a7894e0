"""The options of `olfgui predict`."""

from argparse import ArgumentParser
from pathlib import Path

from olfgui.cli.options.values import DATA_HELP, add_reading_options, whole_number


def add_options(verb: ArgumentParser) -> None:
    add = verb.add_argument
    add("--train", dest="data", required=True, metavar="DATA", help=DATA_HELP)
    add("--for", dest="table", required=True, metavar="TABLE", help="molecules or spectra")
    add("--out", type=Path, required=True, metavar="OUT.csv", help="a CSV or .xlsx file")
    add("--also", action="append", default=[], metavar="DATA", help="more tags (repeatable)")
    spectra = "predict from mass spectra, matched by InChIKey (repeatable)"
    add("--spectra", action="append", default=[], type=Path, metavar="F.msp", help=spectra)
    methods = "default, nuclear-norm or mean; for spectra default, autoencoder, pls or mean"
    add("--method", default="default", metavar="NAME", help=methods)
    add("--seed", type=whole_number, default=0)
    add("--details", action="store_true", help="add intervals, flags and measured values")
    add_reading_options(verb)

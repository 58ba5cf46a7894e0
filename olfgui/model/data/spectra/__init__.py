"""Electron-ionization mass spectra, from MSP, MGF, MassBank and JCAMP-DX files."""

from olfgui.model.data.spectra.reader import SUFFIXES, holds_spectra, read_spectra
from olfgui.model.data.spectra.spectrum import BadRecord, SpectraFile, Spectrum

__all__ = ["SUFFIXES", "BadRecord", "SpectraFile", "Spectrum", "holds_spectra", "read_spectra"]

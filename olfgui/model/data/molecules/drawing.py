"""A structure as a picture."""

from olfgui.model.data.molecules.structures import parse_smiles

SIZE = (360, 200)
INK = "#000000"
"""The picture's only color, for whoever shows it to replace."""


def structure_svg(smiles: str) -> str:
    """A skeletal formula with no background."""
    from olfgui.model.data.toolkit import rdMolDraw2D

    drawer = rdMolDraw2D.MolDraw2DSVG(*SIZE)
    options = drawer.drawOptions()
    options.useBWAtomPalette()
    options.clearBackground = False
    options.fixedBondLength = 45  # Or ethanol would fill the picture.
    rdMolDraw2D.PrepareAndDrawMolecule(drawer, parse_smiles(smiles))
    drawer.FinishDrawing()
    return str(drawer.GetDrawingText())

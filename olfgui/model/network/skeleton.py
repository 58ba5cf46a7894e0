"""Telling whether two SMILES spell one structure.

PubChem writes benzene as C1=CC=CC=C1 and RDKit as c1ccccc1, and each starts at another atom. Both
give the same graph of atoms with the same number of hydrogens on each, so that is compared.
"""

import re
from zlib import crc32

_TOKEN = re.compile(r"\[[^\]]+\]|Br|Cl|%\d\d|.")
_BRACKET = re.compile(r"\[(\d*)([A-Z][a-z]?|[a-z]{1,2})@*(?:H(\d?))?([+-]*\d?)(?::\d+)?\]")
_VALENCES = {"B": (3,), "C": (4,), "N": (3, 5), "O": (2,), "P": (3, 5), "S": (2, 4, 6)}
_VALENCES |= dict.fromkeys(("F", "Cl", "Br", "I"), (1,))
_ORDERS = {"-": 1, "/": 1, "\\": 1, ":": 1, "=": 2, "#": 3}


def has_stereo(smiles: str) -> bool:
    return any(mark in smiles for mark in "@/\\")


def skeleton(smiles: str) -> int | None:
    """A hash of the structure without its stereochemistry. None if it cannot be read."""
    try:
        atoms, neighbors, rings = _graph(smiles)
    except (KeyError, IndexError):
        return None
    colors = [crc32(atom.encode()) for atom in atoms]
    if rings > 1:
        # Neighborhoods alone cannot tell two fused rings from two linked ones; distances can.
        colors = [hash((color, _shells(at, neighbors))) for at, color in enumerate(colors)]
    distinct = 0
    while distinct < (distinct := len(set(colors))):
        colors = [
            hash((color, *sorted([colors[other] for other in others])))
            for color, others in zip(colors, neighbors, strict=True)
        ]
    return hash(tuple(sorted(colors))) if atoms else None


def _graph(smiles: str) -> tuple[list[str], list[list[int]], int]:
    """Each atom with its hydrogens and charge, its neighbors, and the number of rings."""
    symbols: list[str] = []
    neighbors: list[list[int]] = []
    bonds: list[int] = []
    branches: list[int] = []
    open_rings: dict[str, tuple[int, int]] = {}
    last, order, rings = -1, 1, 0

    def bond(first: int, second: int, order: int) -> None:
        for own, other in ((first, second), (second, first)):
            neighbors[own].append(other)
            bonds[own] += order

    for token in _TOKEN.findall(smiles):
        if token in _ORDERS:
            order = _ORDERS[token]
            continue
        if token == "(":
            branches.append(last)
        elif token == ")":
            last = branches.pop()
        elif token == ".":
            last = -1
        elif token in open_rings:
            other, stated = open_rings.pop(token)
            bond(last, other, max(order, stated))
            rings += 1
        elif token.lstrip("%").isdigit():
            open_rings[token] = last, order
        else:
            symbols.append(token)
            neighbors.append([])
            bonds.append(0)
            if last >= 0:
                bond(last, len(symbols) - 1, order)
            last = len(symbols) - 1
        order = 1
    if open_rings or branches:
        raise KeyError(smiles)
    return list(map(_atom, symbols, bonds)), neighbors, rings


def _atom(symbol: str, bonds: int) -> str:
    if stated := _BRACKET.fullmatch(symbol):
        isotope, element, count, charge = stated.groups()
        return f"{isotope}{element.capitalize()}H{0 if count is None else count or 1}{charge}"
    valences = _VALENCES[symbol.capitalize()]
    if symbol.islower():  # An aromatic atom has one more bond than is written.
        hydrogens = max(valences[0] - bonds - 1, 0)
    else:
        hydrogens = next((valence - bonds for valence in valences if valence >= bonds), 0)
    return f"{symbol.capitalize()}H{hydrogens}"


def _shells(start: int, neighbors: list[list[int]]) -> tuple[int, ...]:
    """How many atoms lie at each distance."""
    seen, shell, sizes = {start}, {start}, []
    while shell := {other for atom in shell for other in neighbors[atom]} - seen:
        seen |= shell
        sizes.append(len(shell))
    return tuple(sizes)

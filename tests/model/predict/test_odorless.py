import pytest

from olfgui.model.data.molecules import parse_smiles
from olfgui.model.data.molecules.names import is_name
from olfgui.model.predict.odorless import why_odorless

ODORLESS = {
    "sucrose": "OCC1OC(OC2(CO)OC(CO)C(O)C2O)C(O)C(O)C1O",
    "salt": "[Na+].[Cl-]",
    "salt without charges": "[Na]Cl",
    "sodium benzoate": "[Na+].[O-]C(=O)c1ccccc1",
    "glycine": "NCC(=O)O",
    "citric acid": "OC(=O)CC(O)(CC(O)=O)C(O)=O",
    "caffeine": "Cn1cnc2c1c(=O)n(C)c(=O)n2C",
    "tricaprylin": "CCCCCCCC(=O)OCC(COC(=O)CCCCCCC)OC(=O)CCCCCCC",
    "water": "O",
}
ODOROUS = {
    "vanillin": "COc1cc(C=O)ccc1O",
    "musk xylene": "Cc1c([N+](=O)[O-])c(C)c([N+](=O)[O-])c(C(C)(C)C)c1[N+](=O)[O-]",
    "Evernyl": "COC(=O)c1c(C)cc(O)c(C)c1O",
    "ammonia": "N",
    "ammonium sulfide": "[NH4+].[NH4+].[S-2]",
    "ethanol in water": "CCO.O",
}


@pytest.mark.parametrize("name", ODORLESS | ODOROUS)
def test_what_does_not_evaporate_is_probably_odorless(name):
    assert bool(why_odorless(parse_smiles((ODORLESS | ODOROUS)[name]))) == (name in ODORLESS)


def test_a_databases_code_is_no_name():
    assert not any(map(is_name, ("schembl11274055", "DTXSID0021", "unii-h41wgl6c12")))
    assert all(map(is_name, ("Cashmeran", "Aldehyde C14", "zinc 2")))

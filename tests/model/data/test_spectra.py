import numpy as np
import pytest

from olfgui.model.data.spectra import BadRecord, holds_spectra, read_spectra, reader
from olfgui.model.errors import InputError

KEY = "HUMNYLRZRPPJDN-UHFFFAOYSA-N"
PEAKS = "51 41.5\n77 100\n105 87\n106 94\n"
JCAMP = "##TITLE= one\n##JCAMP-DX= 5 $$ home made\n##DATA TYPE= MASS SPECTRUM\n"
MASSBANK = f"""ACCESSION: X1
RECORD_TITLE: Benzaldehyde; EI-B; MS
CH$NAME: Benzaldehyde
CH$SMILES: O=Cc1ccccc1
CH$LINK: CAS 100-52-7
CH$LINK: INCHIKEY {KEY}
AC$INSTRUMENT_TYPE: EI-B
AC$MASS_SPECTROMETRY: IONIZATION_ENERGY 70 eV
PK$ANNOTATION: m/z formula
  77 C6H5+
PK$NUM_PEAK: 4
PK$PEAK: m/z int. rel.int.
  51 41.5 415
  77 100 999
  105 87 870
  106 94 940
//
"""


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "lab.txt").write_bytes(text.encode(encoding))
        return read_spectra(tmp_path / "lab.txt")

    return read


def assert_benzaldehyde(spectrum):
    assert spectrum.mz.tolist() == [51, 77, 105, 106]
    assert spectrum.intensity == pytest.approx([0.415, 1, 0.87, 0.94])


@pytest.mark.parametrize(
    "peaks",
    [
        PEAKS,
        "51 41.5; 77 100; 105 87;\n106 94;",
        "( 51 415) ( 77 1000)\n(105 870) (106 940)",
        "51:41.5 77:100 105:87 106:94",
        "51,415 77,1000\n105,870 106,940",
        "51,0\t41,5\n77,0\t100,0\n105,0\t87,0\n106,0\t94,0",
        "51 41,5\n77 100\n105 87\n106 94",
        '51\t41.5\t"m/z 51.02, C4H3"\n77\t1e2\tC6H5+ 2\n105\t87\t?\n106\t94',
        "51 41.5 415\n77 100 999\n105 87 870\n106 94 940",
        "106 94\n\n105 87\n77 100\n51 41.5",
    ],
)
def test_peaks_in_any_punctuation(read, peaks):
    assert_benzaldehyde(*read(f"Name: x\nNum Peaks: 4\n{peaks}").records)


@pytest.mark.parametrize(
    "header",
    [
        f"Name: Benzaldéhyde\nInChIKey: {KEY}\nSMILES: O=Cc1ccccc1\nCAS#: 100-52-7; NIST#: 5",
        f"INCHIKEY: {KEY.lower()}\nCOMPOUND_NAME: Benzaldéhyde\nSMILES: O=Cc1ccccc1\nCASNO: 100527",
        f'NAME:Benzaldéhyde\nComments: "InChIKey={KEY}" "SMILES=O=Cc1ccccc1" "cas=000100-52-7"',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_each_programs_spelling_of_the_fields(read, header, encoding):
    text = f"{header}\nNUM PEAKS: 4\n{PEAKS}".replace("\n", "\r\n")
    found = [(s.name, s.inchikey, s.smiles, s.cas) for s in read(2 * text, encoding).records]
    assert found == 2 * [("Benzaldéhyde", KEY, "O=Cc1ccccc1", "100-52-7")]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (f"Num Peaks: 5\n{PEAKS}", "announces 5 peaks but lists 4"),
        ("Num Peaks: 2\n41 5\n43 high", 'line 10, "43 high", is not'),
        ("Num Peaks: 0", "no peaks"),
        ("Num Peaks: 1\n41 -5", "negative"),
        ("Num Peaks: 1\n41 nan", "not a number"),
        ("Num Peaks: 1\n1e30 5", "limit is 10,000"),
        ("41,5 43,2", "two ways"),
        ("Num Peaks: 2\n41 980\n43 1,234", "thousands or decimals"),
        (f"Instrument_type: LC-ESI-QQ\n{PEAKS}", "electrospray"),
        (f"INSTRUMENTTYPE: GC-APCI-QTOF\n{PEAKS}", "chemical ionization"),
        (f"Ionisation: CI\n{PEAKS}", "chemical ionization"),
        (f'Comments: "instrument type=CI-B"\n{PEAKS}', "chemical ionization"),
        (f"Synon: $:00ms2\n{PEAKS}", "tandem"),
        (f"IONMODE: Negative\n{PEAKS}", "negative ions"),
        (f"PRECURSORTYPE: [M-H2O+H]+\n{PEAKS}", "precursor"),
    ],
)
def test_a_bad_record_keeps_its_place_and_the_rest_go_on(read, body, cause):
    good = f"Name: good\nNum Peaks: 4\n{PEAKS}"
    first, bad, last = read(f"{good}Name: bad\n{body}\n\n{good}").records
    assert isinstance(bad, BadRecord) and bad.place == "line 7 (bad)" and cause in bad.cause
    assert_benzaldehyde(first)
    assert_benzaldehyde(last)


def test_an_instrument_that_could_do_more_is_no_reason_to_refuse(read):
    header = "Instrument: GC-MS/MS\nIonization: EI+\nPrecursorMZ: 106\nPrecursor_type: [M]+"
    assert_benzaldehyde(*read(f"Name: x\n{header}\n{PEAKS}").records)


def test_massbank_records(read, tmp_path):
    first, second = read(MASSBANK + MASSBANK.replace("EI-B", "LC-ESI-QTOF")).records
    assert_benzaldehyde(first)
    assert (first.molecule, first.cas, first.energy) == (KEY[:14], "100-52-7", 70)
    assert "electrospray" in second.cause
    assert holds_spectra(tmp_path / "lab.txt")
    (tmp_path / "list.txt").write_text("name: smiles\nCCO")
    assert not holds_spectra(tmp_path / "list.txt")


@pytest.mark.parametrize(
    "rows",
    [
        "50 10 20 20 20\n54 30 40 0 5",
        "50+10+20+20+20\n54+30+40+0+5",
        "50A0B0B0B0\n54C0D0@E",
        "50A0B0U\n54C0D0@E",
        "50A0J0%TJ0T\n55D0m0N\n57E",
    ],
)
def test_jcamp_rows_written_out_or_compressed(read, rows):
    table = f"##FIRSTX=50\n##LASTX=57\n##NPOINTS=8\n##XYDATA=(X++(Y..Y))\n{rows}\n##END="
    [spectrum] = read(JCAMP + table).records
    assert spectrum.mz.tolist() == [50, 51, 52, 53, 54, 55, 57]
    assert 40 * spectrum.intensity == pytest.approx([10, 20, 20, 20, 30, 40, 5])


def test_jcamp_blocks_and_pages(read):
    pairs = "510,415 770,1000\n1050,870 1060,940\n"
    block = f"{JCAMP}##XFACTOR= 0.1\n##PEAK TABLE= (XY..XY)\n{pairs}##END=\n"
    infrared = block.replace("MASS", "INFRARED")
    first, second = read(f"##TITLE= all\n##DATA TYPE= LINK\n{block}{infrared}##END=").records
    assert_benzaldehyde(first)
    assert "INFRARED SPECTRUM" in second.cause

    pages = (f"##PAGE= T={time}\n##DATA TABLE= (XY..XY), PEAKS\n{PEAKS}" for time in (3, 4))
    found = read(f"{JCAMP}##NTUPLES= MASS SPECTRUM\n{''.join(pages)}##END NTUPLES=\n##END=")
    assert [spectrum.name for spectrum in found.spectra] == ["one T=3", "one T=4"]
    assert_benzaldehyde(found.records[1])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "empty"),
        ("a,b\n1,2", "not an MSP"),
        ("##TITLE= x\n##XUNITS= 1/CM\n##XYPOINTS=(XY..XY)\n400,1", "not in m/z"),
        (f"{JCAMP}##XYDATA=(X++(Y..Y))\n1A0s9999999999999", "limit"),
        (f"{JCAMP}##XYDATA=(X++(Y..Y))\n1A0J0\n2C0J0", "damaged"),
        (f"{JCAMP}##XYDATA=(X++(Y..Y))\n1 2 3", "FIRSTX"),
        (4 * f"Name: x\n{PEAKS}", "more than 3 spectra"),
    ],
)
def test_a_file_of_no_use_is_refused_with_the_reason(read, monkeypatch, text, cause):
    monkeypatch.setattr(reader, "MAX_SPECTRA", 3)
    with pytest.raises(InputError, match=f"^lab.txt: .*{cause}"):
        read(text)


def test_exact_masses_are_summed_into_whole_ones(read):
    [spectrum] = read("Name: x\n55.018 30\n55.054 50\n78.918 40\n422.53 8").records
    masses, heights = spectrum.whole_masses()
    assert masses.tolist() == [55, 79, 422]
    assert heights == pytest.approx([1, 0.5, 0.1])


def test_damaged_files_never_give_anything_but_spectra_or_reasons(read):
    rng = np.random.default_rng(0)
    packed = f"{JCAMP}##FIRSTX=50\n##LASTX=57\n##XYDATA=(X++(Y..Y))\n50A0J0%TJ0T\n55D0m0N\n##END="
    for text in (MASSBANK, f"Name: x\nNum Peaks: 4\n{PEAKS}", packed) * 100:
        letters = np.array(list(text))
        letters[rng.integers(len(letters), size=3)] = rng.choice(list('\n :,=#-9e"sJ²'), 3)
        try:
            spectra = read("".join(letters)).spectra
        except InputError:
            continue
        assert all(each.intensity.max() == 1 and each.mz.min() >= 1 for each in spectra)


def test_real_files(real_data):
    counts = {}
    for path in (real_data / "spectra").rglob("*.*"):
        if path.name == "massbank_five_spectra.msp":
            with pytest.raises(InputError, match=r"electrospray.*None of its 5 records"):
                read_spectra(path)
        else:
            found = read_spectra(path)
            assert not found.problems
            counts[path.stem] = len(found.spectra)
    assert (counts["dravnieks_ei"], counts["other_odorants_ei"], counts["mactab2"]) == (
        101,
        1482,
        1,
    )

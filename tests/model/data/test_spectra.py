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
MGF = f"BEGIN IONS\nNAME=Benzaldehyde\n{PEAKS}END IONS\n"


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
        ("##TITLE= x\n##XUNITS= 1/CM\n##XYPOINTS=(XY..XY)\n400,1\n##END=", "not in m/z"),
        (f"{JCAMP}##XYDATA=(X++(Y..Y))\n1A0s9999999999999\n##END=", "limit"),
        (f"{JCAMP}##XYDATA=(X++(Y..Y))\n1A0J0\n2C0J0\n##END=", "damaged"),
        (f"{JCAMP}##XYDATA=(X++(Y..Y))\n1 2 3\n##END=", "FIRSTX"),
        (4 * f"Name: x\n{PEAKS}", "more than 3 spectra"),
    ],
)
def test_a_file_of_no_use_is_refused_with_the_reason(read, monkeypatch, text, cause):
    monkeypatch.setattr(reader, "MAX_SPECTRA", 3)
    with pytest.raises(InputError, match=f"^lab.txt: .*{cause}"):
        read(text)


@pytest.mark.parametrize(
    ("variables", "rows"),
    [
        ("XYW", "51,41.5,0.5 77,100,0.5\n105,87,1 106,94,1"),
        ("XYW", "51, 41.5, 2; 77, 100, 2;\n105 ,87 ,2\n106,\t94,\t"),
        ("XYW", "51 41.5 2 77 100 2\n105 87 2 106 94 2"),
        ("XYM", "51,41.5,S 77,100,D 105,87,S 106,94,U"),
    ],
)
def test_a_width_or_a_multiplicity_is_no_mass(read, variables, rows):
    table = f"##PEAK TABLE= ({variables}..{variables})\n{rows}\n##END="
    assert_benzaldehyde(*read(JCAMP + table).records)


def test_jcamp_tables_that_are_not_plain(read):
    with pytest.raises(InputError, match="three values for each peak"):
        read(f"{JCAMP}##PEAK TABLE= (XYW..XYW)\n51,41 77,100 105,87\n##END=")
    twice = f"##PEAK TABLE= (XY..XY)\n{PEAKS}##XYPOINTS= (XY..XY)\n{PEAKS}##END="
    assert_benzaldehyde(*read(JCAMP + twice).records)
    page = "##PAGE= T=1\n##DATA TABLE= (XY..XY), PEAKS\n102,415 154,1000 210,870 212,940\n"
    assert_benzaldehyde(*read(f"{JCAMP}##FACTOR= 0.5, 1, 1\n{page}##END=").records)
    never_closed = f"{JCAMP}##NPOINTS= 4\n##XYDATA= (XY..XY)\n{PEAKS}" * 2
    assert len(read(never_closed).spectra) == 2
    with pytest.raises(InputError, match="cut short"):
        read(never_closed[:-7])


@pytest.mark.parametrize(
    ("record", "first_cut", "last_cut"),
    [
        (f"{JCAMP}##PEAK TABLE= (XY..XY)\n{PEAKS}##END=\n", len("##TITLE"), -len("D=\n")),
        (MASSBANK, len("ACCESSION:"), -len("/\n")),
        (MGF, 1, -len("S\n")),
        (f"Name: x\nCAS: 100-52-7\nNum Peaks: 4\n{PEAKS}", len("Name:"), -len("94\n")),
        ("Name: x\nNum Peaks: 4\n51 41; 77 100;\n105 87; 106 94;\n", len("Name:"), -len("94;\n")),
    ],
    ids=["JCAMP-DX", "MassBank", "MGF", "MSP", "MSP in rows"],
)
def test_a_file_cut_short_is_refused(read, record, first_cut, last_cut):
    assert len(read(2 * record).spectra) == 2
    for end in range(first_cut, len(record) + last_cut + 1):
        with pytest.raises(InputError, match=r"^lab.txt: it is cut short"):
            read(record + record[:end])


def test_linked_blocks_cut_between_two_are_refused(read):
    block = f"{JCAMP}##PEAK TABLE= (XY..XY)\n{PEAKS}##END=\n"
    with pytest.raises(InputError, match="cut short: the record from line 1 "):
        read(f"##TITLE= all\n##DATA TYPE= LINK\n{block}")


@pytest.mark.parametrize(
    ("field", "number"),
    [
        ("CAS#: N/A; NIST#: 228322", ""),
        ("CAS#: NIST#: 100527", ""),
        ("CAS#: 100-52-8", ""),
        ("CASNO: LAB-100527", ""),
        ("Comments: 100-52-7", ""),
        ("CAS#: 100-52-7  NIST#: 228322", "100-52-7"),
        ("NIST#: 228322; CAS#: 100527", "100-52-7"),
        ("CAS: 100-52-7, 8013-76-1", "100-52-7"),
    ],
)
def test_a_cas_number_comes_from_its_own_field_and_is_checked(read, field, number):
    assert read(f"Name: x\n{field}\nNum Peaks: 4\n{PEAKS}").spectra[0].cas == number


def test_mgf_blocks(read, tmp_path):
    fields = f"TITLE=Benzaldehyde\nINCHIAUX={KEY}\nSMILES=O=Cc1ccccc1\nPEPMASS=106.04 5000\n"
    peaks = "51 41.5 1+\n77\t100\n# a comment\n105 87 1\n106 94\n"
    others = "".join(
        MGF.replace("NAME=Benzaldehyde", line) for line in ("SOURCE_INSTRUMENT=LC-ESI", "CHARGE=1-")
    )
    first, electrospray, negative = read(
        f"COM=mine\nSOURCE_INSTRUMENT=GC-EI\n\nBEGIN IONS\n{fields}{peaks}END IONS\n{others}"
    ).records
    assert_benzaldehyde(first)
    assert (first.name, first.inchikey, first.smiles) == ("Benzaldehyde", KEY, "O=Cc1ccccc1")
    assert "electrospray" in electrospray.cause and "negative" in negative.cause
    assert holds_spectra(tmp_path / "lab.txt")
    unclosed, whole = read(MGF.removesuffix("END IONS\n") + MGF).records
    assert "END IONS" in unclosed.cause
    assert_benzaldehyde(whole)


def test_an_mgf_of_gc_ms_is_told_from_one_of_tandem_spectra(read):
    def blocks(*precursors, charge=1):
        header = f"FEATURE_ID=7\nMSLEVEL=2\nCHARGE={charge}+\nPEPMASS="
        return "".join(f"BEGIN IONS\n{header}{mz}\n{PEAKS}END IONS\n" for mz in precursors)

    assert [each.name for each in read(blocks(77, 106, 77)).spectra] == ["Feature 7"] * 3
    for tandem in (blocks(107.05, 106, 77), blocks(77, charge=2)):
        with pytest.raises(InputError, match="put the line IONIZATION=EI"):
            read(tandem)
    assert_benzaldehyde(*read("IONIZATION=EI\n" + blocks(106)).records)


def test_exact_masses_are_summed_into_whole_ones(read):
    [spectrum] = read("Name: x\n55.018 30\n55.054 50\n78.918 40\n422.53 8").records
    masses, heights = spectrum.whole_masses()
    assert masses.tolist() == [55, 79, 422]
    assert heights == pytest.approx([1, 0.5, 0.1])


def test_damaged_files_never_give_anything_but_spectra_or_reasons(read):
    rng = np.random.default_rng(0)
    packed = f"{JCAMP}##FIRSTX=50\n##LASTX=57\n##XYDATA=(X++(Y..Y))\n50A0J0%TJ0T\n55D0m0N\n##END="
    for text in (MASSBANK, MGF, f"Name: x\nNum Peaks: 4\n{PEAKS}", packed) * 100:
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

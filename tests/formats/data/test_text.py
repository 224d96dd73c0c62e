"""Delimited text as people save it: encodings, dialects and numbers."""

import bz2
import gzip
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest

from verify_margin.cli.datasets import problem_of
from verify_margin.errors import InputError
from verify_margin.formats.data import grid, read_data, reader, text

CLEAN = "a,b,label\n1.5,-2,yes\n1234.25,4,no\n5,0.5,yes\n"
X = [[1.5, -2], [1234.25, 4], [5, 0.5]]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")

SAVED = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16 without bom": CLEAN.encode("utf-16-le"),
    "bars": CLEAN.replace(",", "|"),
    "aligned": "      a    b label\n    1.5   -2 yes \n1234.25    4 no\n      5  0.5 yes",
    "space after comma": CLEAN.replace(",", ", "),
    "space before comma": CLEAN.replace(",", " ,"),
    "decimal comma": GERMAN,
    "decimal comma and spaces": GERMAN.replace(";", " "),
    "decimal comma in quotes": 'a,b,label\n"1,5",-2,yes\n"1234,25",4,no\n5,"0,5",yes\n',
    "thousands points": GERMAN.replace("1234", "1.234"),
    "thousands no-break spaces": GERMAN.replace("1234", "1\u202f234"),
    "thousands commas": CLEAN.replace("1234.25", '"1,234.25"'),
    "unicode minus": CLEAN.replace("-", "−").replace(",4", ",\xa04\xa0"),
    "excel hint": "sep=;\n" + GERMAN,
    "trailing delimiters": CLEAN.replace("\n", ",\n"),
    "trailing delimiters in rows only": CLEAN.replace("yes", "yes,").replace("no", "no,"),
    "empty rows": "\n" + CLEAN.replace("no\n", "no\n\n,,\n  \n") + ",,\n",
    "aligned with tabs": CLEAN.replace(",", "\t").replace("\n5\t", "\n5\t\t"),
    "quotes after spaces": CLEAN.replace(",yes", ', "yes"').replace(",4", ', "4"'),
    "banner": "######\n#\n" + CLEAN,
    "gzip": gzip.compress(GERMAN.encode("utf-16")),
    "bzip2": bz2.compress(CLEAN.encode()),
    "code fence": f"```csv\n{CLEAN}```\n",
}


@pytest.mark.parametrize("form", SAVED)
def test_every_way_to_save_a_table_reads_alike(read, form):
    data = read(SAVED[form])
    assert (data.X.tolist(), data.y.tolist(), data.feature_names) == (X, ["yes", "no", "yes"], ["a", "b"])


@pytest.mark.parametrize(
    ("encoding", "names", "labels"),
    [
        ("cp1252", ["Größe", "Länge", "Art"], ["groß", "klein"]),
        ("cp1251", ["длина", "ширина", "вид"], ["да", "нет"]),
        ("gbk", ["身高", "体重", "性别"], ["男", "女"]),
        ("cp932", ["長さ", "幅", "種類"], ["はい", "いいえ"]),
    ],
)
def test_code_pages(read, refusal, encoding, names, labels):
    content = f"{names[0]};{names[1]};{names[2]}\n" + f"1,5;2;{labels[0]}\n3;4;{labels[1]}\n" * 5
    if labels[0][0].isascii():  # these are in the same order under any code page
        data = read(content.encode(encoding))
    else:
        assert "the order of its labels depends on its code page" in refusal(content.encode(encoding))
        data = read(content.encode(encoding), encoding=encoding)
    assert (data.feature_names, data.y.tolist()) == (names[:2], labels * 5)


@pytest.mark.parametrize(
    ("content", "point", "comma"),
    [("a;y\n1.234;0\n987;1\n", 1.234, 1234), ("a\ty\n1,234\t0\n987\t1\n", 1234, 1.234)],
)
def test_a_mark_that_could_be_either_is_not_guessed(read, refusal, content, point, comma):
    assert "could be 1.234 or 1234; pass --decimal" in refusal(content)
    assert read(content, decimal="point").X[0, 0] == point
    assert read(content, decimal=",").X[0, 0] == comma


@pytest.mark.parametrize(
    ("row", "message"),
    [
        *((f"1,{cell},no", "line 4, column 'b': the value is missing") for cell in ("", "NA", "nan", "?")),
        *((f"1,{cell},no", f"line 4, column 'b': '{cell}' is not finite") for cell in ("-inf", "1e999")),
        *((f"1,{cell},no", "is not a number; write it") for cell in ("5 kg", "1_0", "10²", "5%", "0x10")),
        ('1,"2,5",no', "line 4, column 'b': '2,5' does not fit a decimal point"),
        ("1,2,", "line 4, column 'label': the label is missing"),
        ("1,2,N/A", "line 4, column 'label': the label is missing"),
        ("###,2,no", "line 4, column 'a': '###' is not a number"),
        ("1,no", "line 4 ('1 no') has 2 cells where the others have 3"),
        ("1,2,3,no", "line 4 ('1 2 3 no') has 4 cells"),
        ('1,2,"no', "line 4 cannot be split into cells"),
        ("a,b,label", "line 4 repeats the header"),
    ],
)
def test_a_fault_is_named_with_its_line(refusal, row, message):
    assert message in refusal(f"a,b,label\n\n1.5,2,yes\n{row}\n3,4,no\n5,6,yes\n")


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "it is empty"),
        ("a,b,label\n", {}, "no rows of numbers"),
        ("1\n2\n3\n", {}, "at least one feature column"),
        (b"\xfd7zXZ\0\0\0" + bytes(range(256)), {}, "unpack it"),
        (b"\x1f\x8b\x08\0\0\0\0\0" + bytes(range(256)), {}, "cannot be read as a compressed file"),
        ("1" + ",1" * 5000 + "\n1,2" * 5000, {}, "far more than the rest"),
        (b"a,y\n1,caf\xe9\n", {"encoding": "utf-8"}, "it is not utf-8 text"),
        (CLEAN, {"encoding": "klingon"}, "--encoding"),
        (GERMAN.replace("no", "n\0o"), {"encoding": "utf-8"}, "line 3 has a NUL character"),
        (CLEAN, {"decimal": "x"}, "pass point or comma"),
        (CLEAN, {"delimiter": "::"}, "pass one character"),
        (CLEAN, {"sheet": "1"}, "--sheet does not apply"),
    ],
)
def test_unusable_files_and_options(refusal, content, options, message):
    assert message in refusal(content, **options)


def test_an_empty_cell_between_tabs_is_missing(refusal):
    assert "line 2, column 2: the value is missing" in refusal("1.5\t2\t0\n3\t\t1\n5\t6\t1\n")


def test_lines_are_counted_past_a_cell_with_a_line_end(refusal):
    assert "line 4, column 'a'" in refusal('id,a,y\n"p\nq",1,0\nr,?,1\ns,2,1\n')


def test_what_unpacks_past_the_limit_is_refused(refusal, monkeypatch):
    monkeypatch.setattr(reader, "MAX_BYTES", 1000)
    assert "it unpacks to more than" in refusal(gzip.compress(b"1,2\n" * 1000))


def test_a_target_that_could_be_either_number_is_marked(read):
    assert read("a;y\n1;1.234\n2;5\n").unclear_label == "1.234"
    assert read("a;y\n1;1.234\n2;5\n", decimal="comma").y.tolist() == [1234, 5]


def test_a_target_with_a_unit_is_named(read):
    with pytest.raises(InputError, match="'5 kg' is none"):
        problem_of(read("a,y\n1,4\n2,5 kg\n"), kind="regression")


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match="check the path"):
        read_data(tmp_path / "absent.csv")


def test_another_delimiter_can_be_named(read):
    assert read(CLEAN.replace(",", ":"), delimiter=":").X.tolist() == X


def test_a_small_clean_file_needs_no_heavy_import(tmp_path):
    (path := tmp_path / "data.csv").write_text(CLEAN)
    code = "import sys, verify_margin.formats.data as d; d.read_data(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, path], text=True).split()
    assert not {"chardet", "scipy"} & set(loaded)


def test_damaged_files_are_read_or_refused(read):
    random = np.random.default_rng(0)
    samples = [CLEAN, GERMAN, SAVED["aligned"], "Title\n,0,1\n0,1.5,1\n1,2,0\n", "1 1:.5 2:1\n-1 qid:1 3:2\n"]
    outcomes = set()
    for _ in range(400):
        characters = list(random.choice(samples))
        for place in random.integers(len(characters), size=3):
            characters[place] = random.choice([*'\n\t ,;:."#-e01é', ""])
        try:
            data = read("".join(characters[: random.integers(2 * len(characters))]))
            outcomes.add(data.X.shape[0] == len(data.y) > 0 and bool(np.isfinite(data.X.sum())))
        except InputError:
            outcomes.add("refused")
    assert outcomes == {True, "refused"}


class TestLargeFiles:
    """The sizes are scaled down, so that most of a thousand rows lie beyond the head."""

    @pytest.fixture(autouse=True)
    def small_head(self, monkeypatch):
        monkeypatch.setattr(text, "HEAD_LINES", 50)
        monkeypatch.setattr(grid, "HEAD_ROWS", 50)

    @staticmethod
    def table(row="{0}.5,{0},{1}", odd=None, header="a,b,label"):
        rows = [row.format(index, "no" if index % 3 else "yes") for index in range(1000)]
        rows[900] = rows[900] if odd is None else odd
        return "\n".join([header, *rows]) + "\n\n"

    @pytest.mark.parametrize(
        ("row", "odd", "header"),
        [
            ("{0}.5,{0},{1}", None, "a,b,label"),
            ("{0}.5,{0},{1}", "\n# a remark\n900.5,9e2, YES", "a,b,label"),
            ('"{0}.5", {0},"{1}",', None, "a,b,label,"),
            ("{0}.5,{0},{1}\r\r", None, "a,b,label"),
            ("{0},5;{0};{1}", None, "a;b;label"),
            ("  {0}.5 {0:6}   {1} ", None, "a b label"),
            ('"id\n{0}",{0}.5,{0},{1}', None, "id,a,b,label"),
            ("{0},{0}.5,{0},{1}", "# 7,1,1,no\n900,900.5,900,yes", "id,a,b,label"),
        ],
    )
    def test_late_rows_read_as_early_ones_do(self, read, row, odd, header):
        data = read(self.table(row, odd, header))
        assert data.X.tolist() == [[index + 0.5, index] for index in range(1000)]
        assert data.y.tolist() == ["no" if index % 3 else "yes" for index in range(1000)]

    def test_late_thousands_points_are_not_decimals(self, read, refusal):
        assert read(self.table("{0},5;{0};{1}", "1,5;1.234;no", "a;b;y")).X[900, 1] == 1234
        assert "line 902, column 'b': '1.234' could be" in refusal(
            self.table("1;{0};{1}", "1;1.234;no", "a;b;y")
        )

    @pytest.mark.parametrize(
        "odd", ["1,,no", "1,NaN,no", "1,inf,no", "1,x,no", "1,2,", "1,2,NA", "1,2", "1,2,no,4"]
    )
    def test_a_late_fault_has_its_line(self, refusal, odd):
        assert "line 902" in refusal(self.table(odd=odd))

    def test_a_short_row_is_found_though_only_a_dropped_column_is_empty(self, refusal):
        assert "line 902" in refusal(self.table("{1},{0},7,note", "no,7,8", "label,a,b,c"), drop=["c"])

    def test_a_late_value_in_an_empty_column(self, refusal):
        assert "in the empty column 4" in refusal(self.table("1,{0},{1},", "1,2,no,3", "a,b,label,"))

    def test_totals_at_the_end(self, refusal):
        assert "line 1003 ('Total 1 2')" in refusal(
            self.table("{1},{0},1", None, "label,a,b") + "Total,1,2\n\n"
        )

    @pytest.mark.parametrize("mark", ".,")
    def test_numbers_are_the_nearest_float(self, read, mark):
        """Each cell is a hair to one side of the midpoint between two floats."""
        low = np.random.default_rng(0).uniform(1, 9, 600)
        high = np.nextafter(low, 10)
        up = np.arange(600) % 2
        digits = [
            str(int((Fraction(a) + Fraction(b)) / 2 * 10**60) + (1 if side else -1))
            for a, b, side in zip(low, high, up, strict=True)
        ]
        rows = [f"{cell[0]}{mark}{cell[1:]};9007199254740993;1" for cell in digits]
        data = read("\n".join(rows))
        assert data.X[:, 0].tolist() == np.where(up, high, low).tolist()
        assert set(data.X[:, 1]) == {2.0**53}

import bz2
import gzip
import io
import lzma
import zipfile
from datetime import date, datetime

import pandas as pd
import pyarrow as pa
import pytest

from platform_plugins import limits
from platform_plugins.errors import InputError
from tests.datasets.contents import rows_of

CSV = "size,soil,kind\n1.5,wet clay,fern\n,sand,moss\n3,sand,fern\n"
ROWS = [[1.5, "wet clay", "fern"], [None, "sand", "moss"], [3, "sand", "fern"]]
FRAME = pd.read_csv(io.StringIO(CSV))
ARFF = (
    "@attribute size real\n@attribute soil {'wet clay',sand}\n@attribute kind {fern,moss}\n@data\n"
)
ARFF += "1.5,'wet clay',fern\n?,sand,moss\n3,sand,fern\n"


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in files.items():
            archive.writestr(name, member)
    return content.getvalue()


def workbook(sheets, **options):
    content = io.BytesIO()
    with pd.ExcelWriter(content) as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, **{"index": False, **options})
    return content.getvalue()


PACKERS = {
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "xz": lzma.compress,
    "zstd": lambda content: pa.compress(content, "zstd", asbytes=True),
    "zip": lambda content: zipped({"d/": "", "d/t": content, "__MACOSX/d/._t": "\0"}),
}
FORMS = {
    "ARFF": ARFF,
    "no header": CSV.partition("\n")[2],
    "no header, semicolons": CSV.partition("\n")[2].replace(",", ";").replace(".", ","),
    "blanks": ' size  soil kind\n1.5 "wet clay"\tfern \n\n? sand moss\n  3  sand  fern',
    "runs of tabs": 'size\tsoil\t\tkind\n1.5\t"wet clay"\tfern\n?\tsand\t\tmoss\n3\tsand\tfern',
    "NumPy": '# size soil kind\n1.5 "wet clay" fern\nnan sand moss\n3 sand fern\n',
    "write.table": '"size" "soil" "kind"\n"a" 1.5 "wet clay" "fern"\n"b" NA "sand" "moss"\n'
    '"c" 3 "sand" "fern"\n',
    "write.table, bare": "size\tsoil\tkind\n1\t1.5\twet clay\tfern\n2\tNA\tsand\tmoss\n"
    "4\t3\tsand\tfern\n",
    "write.csv2": '"";"size";"soil";"kind"\n"1";1,5;"wet clay";"fern"\n"2";NA;"sand";"moss"\n'
    '"3";3;"sand";"fern"\n',
    "separators after the rows only": CSV.replace("n\n", "n,\n").replace("s\n", "s,\n"),
    "KEEL": "@relation t\n@attribute kind {fern, moss}\n@attribute size real[1.5,3]\n"
    "@attribute Soil{wet clay, sand}\n@attribute n integer [1, 3]\n@inputs size, soil\n"
    "@output kind\n@data\nfern, 1.5, wet clay, 1\nmoss, <null>, sand, 2\nfern, 3, sand, 3\n",
    "MEKA, class last": f"@relation 't: -C -1 -split 5'\n{ARFF}",
    "Orange": "kind\tsize\tsoil\tname\nfern moss\tcontinuous\td\tstring\nclass\n"
    "fern\t1.5\twet clay\tx\nmoss\t~\tsand\tx\nfern\t3\tsand\tx\n",
    "Orange, no roles": CSV.replace("kind\n", "kind\nc,d,d\n,,\n").replace(",", "\t"),
    "Orange, short": "cD#kind,C#size,soil,i#n\nfern,1.5,wet clay,1\nmoss,,sand,1\nfern,3,sand,1\n",
    "Parquet": FRAME.to_parquet(),
    "Parquet, categorical": FRAME.astype({"soil": "category", "kind": "category"}).to_parquet(),
    "Parquet, with an index": FRAME.set_index(pd.Index([7, 3, 7], name="n")).to_parquet(),
    "workbook": workbook({"t": FRAME}),
    "workbook, off the corner": workbook(
        {"e": FRAME[["size"]], "t": FRAME}, startrow=2, startcol=3
    ),
    **{name: pack(CSV.encode()) for name, pack in PACKERS.items()},
    "packed ARFF": gzip.compress(ARFF.encode("utf-16")),
    "packed Parquet": PACKERS["zip"](FRAME.to_parquet()),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", ["t", "t.arff", "t.xlsx"])
def test_the_content_decides_the_format(catalogue, form, name):
    assert rows_of(catalogue({name: FORMS[form]}).load(name)) == ROWS


@pytest.mark.parametrize("form", FORMS)
def test_every_format_can_be_predicted_on_from_standard_input(write, command, form):
    content = write("t", FORMS[form]).read_bytes()
    command("train", "-", "-o", "model", "-m", "DecisionTree", input=content)
    rows = command("predict", "model", "-", input=content).stdout.splitlines()[1:]
    assert [row.partition(",")[0] for row in rows] == ["fern", "moss", "fern"]


@pytest.mark.parametrize("form", ["Parquet", "workbook", *PACKERS])
def test_a_damaged_binary_file_gives_rows_or_a_message(load_csv, form):
    content, refusals = FORMS[form], []
    for place in range(4, len(content), len(content) // 40):
        for damaged in content[:place], content[:place] + b"\xff\0" + content[place + 2 :]:
            try:
                assert len(load_csv(damaged).y) <= 3
            except InputError as error:
                refusals.append(str(error))
    assert len(refusals) > 40
    assert all("t.csv" in refusal for refusal in refusals)


def test_a_data_set_is_named_without_its_endings(catalogue, run):
    assert catalogue({"v1.2.tsv.GZ": FORMS["gzip"]}).load("v1.2.tsv.GZ").name == "v1.2"
    assert run("-", input=CSV + CSV.partition("\n")[2] * 5)["dataset"] == "stdin"


@pytest.mark.parametrize("packer", PACKERS)
def test_a_file_may_not_unpack_past_the_limit(load_csv, monkeypatch, packer):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", len(CSV) + 1)
    assert len(load_csv(PACKERS[packer](CSV.encode() + b"\n" * 999)).y) == 3
    monkeypatch.setattr(limits, "MAX_UNPACKING_FACTOR", 0)
    assert len(load_csv(FORMS[packer]).y) == 3
    with pytest.raises(InputError, match="unpacks to more than the limit"):
        load_csv(PACKERS[packer](CSV.encode() + b"\n\n"))


def test_a_small_parquet_file_cannot_claim_a_vast_table(load_csv, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SPARSE_CELLS", 1_000)
    with pytest.raises(InputError, match="200,000 cells"):
        load_csv(pd.DataFrame({"x": [1] * 100_000, "y": "a"}).to_parquet())


@pytest.mark.parametrize("save", [pd.DataFrame.to_parquet, lambda frame: workbook({"t": frame})])
def test_typed_cells_keep_their_meaning(load_csv, save):
    frame = pd.DataFrame(
        {
            "at": [datetime(1970, 1, 1, 0, 1), None, datetime(1970, 1, 2)],
            "day": [date(1970, 1, 2), date(1970, 1, 3), None],
            "flag": [True, None, False],
            "class": [10, 9, 10],
        }
    )
    dataset = load_csv(save(frame))
    day = 86_400
    assert rows_of(dataset) == [
        [60, day, "True", "10"],
        [None, 2 * day, None, "9"],
        [day, None, "False", "10"],
    ]
    assert dataset.schema.classes.tolist() == [9, 10]


def test_parquets_strings_and_lists(load_csv):
    content = pd.DataFrame({"zip": ["02134", "2134"], "tags": [[1], []], "y": "a"}).to_parquet()
    assert load_csv(content, drop=["tags"]).categories == {"zip": ["02134", "2134"]}
    with pytest.raises(InputError, match="'tags' holds lists or records"):
        load_csv(content)


def test_a_workbooks_other_sheets_are_pointed_out(load_csv):
    notes = load_csv(workbook({"plants": FRAME, "more": FRAME})).notes
    assert notes == ["Read the sheet 'plants' of 'plants' and 'more'"]


def test_r_quotes_its_text_so_only_a_bare_na_is_missing(load_csv):
    dataset = load_csv('"land" "class"\n"NA" "a \\"b\\""\nNA "NA"\n"EU" NA\n')
    assert rows_of(dataset) == [["NA", 'a "b"'], [None, "NA"]]
    assert load_csv('"land","y"\nNA,a\nEU,b\n').categories == {"land": ["EU", "NA"]}


def test_libsvm_leaves_out_zeros(load_csv, write, predict):
    training = "# note\n-1\n+1 qid:1 1:.5 3:2e1 # more\n1.0 3:4\n"
    assert rows_of(load_csv(training)) == [[0, 0, 0, "-1"], [0.5, 0, 20, "1"], [0, 0, 4, "1"]]
    assert load_csv("1 0:1\n2 1:1\n").features == ["0", "1"]
    write("t.csv", "-1 1:1\n1 1:1 3:4\n")
    for new, label in ("1:1", "-1"), ("5 3:4 9:1", "1"):
        assert predict("t.csv", write("new", new))[1][0] == label


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped({"a.data": CSV, "a.names": ""}), "must hold one file, but holds 'a.data' and"),
        ("1 2:1 1:1\n", "is not LIBSVM's .* sorted"),
        ("1,2 1:1\n", "is not LIBSVM's"),
        (f"1 {2**40}:1\n", "is not LIBSVM's"),
        ("1 2000000:1\n", "2,000,000 features are more than the limit"),
        ("1 1000000:1\n" * 101, "101,000,000 cells"),
        ("x\tw\ty\nc\tc\td\n\tweight\tclass\n1\t2\ta\n", "'w' holds row weights"),
        (f"@relation 't: -C 2'\n{ARFF}", "names 2 classes, 'size' and 'soil'; choose one"),
        (b"\x89PNG\0", "is not text"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_is_named(load_csv, content, message):
    with pytest.raises(InputError, match=rf"t\.csv.*{message}"):
        load_csv(content)


def test_a_files_other_classes_are_no_features(load_csv):
    content = f"@relation 't: -C -2'\n{ARFF}"
    assert load_csv(content, target="kind").features == ["size"]
    assert load_csv(content, target="kind", keep=["soil"]).features == ["size", "soil"]


def test_a_duration_in_parquet_is_its_seconds(load_csv):
    frame = pd.DataFrame({"t": pd.to_timedelta([2, None, 1], "min"), "y": list("aba")})
    assert rows_of(load_csv(frame.to_parquet())) == [[120, "a"], [None, "b"], [60, "a"]]

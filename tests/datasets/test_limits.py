import pytest

from platform_plugins import limits
from platform_plugins.errors import InputError


def test_many_categories_and_classes_are_read(load_csv):
    dataset = load_csv("x,y\n" + "".join(f"v{i},{i % 1000}\n" for i in range(65_535)))
    assert (len(dataset.categories["x"]), len(dataset.labels)) == (65_535, 1000)


def test_a_wide_table_is_read(load_csv):
    header = ",".join(f"x{i}" for i in range(3000))
    dataset = load_csv(f"{header},y\n{'1.5,u,' * 1500}a\n{'2,v,' * 1500}b\n")
    assert dataset.X.tolist() == [[1.5, 2], [0, 1]] * 1500


def test_a_stray_cell_is_found_beyond_the_first_chunk_of_rows(load_csv):
    with pytest.raises(InputError, match=r"line 300002: .* holds 'True'"):
        load_csv("x,y\n" + "1,a\n" * 300_000 + "True,b\n")


@pytest.mark.parametrize("cell", ["1", "1.5", ""])
def test_a_whole_chunk_of_true_is_not_taken_for_numbers(load_csv, cell):
    chunk = 2**18  # the rows that pandas reads at a time from two columns
    dataset = load_csv("x,y\n" + f"{cell},a\n" * chunk + "True,b\n" * chunk)
    assert dataset.categories["x"][-1] == "True"


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_FEATURES", "MAX_CLASSES", "MAX_CATEGORIES"])
def test_each_limit_is_enforced_exactly(load_csv, load_arff, monkeypatch, limit):
    rows = "u,1,1,a\nv,2,2,b\nw,3,3,c\n"
    header = "@attribute p string\n@attribute q real\n@attribute r real\n@attribute y string\n@data"
    for load, content in [(load_csv, f"p,q,r,y\n{rows}"), (load_arff, f"{header}\n{rows}")]:
        monkeypatch.setattr(limits, limit, 3)
        assert load(content).X.shape == (3, 3)
        monkeypatch.setattr(limits, limit, 2)
        with pytest.raises(InputError, match=r"3 .* are more than the limit of 2"):
            load(content)


def test_a_small_sparse_file_cannot_claim_a_vast_table(load_arff):
    header = "".join(f"@attribute x{i} real\n" for i in range(10_000))
    with pytest.raises(InputError, match="1,000,000,000 cells"):
        load_arff(header + "@data\n" + "{}\n" * 100_000)

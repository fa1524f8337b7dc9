import io
import re
import zipfile

import numpy as np
import pytest

from platform_plugins import DecisionTree, InputError, load
from platform_plugins.core.native import NODE, SHARE, TREE
from platform_plugins.sklearn import AdaBoostAutoClassifier, AdaBoostClassifier
from tests.storage.samples import FRAME, LABELS, PLATFORM_DATA, contents, forge

# Wide enough for any value that a test writes.
WIDE = {
    "trees": TREE,
    "nodes": [(name, "<i4" if name in ("value", "rows") else kind) for name, kind in NODE.descr],
    "shares": SHARE,
}


@pytest.fixture
def path(tmp_path):
    AdaBoostClassifier(n_estimators=3, base_max_depth=2).fit(FRAME, LABELS).save(tmp_path / "model")
    return tmp_path / "model"


def refused(path, message):
    with pytest.raises(InputError) as error:
        load(path)
    assert re.search(message, str(error.value).removeprefix(str(path)))


def test_any_changed_byte_and_any_truncation_is_noticed(path):
    content = path.read_bytes()
    for position in range(len(content)):
        changed = bytearray(content)
        changed[position] ^= 1 << position % 8
        for damaged in changed, content[:position]:
            path.unlink()  # overwriting would wait for the disk
            path.write_bytes(damaged)
            refused(path, "^ is (damaged|not a saved model)")


def test_a_newer_file_asks_for_an_upgrade(path):
    parts = contents(path)
    forge(path, {"metadata": {"format": parts["metadata"]["format"], "version": 3}})
    refused(path, "format version 3.*upgrade")


def test_other_archives_are_not_models(path):
    with path.open("wb") as file:
        np.savez(file, metadata=np.array([print], dtype=object))
    refused(path, "wrong type")


def test_nothing_is_decompressed_or_allocated_on_a_files_word(path):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": "|u1", "fortran_order": False, "shape": (2**60,)}
    )
    for method, message in (zipfile.ZIP_DEFLATED, "compressed"), (zipfile.ZIP_STORED, "size"):
        with zipfile.ZipFile(path, "w", method) as archive:
            archive.writestr("metadata.npy", header.getvalue())
        refused(path, message)


@pytest.mark.parametrize(
    ("array", "field", "position", "value", "message"),
    [
        ("trees", "nodes", 0, 2**62, "nodes add up"),
        ("trees", "shares", 0, 0, "shares add up"),
        ("trees", "alpha", 0, -1, "votes are finite"),
        ("trees", "alpha", 0, np.nan, "votes are finite"),
        ("trees", "error", 0, np.inf, "an error lies"),
        ("nodes", "test", 0, 4, "known one"),
        ("nodes", "first", 0, 2, "children come after"),
        ("nodes", "first", 0, -1, "children come after"),
        ("nodes", "first", 0, 2**31 - 1, "children come after"),
        ("nodes", "first", 0, 3, "exactly one parent"),
        ("nodes", "depth", 0, 1, "root has depth 0"),
        ("nodes", "depth", -1, 9, "one level deeper"),
        ("nodes", "label", 0, 0, "a test has no label"),
        ("nodes", "feature", 0, 3, "one of the features"),
        ("nodes", "feature", 0, -1, "one of the features"),
        ("nodes", "weight", 0, np.nan, "weight is a share"),
        ("nodes", "gain", 0, np.inf, "a gain lies"),
        ("nodes", "feature", -1, 2**31 - 1, "a leaf reads no feature"),
        ("nodes", "gain", -1, 0.5, "a leaf has no gain"),
        ("nodes", "label", -1, -1, "classes that were trained"),
        ("nodes", "label", -1, 3, "classes that were trained"),
        ("nodes", "first", -1, 2**31 - 1, "lie among"),
        ("nodes", "shares", -1, 0, "lie among"),
        ("shares", "label", 0, 2**32, "classes that were trained"),
        ("shares", "share", 0, np.nan, "a share lies"),
        ("shares", "share", 0, 0, "sum to 1"),
    ],
)
def test_arrays_are_validated_under_a_right_checksum(path, array, field, position, value, message):
    parts = contents(path)
    parts[array] = parts[array].astype(WIDE[array])
    parts[array][field][position] = value
    forge(path, parts)
    refused(path, message)


def test_a_leaf_must_predict_its_largest_share(path):
    parts = contents(path)
    shares, leaf = parts["shares"][-parts["trees"]["shares"][-1] :], parts["nodes"][-1]
    own = shares[leaf["first"] : leaf["first"] + leaf["shares"]]
    leaf["label"] = np.bincount(own["label"], own["share"], 3).argmin()
    forge(path, parts)
    refused(path, "its largest share")


@pytest.mark.parametrize("code", [-1, 0.5, 3, np.inf])
def test_a_test_must_name_a_category_that_can_be_drawn(path, code):
    parts = contents(path)
    nodes = parts["nodes"]
    nodes["value"][nodes["feature"] == 0] = len(parts["numbers"])
    parts["numbers"] = np.append(parts["numbers"], code)
    forge(path, parts)
    refused(path, "one of its feature's categories")


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("model", "os.system", "Invalid enum value"),
        ("model", "DecisionTree", "from 1 to 1 trees"),
        ("face", "platform", "0..K-1"),
        ("trained", [True], "one flag a class"),
        ("trained", [False] * 3, "classes that were trained"),
        ("classes", ["a", "a", "b"], "distinct"),
        ("classes", [{"os.system": "ls"}, "a", "b"], "malformed"),
        ("classes", [{"numpy": ["<f2", 1e308]}, "a", "b"], "malformed"),
        ("class_type", "<U9999999", "more than the limit"),
        ("class_type", "(9999999999,)f8", "NumPy type"),
        ("features", [], "features"),
        ("hyperparameters", {"unknown": 1}, "do not suit"),
        ("extras", {"feature_count": 2**40}, "unknown field"),
    ],
)
def test_metadata_is_validated_under_a_right_checksum(path, key, value, message):
    parts = contents(path)
    parts["metadata"][key] = value
    forge(path, parts)
    refused(path, message)


@pytest.mark.parametrize("value", [-1.0, np.nan, np.inf, "1", None])
@pytest.mark.parametrize("key", ["temperature", "pseudo_weight"])
def test_a_forests_own_fields_are_validated(path, key, value):
    if key == "temperature":
        AdaBoostAutoClassifier().fit(FRAME, LABELS).save(path)
    else:
        DecisionTree().fit(*PLATFORM_DATA).save(path)
    parts = contents(path)
    parts["metadata"]["extras"][key] = value
    forge(path, parts)
    refused(path, "damaged")

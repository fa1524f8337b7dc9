"""Public data sets are read in place from a folder beside the checkout, when it is there."""

from pathlib import Path

import pytest

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"

needs_shared_data = pytest.mark.skipif(
    not SHARED_DATA.is_dir(), reason="the public data sets in ../shared/data are absent"
)

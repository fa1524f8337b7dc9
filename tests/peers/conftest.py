import sys
from importlib.util import find_spec

import pytest


@pytest.fixture(autouse=True)
def skip_catboost_where_it_has_no_wheel(request):
    needs_it = "catboost" in request.node.name.lower()
    if needs_it and sys.version_info >= (3, 15) and not find_spec("catboost"):
        pytest.skip("CatBoost has no wheel for this Python")

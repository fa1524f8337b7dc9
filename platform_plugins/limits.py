"""The largest inputs accepted. Anything larger is refused before work starts."""

from platform_plugins.errors import InputError

MAX_ROWS = 1_000_000_000
MAX_FEATURES = 1_000_000
MAX_CLASSES = 10_000
MAX_CATEGORIES = 1_000_000
MAX_ROUNDS = 1_000_000
MAX_SPARSE_CELLS = 100_000_000  # a small file of sparse rows can stand for a vast table
MAX_FEATURE_PAIRS = 10_000**2  # that TAN and KDB weigh
MAX_TABLE_CELLS = 250_000_000  # of a Bayesian model: states x parents' states x classes, summed
# So can a compressed one. Past this size, it may unpack to so many times its own.
MAX_UNPACKED_BYTES, MAX_UNPACKING_FACTOR = 100_000_000, 100
MAX_CATEGORY_CODE = 2**53 - 1  # beyond this, float64 merges neighbouring integers


def check_limit(count: int, limit: int, what: str) -> None:
    """Refuse `count` of `what` (a plural noun) when it is past `limit`."""
    if count > limit:
        raise InputError(f"{count:,} {what} are more than the limit of {limit:,}")


def check_shape(rows: int, features: int) -> None:
    if rows > MAX_ROWS or features > MAX_FEATURES:
        check_limit(rows, MAX_ROWS, "samples")
        check_limit(features, MAX_FEATURES, "features")

import pytest

from platform_plugins.core import native


@pytest.fixture
def each_kernel(monkeypatch):
    """`for _ in each_kernel():` runs its body once on every kernel that this processor has."""

    def switch():
        for index, name in enumerate(native.supported_kernels()):
            monkeypatch.setattr(native, "kernel", index)
            yield name

    return switch

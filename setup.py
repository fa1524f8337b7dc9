"""The C core's build. The rest of the packaging is in pyproject.toml."""

import shutil
import sysconfig
from pathlib import Path

from setuptools import setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CompileError, PlatformError

FREE_THREADED = sysconfig.get_config_var("Py_GIL_DISABLED")
REMEDY = """To get a compiler and Python's headers, run one of these, and then install again:
  Debian, Ubuntu:  sudo apt install build-essential python3-dev
  Fedora:          sudo dnf install gcc python3-devel
  macOS:           xcode-select --install
To choose another compiler, set CC, as in CC=clang."""


class BuildCore(build_ext):
    """Names a missing tool and its remedy, which the compiler's own failure would not."""

    def build_extensions(self) -> None:
        if self.compiler.compiler_type != "unix":
            raise PlatformError("platform-plugins needs gcc or clang. On Windows, use WSL.")
        compiler = self.compiler.compiler_so[0]
        if not shutil.which(compiler):
            raise PlatformError(
                f"platform-plugins needs a C compiler, and {compiler} was not found.\n{REMEDY}"
            )
        try:
            super().build_extensions()
        except CompileError as error:
            # Asked only now, because CFLAGS may supply the headers from elsewhere.
            if any(Path(folder, "Python.h").exists() for folder in self.include_dirs):
                raise
            raise PlatformError(f"{error}\nPython's headers were not found.\n{REMEDY}") from error


setup(
    cffi_modules=["csrc/build.py:builder"],
    cmdclass={"build_ext": BuildCore},
    # Free-threaded Python has no stable ABI.
    options={"bdist_wheel": {"py_limited_api": not FREE_THREADED and "cp311"}},
)

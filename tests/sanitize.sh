#!/bin/sh
# Runs the core under ThreadSanitizer, AddressSanitizer and UndefinedBehaviorSanitizer, on Linux.
# Usage: [PYTHON=...] [CC=gcc|clang] tests/sanitize.sh [more arguments for pytest]
set -eu
cd "$(dirname "$0")/.."
PYTHON=$("${PYTHON:-.venv/bin/python}" -c 'import sys; print(sys.executable)')
export CC="${CC:-cc}"
sanitizers="-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -DPP_CHECKED"

# A copy, so that the ordinary build stays as it is.
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cp -R csrc platform_plugins tests conformance pyproject.toml setup.py README.md "$folder"
cd "$folder"
rm -f platform_plugins/core/*.so
wraps=$(grep -o '__wrap_[a-z_]\+' tests/core/failing_system.h | sed 's/__wrap_/-Wl,--wrap=/' | sort -u)
build_driver() {
    $CC -std=c11 -O1 -g -Wall -Wextra -Werror -Icsrc tests/core/driver.c "$@" $wraps \
        -pthread -lm -o driver
}

build_driver -fsanitize=thread -DPP_CHECKED -ffp-contract=off $(find csrc -name '*.c')
TSAN_OPTIONS=halt_on_error=1 ./driver --threads-only

# The driver counts leaks itself: Python's own would drown LeakSanitizer's report.
export ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 UBSAN_OPTIONS=print_stacktrace=1
CFLAGS="$sanitizers -g1" "$PYTHON" setup.py --quiet build_ext --inplace --build-temp objects
build_driver $sanitizers $(find objects/csrc -name '*.o')
./driver

# Python is not built with the sanitizers, so their runtime has to be loaded first.
runtime=$($CC -print-file-name="libclang_rt.asan-$(uname -m).so")
[ -f "$runtime" ] || runtime=$($CC -print-file-name=libasan.so)
LD_PRELOAD=$runtime PYTHONMALLOC=malloc "$PYTHON" -m pytest -q --capture=sys \
    tests/core conformance/test_trees.py conformance/test_boosting.py "$@"

#!/bin/sh
# Builds a wheel from the sdist, installs it alone outside the checkout, and runs the demo with it.
set -eu
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"${PYTHON:-python3}" -m build --outdir "$scratch" "$checkout" >"$scratch/log" 2>&1 ||
    { cat "$scratch/log"; exit 1; }
"${PYTHON:-python3}" -m venv "$scratch/venv"
cd "$scratch"
PATH="$scratch/venv/bin:$PATH"
pip install --quiet ./*-abi3-*.whl

source_file=$(platform-plugins platform-source)
test -s "$source_file"

# Each of the package's files is installed, templates and py.typed among them, and no other is.
files_in() { (cd "$1" && find . -type f ! -name '*.pyc' ! -name '*.so' ! -name '.*' | sort); }
files_in "$checkout/platform_plugins" >expected
files_in "$(dirname "$source_file")/.." | diff expected -

if grep -q __assert "$(dirname "$source_file")"/../core/*.so; then
    echo "The wheel's core has assertions."
    exit 1
fi

# Without an extra, a command that needs it names it.
needs() {
    extra=$1
    shift
    platform-plugins run -d iris "$@" 2>&1 | grep -qF "platform-plugins[$extra]" ||
        { echo "'run $*' did not name the $extra extra."; exit 1; }
}
needs peers -m LightGBM
needs dask -m AdaBoost --scheduler tcp://127.0.0.1:1

sh "$checkout/examples/demo.sh" >"$scratch/log" 2>&1 || { cat "$scratch/log"; exit 1; }
test -s demo/report.html
echo "The wheel installs and runs the demo."

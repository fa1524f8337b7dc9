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
test -f "$(dirname "$source_file")/../py.typed"
sh "$checkout/examples/demo.sh" >"$scratch/log" 2>&1 || { cat "$scratch/log"; exit 1; }
test -s demo/report.html
echo "The wheel installs and runs the demo."

#!/bin/sh
# generate.sh [--check]: rewrites src/isa/mnemonics.h and src/isa/table.inc from LLVM 22.
# With --check it changes nothing, and fails if they are out of date.
set -eu
here=$(dirname "$0")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"$here/probe.sh" "$scratch/probe"
python3 -B "$here/generate.py" "$scratch/probe" "$here/../../src/isa" "$@"

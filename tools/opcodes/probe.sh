#!/bin/sh
# probe.sh OUTPUT: compiles the program that asks LLVM about instructions. Needs llvm-22-dev.
set -eu
# shellcheck disable=SC2046 # llvm-config prints several words
clang++-22 $(llvm-config-22 --cxxflags) "$(dirname "$0")/probe.cpp" -o "$1" \
    $(llvm-config-22 --ldflags --libs)

#!/bin/sh
# Runs every formatter and linter, and fails if any of them objects.
# usage: lint.sh BUILD_DIRECTORY JOBS
set -u
build=$1
jobs=$2
status=0

# usage: each PATTERN COMMAND...
each() {
    pattern=$1
    shift
    find include src tests tools bench examples python -name "$pattern" -print0 | xargs -0 -r "$@" ||
        status=1
}

each '*.[ch]' clang-format-22 --dry-run --Werror
each '*.cpp' clang-format-22 --dry-run --Werror
each '*.c' -n 4 -P "$jobs" clang-tidy-22 --quiet -p "$build"
each '*.cpp' -P "$jobs" -I FILE clang-tidy-22 --quiet FILE -- -std=c++17 \
    -isystem "$(llvm-config-22 --includedir)"
each '*.py' flake8 setup.py
each '*.js' env NODE_PATH=/usr/share/nodejs eslint --format unix
each '*.sh' shellcheck .ci/run
# Apart, since a script in each has the same name.
for folders in 'bench tools python' 'examples python'; do
    # shellcheck disable=SC2086 # the list is split on purpose
    find $folders -name '*.py' -print0 | xargs -0 mypy --strict --cache-dir "$build/mypy" || status=1
done
python3 tools/check_layers.py || status=1
tools/opcodes/generate.sh --check || status=1
exit $status

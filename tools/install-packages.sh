#!/bin/sh
# Installs the Debian packages that the named groups need and that are missing.
# usage: install-packages.sh GROUP...
set -eu

packages_of() {
    case $1 in
    build) echo gcc libc6-dev make cmake pkgconf libelf-dev libdw-dev libzstd-dev zlib1g-dev \
        liblzma-dev libjansson-dev libyaml-dev ;;
    test) echo libcmocka-dev python3 g++ git patch clang-22 clang-tools-22 lld-22 llvm-22 \
        llvm-22-dev graphviz ;;
    sanitizers) echo clang-22 libclang-rt-22-dev ;;
    lint) echo clang-format-22 clang-tidy-22 flake8 mypy shellcheck eslint ;;
    browser) echo chromium fonts-dejavu-core ;;
    package) echo dpkg-dev file ;;
    python) echo python3-venv python3-setuptools-whl python3-wheel-whl python3-wheel ;;
    bench) echo libclc-22 time ;;
    *) echo "$0: there is no group $1" >&2 && exit 2 ;;
    esac
}

wanted=
for group; do
    wanted="$wanted $(packages_of "$group")"
done

if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so nothing is installed. These, or their equals, are needed:$wanted"
    exit 0
fi

missing=
for package in $wanted; do
    status=$(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null || true)
    [ "$status" = installed ] || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

refuse() {
    echo "These packages are missing, and you may not install them here. As root, run:" >&2
    echo "    apt-get install$missing" >&2
    exit 1
}

echo "Installing:$missing"
as_root=
if [ "$(id -u)" -ne 0 ]; then
    command -v sudo >/dev/null || refuse
    sudo -n true 2>/dev/null || { [ -t 0 ] && sudo -v; } || refuse
    as_root=sudo
fi
$as_root apt-get update -qq
# shellcheck disable=SC2086 # the list is split on purpose
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing

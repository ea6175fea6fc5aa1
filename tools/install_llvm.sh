#!/bin/sh
# Makes sure of LLVM 22, which judges AMD code in the tests: sh tools/install_llvm.sh VENV
#
# The tools go by Debian's names, such as llvm-mc-22, on PATH or in VENV/bin. Not getting them is no
# failure, as only some tests need them.
set -u

venv=$(cd "$1" && pwd) || exit
PATH="$venv/bin:$PATH"
version=22
tools="llvm-mc llvm-objdump llc ld.lld clang"

present() {
    for tool in $tools; do
        command -v "$tool-$version" >/dev/null || return 1
    done
}

from_apt() {
    [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null || return 1
    echo "Installing LLVM $version with apt-get."
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends \
        "llvm-$version" "lld-$version" "clang-$version" >/dev/null
}

from_conda_forge() {
    command -v micromamba >/dev/null || return 1
    echo "Installing LLVM $version from conda-forge, in $venv/llvm."
    micromamba create --quiet --yes --prefix "$venv/llvm" --override-channels --channel conda-forge \
        "llvm-tools=$version" "lld=$version" "clang-$version" || return 1
    for tool in $tools; do
        for name in "$tool" "$tool-$version"; do
            [ ! -x "$venv/llvm/bin/$name" ] || ln -sf "../llvm/bin/$name" "$venv/bin/$tool-$version"
        done
    done
}

present || { from_apt && present; } || { from_conda_forge && present; } || cat >&2 <<END
LLVM $version is missing and could not be installed, so the tests that need it will be skipped.
To get it, install llvm-$version, lld-$version and clang-$version, or put micromamba on PATH and run this again.
END

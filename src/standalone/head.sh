#!/bin/sh
# Builds and runs the reproducer beside this script; repro.c says what it shows. Usage: sh repro.sh [DEVICE]
# Exits 1 while the bug is there, 0 once it is mended and 125 if it cannot tell, as `git bisect run` expects.
# CC names the C compiler, and LIMIT the seconds after which the module counts as hung.
cd "$(dirname "$0")" && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
: "${LIMIT:=20}"

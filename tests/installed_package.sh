#!/usr/bin/env bash
# Installs the build, then builds and runs two examples as an outside project would.
set -euo pipefail
source_dir=$1
build_dir=$2
generator=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cmake --install "$build_dir" --prefix "$work/prefix" > /dev/null
cmake -S "$source_dir/examples" -B "$work/build" -G "$generator" -DCMAKE_PREFIX_PATH="$work/prefix" > /dev/null
cmake --build "$work/build" --target onepass-demo onepass-tour
cd "$work"
export ONEPASS_CACHE_DIR=$build_dir/kernel-cache
build/onepass-demo | grep '^1 kernel'
build/onepass-tour demo.png
prefix/bin/onepass run 'gray | max_index' tour.png | grep '"value"'

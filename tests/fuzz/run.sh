#!/usr/bin/env bash
# run.sh [SECONDS]: builds the fuzz targets with Clang into build-fuzz/, and runs each for that long.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
CXX=${CXX:-clang++-22} cmake -S "$root" -B "$root/build-fuzz" -G Ninja --log-level=WARNING -DONEPASS_FUZZ=ON
cd "$root/build-fuzz"
ninja onepass_cli fuzz-text fuzz-formula fuzz-npy fuzz-cache_entry

mkdir -p corpus/{text,formula,npy,cache_entry}
# The sanitizers' fixed address ranges can clash with a randomised layout.
setarch -R ./onepass ops --json | python3 "$root/tests/fuzz/seeds.py" corpus
for parser in text formula npy cache_entry; do
  setarch -R "./fuzz-$parser" -max_total_time="${1:-60}" -timeout=25 -print_final_stats=1 "corpus/$parser"
done

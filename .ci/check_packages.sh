#!/usr/bin/env bash
# Installs the wheel, and the last commit by its git URL, each in a clean environment, and uses it outside the checkout.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

try() {
  python3 -m venv "$1"
  # pip clones into TMPDIR. With that as the base, the library's objects come from the compiler cache.
  TMPDIR=$work CCACHE_BASEDIR=$work CMAKE_CXX_COMPILER_LAUNCHER=ccache CXX=${CXX:-c++} \
    "$1/bin/pip" install --quiet --disable-pip-version-check "$2"
  "$1/bin/python" -I - <<'PYTHON'
import numpy, onepass as op
photo = numpy.full((90, 160, 3), 200, numpy.uint8)
tensor = numpy.from_dlpack((op.letterbox(64, 64) | op.convert("f32") | op.planar())(photo))
assert tensor.shape == (3, 64, 64) and tensor[0, 0, 0] == 114 and tensor[0, 32, 32] == 200
op.write("photo.tiff", photo)
PYTHON
  "$1/bin/onepass" run 'resize width=8 height=8 | gray' photo.tiff -o small.jpg
  [[ $("$1/bin/onepass" run sum small.jpg) == '{"sum":[12800]}' ]]
  echo "Installed and ran $2."
}

rm -rf "$root/dist"
"$root/dev" wheel
wheel=$(echo "$root"/dist/*.whl)
(($(stat -c %s "$wheel") < 15000000)) || { echo "The wheel is over 15 MB." && exit 1; }
try from-wheel "$wheel"
# Beyond the C and C++ runtimes and zlib, the wheel needs nothing of the system.
if ldd from-wheel/lib/*/site-packages/onepass/{onepass,_core*.so} | grep '=>' |
  grep -vE "=> $work/|^\s(libc|libm|libz|libstdc\+\+|libgcc_s)\.so"; then
  echo "The wheel lacks the libraries above." && exit 1
fi
try from-git "git+file://$root"

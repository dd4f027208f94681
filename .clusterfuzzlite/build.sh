#!/usr/bin/env bash
# Builds the libFuzzer targets into $OUT, with $CXX, $CXXFLAGS and $LIB_FUZZING_ENGINE.
set -euo pipefail
: "${CXX:?}" "${LIB_FUZZING_ENGINE:?}" "${OUT:?}"
mkdir -p -- "$OUT/lib"
out=$(realpath -- "$OUT")

# ClusterFuzzLite runs a copy of this script, and starts it in the checkout.
root=$(realpath -- "$(dirname -- "${BASH_SOURCE[0]}")/..")
[[ -d $root/.clusterfuzzlite ]] || root=$PWD
build=${WORK:-$root/build}/clusterfuzzlite

# The system's LLVM is built on libstdc++. The old kind of run path also serves the libraries that
# other libraries need. A target stops at a known bug too, so LLVM's engines are left out.
cmake -S "$root" -B "$build" -G Ninja -DLOCKSTEP_TESTS=OFF -DCMAKE_UNITY_BUILD=ON \
  -DCMAKE_CXX_COMPILER="$CXX" -DCMAKE_CXX_FLAGS="${CXXFLAGS:-} -stdlib=libstdc++" \
  -DLOCKSTEP_FUZZING_ENGINE="$LIB_FUZZING_ENGINE" -DLOCKSTEP_COMPARED="native native:O0" \
  -DCMAKE_BUILD_RPATH="\$ORIGIN/lib" -DCMAKE_EXE_LINKER_FLAGS="${LDFLAGS:-} -Wl,--disable-new-dtags" \
  ${LOCKSTEP_LLVM_VERSION:+"-DLOCKSTEP_LLVM_VERSION=$LOCKSTEP_LLVM_VERSION"}
cmake --build "$build" --parallel "$(nproc)"

# The targets run in an image that has none of our packages. Only its C library is used.
copy_libraries() {
  local name path
  ldd "$1" | while read -r name _ path; do
    if [[ $path == /* && ! $name =~ ^lib(c|m|dl|rt|pthread|resolv)\.so ]]; then
      cp --update --dereference -- "${path% (*}" "$out/lib/$name"
    fi
  done
}

# add_seeds TARGET PATTERN
add_seeds() {
  (cd "$root/corpus" &&
    find examples regress -name "$2" -exec cmake -E tar cf "$out/$1_seed_corpus.zip" --format=zip {} +)
}

for program in "$build"/fuzz_*; do
  target=${program##*/}
  cp -- "$program" "$out/"
  copy_libraries "$program"
  if [[ $target == fuzz_kaleidoscope ]]; then
    add_seeds "$target" '*.ks'
  else
    add_seeds "$target" '*.lir'
  fi
done

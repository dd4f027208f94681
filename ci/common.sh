# shellcheck shell=bash disable=SC2034
# Sourced by the other scripts: the checkout's root, the package lists, and building.

root=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd)

is_installed() {
  [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

update_package_lists() {
  [[ -n ${lists_are_fresh-} ]] || as_root apt-get update -qq >&2
  lists_are_fresh=yes
}

is_offered() {
  is_installed "$1" && return
  command -v apt-get >/dev/null && update_package_lists &&
    [[ $(LC_ALL=C apt-cache policy "$1") =~ Candidate:\ [0-9] ]]
}

# The release to build with: LOCKSTEP_LLVM, or that of an earlier build, or else the newest of those
# that can be linked and that the system offers.
choose_llvm() {
  llvm=${LOCKSTEP_LLVM-}
  if [[ -z $llvm && -f $root/build/CMakeCache.txt ]]; then
    llvm=$(sed -n 's/^LOCKSTEP_LLVM_VERSION:[A-Z]*=\([0-9]*\).*/\1/p' "$root/build/CMakeCache.txt")
  fi
  local release
  for release in 22 19; do
    if [[ -z $llvm ]] && { command -v "clang-$release" >/dev/null || is_offered "llvm-$release-dev"; }; then
      llvm=$release
    fi
  done
  if [[ -z $llvm ]]; then
    echo "Lockstep needs clang and LLVM 22 or 19, and this system offers neither." >&2
    exit 2
  fi
}
choose_llvm

# Debian's and Ubuntu's names. llvm-N holds the stock tools that a finding's repro.sh runs.
build_packages=(
  cmake ninja-build "clang-$llvm" "lld-$llvm" "llvm-$llvm" "llvm-$llvm-dev" g++
  libxbyak-dev libzydis-dev libunicorn-dev libcli11-dev libfmt-dev nlohmann-json3-dev
  libtomlplusplus-dev libgtest-dev libgmock-dev libbenchmark-dev libzstd-dev zlib1g-dev
)

# The outside compilers that tests drive: other targets, WebAssembly and a C compiler. Then the
# tools with which the backend is embedded and debugged.
test_packages=(qemu-user nodejs wabt binaryen tcc pkgconf gdb)
# Their verdicts differ from one release to the next.
lint_packages=(clang-format-22 clang-tidy-22 shellcheck mypy)
sanitize_packages=("libclang-rt-$llvm-dev")

# Installs those of the named packages that are missing. Without apt it names them and goes on, as
# they may be there under other names.
need_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This system has no apt. Install the equivalents of: $*" >&2
    return
  fi
  local package missing=()
  for package; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing: ${missing[*]}" >&2
  if ! { update_package_lists &&
    as_root env DEBIAN_FRONTEND=noninteractive \
      apt-get install -qq --yes --no-install-recommends "${missing[@]}"; } >&2; then
    echo "Could not install these packages: ${missing[*]}" >&2
    exit 2
  fi
}

# With the compilers that only some systems have: an old LLVM, and the JIT of the system's gcc.
need_test_packages() {
  need_packages "${build_packages[@]}" "${test_packages[@]}"
  local package
  for package in llvm-14 "libgccjit-$(gcc -dumpversion)-dev"; do
    if is_offered "$package"; then
      need_packages "$package"
    else
      echo "This system has no $package, so the tests that need it are skipped." >&2
    fi
  done
}

# build_preset PRESET DIRECTORY TARGET...
# Standard output is left to the program that runs afterwards.
build_preset() {
  local preset=$1 directory=$root/$2
  shift 2
  need_packages "${build_packages[@]}"
  {
    [[ -f $directory/build.ninja ]] ||
      cmake -S "$root" --preset "$preset" "-DLOCKSTEP_LLVM_VERSION=$llvm.1" \
        "-DCMAKE_C_COMPILER=clang-$llvm" "-DCMAKE_CXX_COMPILER=clang++-$llvm"
    cmake --build "$directory" --parallel "$(nproc)" --target "$@"
  } >&2
}

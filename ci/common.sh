# shellcheck shell=bash disable=SC2034
# Sourced by the other scripts: the checkout's root, the package lists, and building.

root=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd)

# Debian 12 names. llvm-22 holds the stock tools that a finding's repro.sh runs.
build_packages=(
  cmake ninja-build clang-22 lld-22 llvm-22 llvm-22-dev gcc libstdc++-12-dev
  libxbyak-dev libzydis-dev libunicorn-dev libcli11-dev libfmt-dev nlohmann-json3-dev
  libtomlplusplus-dev libgtest-dev libgmock-dev libbenchmark-dev libzstd-dev zlib1g-dev libgccjit-12-dev
)

# The outside compilers that tests drive: an older LLVM, other targets, WebAssembly and a C
# compiler. Then the tools with which the backend is embedded and debugged.
test_packages=(llvm-14 qemu-user nodejs wabt binaryen tcc pkgconf gdb)
lint_packages=(clang-format-22 clang-tidy-22 shellcheck mypy)
sanitize_packages=(libclang-rt-22-dev)

is_installed() {
  [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

# Installs those of the named packages that are missing. Off Debian it names them and goes on, as
# they may be there under other names.
need_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian. Install the equivalents of: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing: ${missing[*]}" >&2
  if ! { "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -qq --yes --no-install-recommends "${missing[@]}"; } >&2; then
    echo "Could not install these Debian 12 packages: ${missing[*]}" >&2
    exit 2
  fi
}

# build_preset PRESET DIRECTORY TARGET...
# Standard output is left to the program that runs afterwards.
build_preset() {
  local preset=$1 directory=$root/$2
  shift 2
  need_packages "${build_packages[@]}"
  {
    [[ -f $directory/build.ninja ]] || cmake -S "$root" --preset "$preset"
    cmake --build "$directory" --parallel "$(nproc)" --target "$@"
  } >&2
}

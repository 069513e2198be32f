# Sourced by the scripts in this folder: finds or installs the toolchain, and
# configures a build. Sets `root` to the top of the repository.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
conda_prefix=$root/.toolchain
# shellcheck disable=SC2034
wheel_packages=(liblld-22-dev libzstd-dev)

say() { echo "weft: $*" >&2; }
die() { echo "error: $*" >&2; exit 1; }
have() { command -v "$1" >/dev/null; }

# Installs those of the named Debian packages that are missing. Fails if this
# system's archive lacks one, or if nobody may install it.
install_debian() {
  have dpkg-query && have apt-get || return 1
  local package missing=() sudo=()
  for package; do
    [[ $(dpkg-query -W -f='${db:Status-Status}\n' "$package" 2>/dev/null) =~ \
       (^|$'\n')installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    have sudo || return 1
    sudo=(sudo)
  fi
  say "installing with apt-get: ${missing[*]}"
  "${sudo[@]}" apt-get update -qq || say "apt-get update failed; going on"
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# Installs the whole toolchain from conda-forge, inside the repository.
install_conda() {
  local packages=(mlir=22.1 llvmdev=22.1 llvm-openmp=22.1 clangxx=22.1 lld=22.1
    clang-tools=22.1 compiler-rt=22.1 lit=22.1 libstdcxx-devel_linux-64 cmake
    ninja ccache libpng libjpeg-turbo zlib dlpack libprotobuf=3.21 python)
  [[ $(uname -m) == aarch64 ]] && packages=("${packages[@]/linux-64/linux-aarch64}")
  local installer
  for installer in micromamba mamba conda; do
    have $installer || continue
    say "installing into $conda_prefix with $installer: ${packages[*]}"
    $installer create -q -y -p "$conda_prefix" --override-channels \
      -c conda-forge "${packages[@]}" >&2 && touch "$conda_prefix/.complete"
    return
  done
  die "Debian's packages of LLVM 22 are not to be had here. Install micromamba" \
    "(https://mamba.readthedocs.io), and this script will use conda-forge's"
}

# Puts LLVM 22's tools first on PATH, and sets `prefix` to its installation.
# The arguments are Debian packages that are needed beyond those for a build.
# WEFT_TOOLCHAIN=conda skips Debian's packages.
find_toolchain() {
  if [[ ${WEFT_TOOLCHAIN-} != conda && ! -e $conda_prefix/.complete ]] &&
    install_debian libmlir-22-dev mlir-22-tools llvm-22-dev llvm-22-tools \
      clang-22 lld-22 libomp-22-dev libpng-dev libjpeg-dev zlib1g-dev \
      libdlpack-dev libprotobuf-dev protobuf-compiler cmake ninja-build ccache \
      python3-dev "$@"; then
    prefix=/usr/lib/llvm-22
  else
    [[ -e $conda_prefix/.complete ]] || install_conda ||
      die "the toolchain could not be installed"
    prefix=$conda_prefix
  fi
  # conda-forge keeps FileCheck and its like in libexec.
  PATH=$prefix/bin:$prefix/libexec/llvm:$PATH
}

# use_venv FOLDER PACKAGE...
#
# Puts a Python environment with these packages first on PATH.
use_venv() {
  local venv
  venv=$(realpath -m "$1")
  shift
  # Importing the packages would take seconds.
  if ! "$venv/bin/python" -c 'import importlib.metadata as m, sys
[*map(m.version, sys.argv[1:])]' "$@" &>/dev/null; then
    python3 -c 'import ensurepip' &>/dev/null || install_debian python3-venv ||
      die "Python's venv module is missing"
    say "installing into $venv with pip: $*"
    python3 -m venv "$venv"
    "$venv/bin/pip" install -q --disable-pip-version-check "$@" >&2
  fi
  PATH=$venv/bin:$PATH
}

# configure FOLDER [CMAKE_FLAG]...
configure() {
  local build=$1 log
  shift
  # CMake drops the other settings when the compiler changes.
  grep -qs "^CMAKE_CXX_COMPILER:[A-Z]*=$prefix/bin/clang++\$" \
    "$build/CMakeCache.txt" || rm -rf "$build/CMakeCache.txt" "$build/CMakeFiles"
  # Without NDEBUG, assertions stay. Weft spends its time in LLVM's libraries,
  # so a higher level than -O1 would only lengthen the build. The launcher's
  # setting and -fno-pch-timestamp let ccache work with a precompiled header.
  log=$(cmake -S "$root" -B "$build" -G Ninja \
    -DCMAKE_PREFIX_PATH="$prefix" \
    -DCMAKE_C_COMPILER="$prefix/bin/clang" \
    -DCMAKE_CXX_COMPILER="$prefix/bin/clang++" \
    -DCMAKE_CXX_COMPILER_LAUNCHER="env;CCACHE_SLOPPINESS=pch_defines,time_macros;$(command -v ccache)" \
    -DCMAKE_BUILD_TYPE=Release \
    -DWEFT_SESSIONS=ON \
    -DCMAKE_CXX_FLAGS="-Xclang -fno-pch-timestamp" \
    -DCMAKE_CXX_FLAGS_RELEASE=-O1 \
    -DCMAKE_{EXE,SHARED,MODULE}_LINKER_FLAGS=-fuse-ld=lld \
    "$@" 2>&1) || die "CMake failed:"$'\n'"$log"
}

# What the benchmarks' scripts share.
source "$(dirname "${BASH_SOURCE[0]}")/../utils/common.sh"

# launch MODULE FLAG "TARGET..." "PACKAGE..." ARGUMENT...
#
# Runs a Python module, after building the targets unless the arguments have
# FLAG, and after installing the packages into an environment of its own.
launch() {
  local module=$1 flag=$2 targets packages
  read -ra targets <<<"$3"
  read -ra packages <<<"$4"
  shift 4
  export PYTHONPATH=$root/bench:$root/build/python:$root/examples

  have python3 || install_debian python3 || die "the benchmark needs python3"
  # Report a wrong argument now, not after the build.
  python3 -m "$module.options" "$@"
  [[ " $* " != *" -h "* && " $* " != *" --help "* ]] || exit 0

  if [[ " $* " != *" $flag"* ]]; then
    find_toolchain
    configure "$root/build"
    cmake --build "$root/build" --target "${targets[@]}" >&2
  fi
  have "${CC:-cc}" || have clang || install_debian gcc libc6-dev ||
    die "the benchmark needs a C compiler"

  # The system's NumPy will not do, as it may lack OpenBLAS.
  use_venv "$root/build/bench/$module-venv" "${packages[@]}"
  exec python -m "$module" "$@"
}

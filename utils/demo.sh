# The demo, which utils/demo and the installed weft-demo source. They define
# `die`.
# shellcheck shell=bash

# read_demo_arguments FOLDER [ARGUMENT]...: sets `folder`, `image` and `output`.
read_demo_arguments() {
  folder=$1
  shift
  if [[ $# -gt 2 || ${1-} == -* ]]; then
    cat <<EOF
usage: $0 [IMAGE [OUTPUT]]

Sharpens IMAGE, a PNG or JPEG file, or else a test chart that Weft draws. The
result goes to OUTPUT, by default $folder/sharpened.png.
EOF
    [[ $1 == -h || $1 == --help ]]
    exit
  fi
  image=${1-}
  output=${2-}
  [[ $# -eq 0 || -r $image ]] || die "cannot read '$image'"
  [[ $# -lt 2 || -d $(dirname "$output") ]] ||
    die "cannot write '$output': its folder does not exist"
}

# run_demo WEFT_RUN EXAMPLES_FOLDER
run_demo() {
  local run=$1 examples=$2 plain fast
  if [[ -z $output ]]; then
    mkdir -p "$folder" || die "cannot make the folder '$folder'"
    output=$folder/sharpened.png
  fi
  if [[ -z $image ]]; then
    image=$folder/chart.png
    "$run" "$examples/chart.mlir" --fetch "chart=$image"
    echo "Drew a test chart: $image"
  fi
  scratch=$(mktemp -d)
  trap 'rm -r "$scratch"' EXIT

  # sharpen SCHEDULE FLAG...: prints the best time, in milliseconds.
  sharpen() {
    local log
    log=$("$run" "$examples/sharpen.mlir" --feed "image=$image" --time \
      --fetch "sharpened=$scratch/$1.npy" --schedule "$@" 2>&1) ||
      { echo "$log" >&2; exit 1; }
    sed -n 's/^step 1: \(.*\) ms$/\1/p' <<<"$log"
  }
  plain=$(sharpen none --repeat 3)
  fast=$(sharpen hand --repeat 20 --fetch "sharpened=$output")
  cmp -s "$scratch/none.npy" "$scratch/hand.npy" ||
    die "the two schedules gave different pixels; please report this"

  echo "Sharpened $image with $examples/sharpen.mlir:"
  LC_ALL=C awk -v plain="$plain" -v fast="$fast" 'BEGIN {
    printf "  schedule none: %9.3f ms\n", plain
    printf "  schedule hand: %9.3f ms", fast
    if (fast > 0) printf "  (%.1f times as fast, with the same pixels)", plain / fast
    print ""
  }'
  echo "Wrote $output"
}

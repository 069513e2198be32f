# lower_all.sh BENCH_FOLDER: lowers each graph under each of its schedules.
set -euo pipefail
shopt -s nullglob

# lower SCHEDULE GRAPH_FILE [SCHEDULE_FILE]
lower() {
  echo "$(basename "$2" .mlir) $1"
  cat "${@:2}" | weft-opt "--weft-to-loops=schedule=$1" -o /dev/null
}

for graph in "$1"/graphs/*.mlir; do
  lower auto "$graph"
  if grep -q @hand "$graph"; then
    lower hand "$graph"
  fi
done
for schedule in "$1"/schedules/*.mlir; do
  lower tuned "$1/graphs/$(basename "$schedule")" "$schedule"
done

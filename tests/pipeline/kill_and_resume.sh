#!/usr/bin/env bash
# Kill Nextflow twice while its jobs stay in Slurm's queue, and then let it finish.
set -euo pipefail
shopt -s nullglob

kill_at() {
    local pattern=$1 count=$2
    "${@:3}" &
    # shellcheck disable=SC2206
    until found=($pattern) && ((${#found[@]} >= count)); do
        kill -0 $!
        sleep 0.5
    done
    kill -KILL $!
    wait $! || true
}
kill_at 'work/*/*/prediction.json' 1 "$@"
kill_at 'results/*.report.pdf' 2 "$@"
sha256sum results/*.report.pdf >published.sha256
"$@"
sha256sum --check published.sha256

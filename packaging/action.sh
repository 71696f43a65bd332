#!/usr/bin/env bash
# The steps of action.yml. Inputs come as variables, so that none is ever read as shell code.
set -euo pipefail

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
folder=$RUNNER_TEMP/cuda-doctor

case $1 in
  key)
    hash=$(cd "$root" && find CMakeLists.txt cmake probes src -type f -exec sha256sum {} + |
      LC_ALL=C sort | sha256sum | cut -c 1-32)
    printf 'key=cuda-doctor-%s-%s\nfolder=%s\n' "$(uname -m)" "$hash" "$folder" >>"$GITHUB_OUTPUT"
    ;;
  build)
    # The static executable, since a later run restores it on a machine without the libraries.
    "$root/dev" package
    install -D "$root/build/cuda-doctor-static" "$folder/cuda-doctor"
    ;;
  check)
    summary=$RUNNER_TEMP/cuda-doctor.md
    command=("$folder/cuda-doctor" check --format github --save "markdown=$summary")
    if [[ -n $INPUT_REPORT ]]; then command+=(--save "json=$INPUT_REPORT"); fi
    if [[ -n $INPUT_BUILD_DIR ]]; then command+=(-p "$INPUT_BUILD_DIR"); fi
    while read -r argument; do
      if [[ -n $argument ]]; then command+=("$argument"); fi
    done <<<"${INPUT_ARGUMENTS//$'\r'/}"
    echo "$folder" >>"$GITHUB_PATH"
    rm -f "$summary"
    status=0
    "${command[@]}" || status=$?
    if [[ -f $summary ]]; then cat "$summary" >>"$GITHUB_STEP_SUMMARY"; fi
    exit "$status"
    ;;
esac

# shellcheck shell=bash
# Sourced by the scripts that run a row of checks, so that one failure does not hide the next.
summary='' failures=0

# step NAME COMMAND...
step() {
  local name=$1 began=$SECONDS verdict=ok
  shift
  printf '\n== %s\n' "$name"
  "$@" || { verdict=FAILED failures=$((failures + 1)); }
  summary+=$(printf '\n%-7s%5d s  %s' $verdict $((SECONDS - began)) "$name")
}

finish() {
  echo "$summary"
  [ $failures = 0 ]
}

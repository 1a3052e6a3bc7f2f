# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash
# For the scripts in gangway.sh, which run in an empty folder and fail at the first failed command.
set -eEuo pipefail
trap 'echo "line $LINENO failed: $BASH_COMMAND" >&2' ERR

fail() {
  echo "line ${BASH_LINENO[-2]}: $*" >&2
  exit 1
}

unsupported() {
  echo "$*"
  exit 77
}

# need COMMAND...: the test is unsupported without them.
need() {
  local command
  for command; do
    command -v "$command" >/dev/null || unsupported "needs $command"
  done
}

# From here on, programs run over testsuite/mock-cuda, with a code cache of their own.
use_mock_driver() {
  export LD_LIBRARY_PATH=$BUILD/testsuite/mock-cuda GANGWAY_DEVICE=auto GANGWAY_CACHE_DIR=$PWD/cache
}

# The helpers below leave all that the command printed in ./output.
succeeds() {
  "$@" &>output || fail "$(cat output)"$'\n'"failed: $*"
}

# output_has PATTERN, output_lacks PATTERN: extended regular expressions.
output_has() {
  grep -q -E -e "$1" output || fail "$(cat output)"$'\n'"didn't find: $1"
}

output_lacks() {
  ! grep -E -e "$1" output || fail "found: $1"
}

output_has_one_message() {
  [[ $(grep -c -E '^(gangway|libgomp)' output) == 1 ]] || fail "not one message: $(cat output)"
}

# prints PATTERN COMMAND...
prints() {
  succeeds "${@:2}"
  output_has "$1"
}

# silent COMMAND...
silent() {
  succeeds "$@"
  output_lacks .
}

# fails_with PATTERN COMMAND...
fails_with() {
  ! "${@:2}" &>output || fail "should have failed: ${*:2}"
  output_has "$1"
}

# launches COUNT COMMAND...: it succeeds, having launched just so many kernels on the device.
launches() {
  GANGWAY_TRACE=1 succeeds "${@:2}"
  local count
  count=$(grep -c '^gangway: launch' output) || true
  ((count == $1)) || fail "$count launches, not $1: ${*:2}"
}

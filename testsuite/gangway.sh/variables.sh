# SPDX-License-Identifier: GPL-3.0-or-later
# A sample of the kinds of variable, each in every use and construct.
# time limit: 120 s
source "$TESTSUITE/lib/test.sh"

for kind in lambda-reference.cc common.f90; do
  prints '^[1-9][0-9]+ right, [0-9] rejected by GCC, 0 crashes, 0 wrong' "$TESTSUITE/generator/run-variables" "$kind"
done

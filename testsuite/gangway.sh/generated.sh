# SPDX-License-Identifier: GPL-3.0-or-later
# A fixed sample of generated programs gives the serial results.
# time limit: 240 s
source "$TESTSUITE/lib/test.sh"

export PYTHONDONTWRITEBYTECODE=1
prints '^48 cases, 0 failed' "$TESTSUITE/generator/hunt.py" 0 12
prints '^20 cases, 0 failed' "$TESTSUITE/generator/hunt.py" 12 5 --flags=-O0

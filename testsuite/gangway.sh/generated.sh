# SPDX-License-Identifier: GPL-3.0-or-later
# A fixed sample of generated programs gives the serial results.
# time limit: 240 s
source "$TESTSUITE/lib/test.sh"

export PYTHONDONTWRITEBYTECODE=1
prints '^80 cases, 0 failed' "$TESTSUITE/generator/hunt.py" 0 20
prints '^40 cases, 0 failed' "$TESTSUITE/generator/hunt.py" 20 10 --flags=-O0

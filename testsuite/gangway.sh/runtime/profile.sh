# SPDX-License-Identifier: GPL-3.0-or-later
# GANGWAY_PROFILE's table, and its JSON with a file name that needs escaping.
source "$TESTSUITE/lib/test.sh"
name=$'caf\xc3\xa9 "a\\b" \xff.c'
cp "$TESTSUITE/gangway.sh/runtime/inputs/regions.c" "$name"
silent gangway-gcc -O2 -fopenacc "$name"

export LC_ALL=C
GANGWAY_PROFILE=1 prints 'launches +kernel ms +gangs +workers +vector +registers' ./a.out
output_has '^ +3 +[0-9.]+ +7 +1 +64 +[0-9]+ +[0-9.]+ +0 B +0 B  caf.*:20 \(main\)'
output_has '^ +0 .* 1.0 MiB +1.0 MiB  caf.*:10$'
output_has '^ +1 .* 512.0 KiB +0 B  caf.*:30 \(main\)'

GANGWAY_PROFILE='trace %p.json' prints 'sum 196608' ./a.out
python3 - trace\ [0-9]*.json <<'END'
import json, sys
events = json.load(open(sys.argv[1], encoding="utf-8"))["traceEvents"]
kernels = [event for event in events if event.get("cat") == "kernel"]
assert len(kernels) == 4, kernels
assert sum(e["name"] == 'main caf\xe9 "a\\b" \ufffd.c:20' for e in kernels) == 3, kernels
assert all(event["dur"] > 0 and event["ts"] >= 0 for event in kernels), kernels
assert sum(e["args"]["bytes"] for e in events if e.get("cat") == "transfer") == 5 << 19, events
END
GANGWAY_PROFILE=nowhere/trace.json fails_with "cannot write 'nowhere/trace.json'" ./a.out

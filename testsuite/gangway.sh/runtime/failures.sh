# SPDX-License-Identifier: GPL-3.0-or-later
# Each failure ends the program with one message, and loses no earlier output.
source "$TESTSUITE/lib/test.sh"
cp "$TESTSUITE/gangway.sh/runtime/inputs/fails.c" .
silent gangway-gcc -O2 -fopenacc fails.c -foffload-options=-save-temps
# The runtime leaves the registers of a recursive kernel alone, or its frames would grow unseen.
[[ $(grep -l -x '.minnctapersm 1' ./*.ptx) == $(grep -l recurse ./*.ptx) ]] || fail "wrong limits"

# ends_with PATTERN HOW
ends_with() {
  fails_with "^gangway: error: $1" ./a.out "$2"
  output_has 'host was here'
  output_has_one_message
}

ends_with 'fails.c:100: device code called abort' abort
output_has 'device was here'
ends_with "fails.c:100: assertion 'what != asserts' failed on the device, at fails.c:110" assert
for how in stray unwaited; do
  ends_with 'fails.c:100: device code used a bad address .*check its array bounds' $how
  output_has 'device was here'
done
ends_with 'fails.c:150: .*GANGWAY_STACK_SIZE' stack
GANGWAY_STACK_SIZE=96K succeeds ./a.out deep
ends_with 'fails.c:200: the device is out of memory \(32.0 TiB are needed' memory

status=0
./a.out exit >output || status=$?
((status == 42)) || fail "exit status $status"
output_has 'device was here'

prints 'children: 0 1' ./a.out fork
output_has 'forked child cannot use a device'

for setting in SPECIALISE=2 DEVICE=tpu TRACE=yes PROFILE=out.txt CACHE_SIZE=1T HEAP_SIZE=-1 CPU_DEVICES=0 \
  STACK_SIZE=99999999999999G TRANSFER_THREADS=many; do
  fails_with "GANGWAY_${setting%=*} is '${setting#*=}'; it must be" \
    env "GANGWAY_$setting" ./a.out abort
done

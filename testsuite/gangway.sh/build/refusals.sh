# SPDX-License-Identifier: GPL-3.0-or-later
# A link that can't offload stops and says why.
source "$TESTSUITE/lib/test.sh"
cp "$TESTSUITE"/gangway.sh/build/inputs/{main,library}.c .
silent gangway-gcc -fopenmp -c main.c library.c

reason=link_offloaded_code_with_gangway_and_GNU_ld_and_without_fno_lto
fails_with $reason gangway-gcc -fopenmp -fno-lto main.o library.o
for linker in lld mold; do
  command -v ld.$linker >/dev/null || continue
  fails_with $reason gangway-gcc -fopenmp -fuse-ld=$linker -Wl,--gc-sections main.o library.o
done
mkdir scratch
TMPDIR=scratch fails_with 'linked with -static' gangway-gcc -fopenmp -static main.o library.o
rmdir scratch # nothing is left behind

"$HOST_GCC" -specs="$BUILD/lib/gangway/options.specs" -fopenmp -c library.c -o stock.o
fails_with 'stock\.o was compiled for stock GCC.*recompile' gangway-gcc -fopenmp main.o stock.o

objcopy --dump-section .gangway.ir=ir library.o
sed -i '2s/[0-9]\+/0/' ir
objcopy --update-section .gangway.ir=ir library.o old.o
fails_with 'old\.o.*version 0.*recompile' gangway-gcc -fopenmp main.o old.o

# damaged COMMAND...: links an object whose IR has been through this filter.
objcopy --dump-section .gangway.ir=ir library.o
damaged() {
  "$@" <ir >filtered
  objcopy --update-section .gangway.ir=filtered library.o damaged.o
  fails_with 'device code in damaged\.o is damaged' gangway-gcc -fopenmp main.o damaged.o
}
damaged head -c 100
damaged sed 's/^  ret/  call\n&/'

# SPDX-License-Identifier: GPL-3.0-or-later
# A compiler or a libgomp that Gangway can't work with gets a message that says what to do.
source "$TESTSUITE/lib/test.sh"
saxpy=$SOURCE/examples/saxpy.c

# A tree whose compiler is removed, and then replaced by another release.
mkdir bin
ln -s "$BUILD/lib" .
sed "s|$HOST_GCC|$PWD/gcc|" "$BUILD/bin/gangway-gcc" >bin/gangway-gcc
fails_with 'gcc is missing; install it' bash bin/gangway-gcc -fopenacc "$saxpy"
printf '#!/bin/sh\necho 99.1.0\n' >gcc
chmod +x gcc
fails_with "built for GCC $GCC_MAJOR\..* is 99\.1\.0; rebuild" bash bin/gangway-gcc -fopenacc "$saxpy"

# Plain gcc has only the plugin's own check.
version=$("$HOST_GCC" -dumpfullversion)
sed "s/${version//./\\.}/${version%?}9/g" "lib/gangway/plugin/$GCC_MAJOR/gangway.so" >gangway.so
fails_with "built for GCC ${version%?}9, and this is $version; rebuild" \
  "$HOST_GCC" -fplugin=./gangway.so -fopenacc -c "$saxpy"

# A libgomp that has looked for plugins too early has none, like one that never looks.
cat >early.c <<'END'
#include <omp.h>
__attribute__((constructor)) static void ask(void) { omp_get_num_devices(); }
END
silent "$HOST_GCC" -shared -fPIC early.c -lgomp -o early.so
silent gangway-gcc -fopenacc "$saxpy"
fails_with "error: nothing is offloaded: .*distribution's libgomp" \
  env LD_PRELOAD="$PWD/early.so" ./a.out

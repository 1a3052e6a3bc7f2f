# SPDX-License-Identifier: GPL-3.0-or-later
# An installed tree works wherever it is moved, and so do the programs that it builds.
source "$TESTSUITE/lib/test.sh"
inputs=$TESTSUITE/gangway.sh/build/inputs

succeeds make -C "$BUILD" install DESTDIR="$PWD/stage" prefix=/opt/gangway
cp -a stage/opt/gangway 'mövéd tree'
succeeds make -C "$BUILD" uninstall DESTDIR="$PWD/stage" prefix=/opt/gangway
silent find stage ! -type d

compiler=$PWD/'mövéd tree'/bin/gangway-gcc
mkdir "it's 源"
sed 's/$/\r/' "$inputs/main.c" >"it's 源/ma in.c"
cp "$inputs/library.c" "it's 源/\"library\".c"
build() {
  silent "$compiler" -O2 -g -fopenmp -c "it's 源/\"library\".c" -o 'lib rary.o'
  rm -f 'lib@0x1 ü.a'
  ar cr 'lib@0x1 ü.a' 'lib rary.o'
  silent "$compiler" -O2 -g -fopenmp "it's 源/ma in.c" 'lib@0x1 ü.a' -o "$1"
}
build 'the program'
launches 2 './the program'
output_has 'ma in\.c:[0-9]+'
build again
succeeds cmp 'the program' again
for folder in "$PWD/one" "$PWD/another"; do
  mkdir "$folder"
  cp "$inputs"/{main,library}.c "$folder"
  silent "$compiler" -g -fopenmp -ffile-prefix-map="$folder"=. "$folder"/*.c -o "$folder/program"
done
succeeds cmp {one,another}/program

mv 'mövéd tree' second
ln -s second/bin/gangway-gcc linked-gcc
silent ./linked-gcc -fopenmp "$inputs"/{main,library}.c
launches 2 ./a.out
silent "$HOST_GCC" -specs="$(second/bin/gangway-info --specs)" -fopenmp -foffload=nvptx-none \
  "$inputs"/{main,library}.c
launches 2 ./a.out
rm second/lib/gangway/plugin/*/gangway.so
fails_with 'no plugin for this version of GCC' \
  "$HOST_GCC" -specs=second/lib/gangway/gangway.specs -fopenmp -c "$inputs/main.c"

# The runtime has left the place where the first program was linked with it.
fails_with 'error: nothing is offloaded' ./again
GANGWAY_DEVICE=auto launches 0 ./again
output_has 'warning: nothing is offloaded'
LD_LIBRARY_PATH=$PWD/second/lib/gangway launches 2 ./again
cp second/lib/gangway/*.so* .
launches 2 ./again
rm ./*.so*
mv second/lib .
launches 2 ./again

# SPDX-License-Identifier: GPL-3.0-or-later
# The commands that the manual gives a new user work as they are written.
source "$TESTSUITE/lib/test.sh"

ln -s "$SOURCE/examples" .
ln -s "$BUILD" build
mkdir tools
ln -s "$HOST_GCC" tools/gcc
PATH=$PWD/tools:$PATH

# Those in sh blocks, but for the ones that build and test Gangway itself.
cd "$SOURCE"
commands=$(awk '/^```/ { inside = /sh$/ } inside' README.md docs/getting-started.md docs/options.md |
  grep -E '^(build/bin/|gangway-|gcc |\./|GANGWAY_)' | grep -v configure)
cd "$OLDPWD"
succeeds bash -e -x -c "$commands"
output_has 'saxpy on .* which is right'
output_has '#{60}'
output_has 'the centre is at 25\.00'
output_has '^gangway: launch.*saxpy\.c'

# Each option that a command's --help names is in its man page.
for command in gangway-gcc gangway-info gangway-opt; do
  succeeds "$command" --help
  sed -i '/^GCC.s own options/,$d' output
  sed 's/\\-/-/g' "$SOURCE/man/$command.1" >page
  grep -o -E "^  -[-a-z]+" output | while read -r option; do
    grep -q -e "$option" page || fail "$command.1 lacks $option"
  done
done

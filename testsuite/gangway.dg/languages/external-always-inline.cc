// SPDX-License-Identifier: GPL-3.0-or-later
// The library has no copy of a member that this constructor inlines.
// { dg-option-sets "-O0 -fopenmp" "-O0 -fopenacc" }
#include <string>

int main(int /*argc*/, char** argv) { return std::string(argv[0]).empty() ? 1 : 0; }

// SPDX-License-Identifier: GPL-3.0-or-later
// A plain nest, followed through each stage.
// { dg-options "-fgangway-auto=always -fgangway-dump=model,schedule,groups,code,ir,ptx" }
// clang-format off
// { dg-final { scan-messages-times {statement: } 1 } }
// { dg-final { scan-messages {statement: . S0\[i0, i1\] : 0 <= i0 <= 1023 and 0 <= i1 <= 1023 .} } }
// { dg-final { scan-messages {must-write at line 22: . R1\[i0, i1\] -> A0\[e0 = i0, e1 = i1\]} } }
// { dg-final { scan-messages {mark: kernel\n  band: [^\n]* permutable coincident: \[1, 1\]\n    S0} } }
// { dg-final { scan-messages {:22:\d+: store: no tile} } }
// { dg-final { scan-messages {launch\n  parallel for c0 = 0 to 1023\n    parallel for c1 = 0 to 1023\n      S0} } }
// { dg-final { scan-messages {(?s)accept.*upload.*launch.*download} } }
// { dg-final { scan-ptx {st\.global} } }
// { dg-final { scan-trace-times {upload [^\n]*bytes=4194304\n} 1 } }
// { dg-final { scan-trace-times {download [^\n]*bytes=4194304\n} 1 } }
// { dg-final { scan-trace-times {gangway: (launch|upload|download)} 3 } }
// clang-format on
#include "check.h"

void double_parallel_loop(float A[][1024]) {
  for (long i = 0; i < 1024; i++)
    for (long j = 0; j < 1024; j++)  //
      A[i][j] += i * j;
}

int main(void) {
  static float A[1024][1024] = {[3][5] = 2};
  double_parallel_loop(A);
  for (long i = 0; i < 1024; i++)
    for (long j = 0; j < 1024; j++) CHECK(A[i][j] == i * j + (i == 3 && j == 5 ? 2 : 0));
}

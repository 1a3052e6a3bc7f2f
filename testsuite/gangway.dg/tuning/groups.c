// { dg-options "-fgangway-dump=groups" }
// { dg-final { scan-messages {groups.c:13:[0-9]+: load: a tile in shared memory along k and y} } }
// { dg-final { scan-messages {groups.c:14:[0-9]+: load: a tile in shared memory along x and k} } }
// { dg-final { scan-messages {groups.c:17:[0-9]+: store: no tile} } }
void shortest_paths(int n, const int* a, const int* b, int* c) {
#pragma acc parallel loop present(a [0:n * n], b [0:n * n], c [0:n * n])
  for (int i = 0; i < n; i++)
#pragma acc loop
    for (int j = 0; j < n; j++) {
      int best = 1 << 30;
#pragma acc loop seq
      for (int k = 0; k < n; k++) {
        const int first = a[i * n + k];
        const int second = b[k * n + j];
        if (first + second < best) best = first + second;
      }
      c[i * n + j] = best;
    }
}

int main(void) {}

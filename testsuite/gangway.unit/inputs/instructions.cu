// SPDX-License-Identifier: GPL-3.0-or-later
// PTX instructions, each against its definition in plain C++; then memory and calls.
#include <cuda_fp16.h>

#include "kernel-test.h"

using u64 = unsigned long long;
using s64 = long long;

__constant__ u64 awkward[16] = {0,          1,          2,          31,
                                32,         0x7f,       0x8000,     0x7fffffff,
                                0x80000000, 0xffffffff, 1ull << 32, 0x123456789abcdef,
                                1ull << 63, ~0ull >> 1, ~0ull - 6,  ~0ull};
__constant__ double reals[16] = {0.0, -0.0, 0.5,  -1.5, 2.5,   1 / 3.0,  65519.0,   65520.0,
                                 3e9, -3e9, 1e19, 1e-6, 1e-40, INFINITY, -INFINITY, NAN};

#define ASM(type, text, ...) \
  [&] {                      \
    type r;                  \
    asm(text : __VA_ARGS__); \
    return r;                \
  }()
#define WORD(text, ...) ASM(unsigned, text, "=r"(r) : __VA_ARGS__)
#define LONG(text, ...) ASM(u64, text, "=l"(r) : __VA_ARGS__)

template <class T>
__device__ T field(T value, unsigned position, unsigned length, bool with_sign) {
  constexpr unsigned top = 8 * sizeof(T) - 1;
  const T sign = with_sign && length > 0 ? value >> min(position + length - 1, top) & 1 : 0;
  T result = 0;
#pragma unroll 1
  for (unsigned i = 0; i <= top; ++i) {
    result |= (i < length && position + i <= top ? value >> (position + i) & 1 : sign) << i;
  }
  return result;
}

TEST(integers, 1, 16, 16) {
  const u64 x = awkward[threadIdx.x], y = awkward[threadIdx.y];
  const unsigned a = x, b = y;
  const int i = a, j = b;
  const __int128 wide = __int128(s64(x)) * s64(y);
  EXPECT(__mul64hi(x, y) == s64(wide >> 64) && __mulhi(i, j) == s64(i) * j >> 32);
  EXPECT(__umul64hi(x, y) == u64(wide >> 64) + (s64(x) < 0 ? y : 0) + (s64(y) < 0 ? x : 0));
  EXPECT(LONG("mad.wide.s32 %0, %1, %2, %3;", "r"(a), "r"(b), "l"(y)) == s64(i) * j + y);
  EXPECT(__umul24(a, b) == (a & 0xffffff) * (b & 0xffffff));
  EXPECT(__usad(a, b, 3) == (a > b ? a - b : b - a) + 3);
  EXPECT(int(WORD("add.sat.s32 %0, %1, %2;", "r"(a), "r"(b))) ==
         max(min(s64(i) + j, 0x7fffffffll), -0x80000000ll));
  EXPECT(LONG("{.reg .b32 l, h; sub.cc.u32 l, %1, %2; subc.u32 h, 0, 0; mov.b64 %0, {l, h};}",
              "r"(a), "r"(b)) == u64(a) - b);
  EXPECT(LONG("{.reg .b32 l, h; mad.lo.cc.u32 l, %1, %2, %1; madc.hi.u32 h, %1, %2, 0; mov.b64 %0, "
              "{l, h};}",
              "r"(a), "r"(b)) == u64(a) * b + a);
  if (y != 0) EXPECT(x / y * y + LONG("rem.u64 %0, %1, %2;", "l"(x), "l"(y)) == x);
  if (j != 0 && j != -1) EXPECT(i / j == int(double(i) / j));
  EXPECT(WORD("shl.b32 %0, %1, %2;", "r"(a), "r"(b)) == (b < 32 ? a << b : 0));
  EXPECT(LONG("shr.s64 %0, %1, %2;", "l"(x), "r"(b)) == u64(s64(x) >> min(b, 63)));
  EXPECT(__funnelshift_l(a, ~a, b) == unsigned((u64(~a) << 32 | a) << (b & 31) >> 32));
  EXPECT(__funnelshift_rc(a, ~a, b) == unsigned((u64(~a) << 32 | a) >> min(b, 32)));
  EXPECT(WORD("bfe.s32 %0, %1, %2, %3;", "r"(a), "r"(t % 37), "r"(t % 35)) ==
         field(a, t % 37, t % 35, true));
  EXPECT(LONG("bfe.u64 %0, %1, %2, %3;", "l"(x), "r"(t % 67), "r"(t % 69)) ==
         field(x, t % 67, t % 69, false));
  EXPECT(WORD("bfi.b32 %0, %1, %2, 28, 8;", "r"(a), "r"(b)) == (a << 28 | (b & 0xfffffff)));
  EXPECT(WORD("bfi.b32 %0, %1, %2, 4, 9;", "r"(a), "r"(b)) == ((a & 511) << 4 | (b & ~0x1ff0u)));
  EXPECT(WORD("bfe.s32 %0, %1, 20, 7;", "r"(a)) == unsigned(i << 5 >> 25));
  EXPECT(LONG("bfe.u64 %0, %1, 30, 11;", "l"(x)) == (x >> 30 & 2047));
  EXPECT(WORD("bfind.s32 %0, %1;", "r"(a)) == 31u - __clz(i < 0 ? ~i : i));
  EXPECT(__popcll(x) == __popc(a) + __popc(x >> 32) && __brev(a) == __brevll(x) >> 32);
  EXPECT(__ffsll(x) == (x ? __popcll(x ^ (x - 1)) : 0) &&
         __clzll(x) == (x >> 32 ? __clz(x >> 32) : 32 + __clz(a)));
  EXPECT(WORD("prmt.b32 %0, %1, %2, 0xb470;", "r"(a), "r"(b)) ==
         ((a & 0xff) | (b >> 24) << 8 | (b & 0xff) << 16 | (i < 0 ? 0xff000000 : 0)));
  EXPECT(WORD("lop3.b32 %0, %1, %2, %3, 0xca;", "r"(a), "r"(b), "r"(t)) == ((a & b) | (~a & t)));
  EXPECT(WORD("set.hs.u32.u32 %0, %1, %2;", "r"(a), "r"(b)) == (a >= b ? ~0u : 0));
  EXPECT(WORD("slct.b32.s32 %0, 5, 6, %1;", "r"(a)) == (i >= 0 ? 5 : 6));
  EXPECT(WORD("{.reg .pred p, q; setp.eq.u32 q, %1, 0; setp.lt.or.s32 p|q, %1, %2, !q; selp.b32 "
              "%0, 1, 0, p; @q add.u32 %0, %0, 2;}",
              "r"(a), "r"(b)) == (a       ? 3
                                  : j > 0 ? 1
                                          : 2));
  EXPECT(WORD("cvt.sat.u8.s32 %0, %1;", "r"(a)) == max(min(i, 255), 0));
  EXPECT(LONG("cvt.s64.s8 %0, %1;", "r"(a)) == u64((signed char)a));
  const short g = a, h = b;
  EXPECT(ASM(short, "mul.hi.s16 %0, %1, %2;", "=h"(r) : "h"(g), "h"(h)) == g * h >> 16);
  EXPECT(ASM(short, "{add.s16 %0, %1, %1; shr.u16 %0, %0, 3;}", "=h"(r)
             : "h"(g)) == (2 * a & 0xffff) >> 3);
}

TEST(floating_point, 1, 16, 16) {
  const double x = reals[threadIdx.x], y = reals[threadIdx.y];
  const float a = x, b = y;
  if (isfinite(a) && isfinite(b)) {
    const double exact = double(a) * b;
    EXPECT(__fmul_rd(a, b) <= exact && exact <= __fmul_ru(a, b));
    EXPECT(__fmul_rz(a, b) == __double2float_rz(exact) &&
           __fmaf_rd(a, b, 0) == __double2float_rd(exact));
    EXPECT(__dadd_ru(x, y) == -__dadd_rd(-x, -y));
    EXPECT(floor(x) <= x && x < floor(x) + 1 + fabs(x) * 1e-15 && ceil(x) == -floor(-x));
    EXPECT(trunc(x) == copysign(floor(fabs(x)), x));
  }
  if (isnan(x)) {
    EXPECT(__float2int_rz(a) == 0 && (isnan(y) || (fmin(x, y) == y && fmaxf(b, a) == b)));
    EXPECT(!(x <= y) && x != y && __saturatef(a) == 0 && isnan(__half2float(__float2half(a))));
  } else {
    EXPECT(__double2int_rz(x) == (x >= 3e9 ? 0x7fffffff : x <= -3e9 ? -0x80000000ll : s64(x)));
    EXPECT(__float2ull_ru(a) == (a <= 0 ? 0 : isinf(a) ? ~0ull : u64(ceilf(a))));
    EXPECT(__saturatef(a) == (a < 0 ? 0 : a > 1 ? 1 : a));
    EXPECT(__half2float(__float2half_rd(a)) <= a && a <= __half2float(__float2half_ru(a)));
  }
  if (t != 0) return;
  EXPECT(signbit(fmin(reals[0], reals[1])) && !signbit(fmax(reals[1], reals[0])));
  EXPECT(rint(reals[2]) == 0 && rint(reals[3]) == -2 && __double2int_rn(reals[4]) == 2);
  EXPECT(__ddiv_rd(1, 3 + x) < __ddiv_ru(1, 3 + x) && __fsqrt_rd(2 + a) < __fsqrt_ru(2 + a));
  EXPECT(__ull2float_rz(awkward[15]) == 0x1.fffffep63f && __ll2double_rn(awkward[13]) == 0x1p63);
  const auto half_bits = [](int i) { return __half_as_ushort(__double2half(reals[i])); };
  EXPECT(half_bits(1) == 0x8000 && half_bits(5) == 0x3555 && half_bits(6) == 0x7bff);
  EXPECT(half_bits(7) == 0x7c00 && half_bits(11) == 17);
  EXPECT(__half2float(__ushort_as_half(opaque(17))) == 17 * 0x1p-24f);
  const float tiny = reals[12];
  EXPECT(tiny > 0 && ASM(float, "add.ftz.f32 %0, %1, %1;", "=f"(r) : "f"(tiny)) == 0);
  EXPECT(WORD("{.reg .pred p; testp.subnormal.f32 p, %1; selp.b32 %0, 1, 0, p;}", "f"(tiny)));
}

__device__ int table[4] = {10, 20, 30, 40};
__device__ int* third = &table[2];

__device__ __noinline__ int exchange(int* generic, int value) {
  const int old = *generic;
  *generic = value;
  return old;
}

TEST(state_spaces, 2, 33, 1) {
  __shared__ int in_shared[33];
  int in_local[8];
  int* in_global = (int*)&s->words[blockIdx.x * 33 + t];
  for (int i = 0; i < 8; ++i) in_local[i] = i;
  in_shared[t] = 5;
  int* chosen = t % 3 == 0 ? &in_shared[t] : t % 3 == 1 ? &in_local[opaque(5)] : in_global;
  EXPECT(__isShared(chosen) == (t % 3 == 0) && __isLocal(chosen) == (t % 3 == 1));
  EXPECT(exchange(chosen, -t) == (t % 3 == 2 ? 0 : 5));
  EXPECT((t % 3 == 0 ? in_shared[t] : t % 3 == 1 ? in_local[5] : *in_global) == -t);
  EXPECT(*third == 30 && __ldg(&table[t % 4]) == 10 + t % 4 * 10);
}

__device__ bool operator==(int2 a, int2 b) { return a.x == b.x && a.y == b.y; }
__device__ bool operator==(double2 a, double2 b) { return a.x == b.x && a.y == b.y; }
__device__ bool operator==(int4 a, int4 b) {
  return a.x == b.x && a.y == b.y && a.z == b.z && a.w == b.w;
}

// Neighbouring, reversed, strided and equal addresses, with the last warp only partly used.
template <class T, int stride>
__device__ void copy_through(Scratch* s, unsigned t, T* memory, T (*make)(int)) {
  __syncthreads();
  if (t % 11 != 3) memory[t * stride] = make(t);
  __syncthreads();
  for (const unsigned from : {t, 69 - t, t / 8 * 8, opaque(5)}) {
    if (from % 11 == 3) continue;
    const T got = memory[from * stride], wanted = make(from);
    EXPECT(got == wanted);
  }
}

__device__ __forceinline__ void copy_all(Scratch* s, unsigned t, void* memory) {
  copy_through<short, 1>(s, t, (short*)memory, [](int i) { return short(-i); });
  copy_through<float, 1>(s, t, (float*)memory, [](int i) { return i + 0.5f; });
  copy_through<float, 5>(s, t, (float*)memory, [](int i) { return i - 0.25f; });
  copy_through<double, 1>(s, t, (double*)memory, [](int i) { return i / 3.0; });
  copy_through<double, 3>(s, t, (double*)memory, [](int i) { return i / 7.0; });
  copy_through<int2, 1>(s, t, (int2*)memory, [](int i) { return int2{i, -i}; });
  copy_through<int4, 1>(s, t, (int4*)memory, [](int i) { return int4{i, -i, 3 * i, ~i}; });
  copy_through<double2, 1>(s, t, (double2*)memory, [](int i) {
    return double2{1.0 * i, -2.0 * i};
  });
}

TEST(access_patterns, 1, 70, 1) {
  __shared__ double2 in_shared[128];
  copy_all(s, t, in_shared);
  copy_all(s, t, &s->words[2]);
  float narrow[7];
  double wide[7];
  for (unsigned i = 0; i < opaque(7); ++i) narrow[(i + t) % 7] = wide[(i + t) % 7] = 8 * t + i;
  if (t % 3 != 0) EXPECT(narrow[(t + 2) % 7] == 8 * t + 2 && wide[(t + 5) % 7] == 8 * t + 5);
}

struct Record {
  char tag;
  short small;
  float values[3];
  double large;
};

__device__ __noinline__ Record advance(Record record, signed char step, unsigned index) {
  record.tag += step;
  record.small *= step;
  record.values[index] += record.large;
  return record;
}

__device__ __noinline__ unsigned fibonacci(unsigned n) {
  return n < 2 ? n : fibonacci(n - 1) + opaque(fibonacci(n - 2));
}

__device__ __noinline__ int sum_on_stack(int n) {
  int* values = (int*)alloca(n * sizeof(int));
  for (int i = 0; i < n; ++i) exchange(&values[i], i);
  int sum = n > 1 ? sum_on_stack(n / 2) : 0;
  for (int i = 0; i < n; ++i) sum += values[i];
  return sum;
}

TEST(calls, 2, 48, 1) {
  const Record next = advance({'b', short(t), {1, 2, 3}, 0.5}, -1, t % 3);
  EXPECT(next.tag == 'a' && next.small == -int(t) && next.values[t % 3] == t % 3 + 1.5f);
  unsigned low = 0, high = 1;
  for (unsigned i = 0; i < t % 12; ++i) high += low, low = high - low;
  EXPECT(fibonacci(t % 12) == low);
  int expected = 0;
  for (int n = t + 1; n > 0; n /= 2) expected += n * (n - 1) / 2;
  EXPECT(sum_on_stack(t + 1) == expected);
}

TEST(special_registers, 3, 5, 9) {
  EXPECT(WORD("mov.u32 %0, %%laneid;", "r"(0)) == t % 32 && blockDim.y == 9 && gridDim.x == 3);
  EXPECT(WORD("mov.u32 %0, %%lanemask_lt;", "r"(0)) == (1u << t % 32) - 1);
  EXPECT(WORD("{t: .branchtargets a, b; mov.u32 %0, 7; brx.idx %1, t; a: add.u32 %0, %0, 1; b:}",
              "r"(t % 2)) == 8 - t % 2);
  const s64 start = clock64();
  EXPECT(clock64() >= start);
}

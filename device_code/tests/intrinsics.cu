// CUDA's intrinsics against values from its documentation. A failed check stores its line.
#include <cooperative_groups.h>
#include <math_constants.h>

#define CHECK(...) ((__VA_ARGS__) ? 0 : atomicExch(failed, __LINE__))
#define NEAR(value, expected) CHECK(fabs((value) - (expected)) < 1e-5)

static_assert(alignof(float4) == 16 && alignof(double4) == 16 && alignof(short2) == 4);
static_assert(sizeof(float3) == 12 && sizeof(uchar3) == 3 && sizeof(dim3) == 12);

// `one` is 1, which the compiler does not know.
extern "C" __global__ void integers(int *failed, int one) {
  unsigned zero = one - 1, top = one << 31;
  CHECK(__popc(~zero) == 32 && __popcll(~0ull * one) == 64);
  CHECK(__clz(zero) == 32 && __clz(one) == 31 && __clzll(zero) == 64);
  CHECK(__ffs(zero) == 0 && __ffs(top) == 32 && __ffsll(1ll << 40 * one) == 41);
  CHECK(__brev(one) == top && __brevll(2 * one) == 1ull << 62);
  CHECK(__mul24(0x7fffffff * one, 3) == -3 && __umul24(0x1000002 * one, 3) == 6);
  CHECK(__mulhi(-one, 2) == -1 && __umulhi(top, 6) == 3);
  CHECK(__mul64hi(-one, 2) == -1 && __umul64hi(~0ull * one, 4) == 3);
  CHECK(__hadd(INT_MAX * one, INT_MAX) == INT_MAX && __rhadd(one, 2) == 2 && __uhadd(top, top) == top);
  CHECK(__sad(-one, 4, 10) == 15 && __usad(one, 4, 10) == 13);
  CHECK(__funnelshift_l(top, 1, 33) == 3 && __funnelshift_r(2, one, 1) == top + 1);
  CHECK(__funnelshift_lc(7, 9, 40 * one) == 7 && __funnelshift_rc(7, 9, 40 * one) == 9);
  CHECK(__byte_perm(0x33221100 * one, 0x77665544, 0x1706) == 0x11770066);
  CHECK(__dp4a(int(0xff020304) * one, 0x05010101, 100) == 104);
  CHECK(min(-one, 1u) == 1 && max(one, 2.5f) == 2.5f && min(NAN, 1.0 * one) == 1);
  CHECK(abs(-one) == 1 && abs(-5ll * one) == 5 && std::abs(-1.5f * one) == 1.5f);
}

extern "C" __global__ void reals(int *failed, int unit) {
  float one = unit, sine, cosine;
  int exponent;
  CHECK(__float_as_int(one) == 0x3f800000 && __uint_as_float(unit << 30) == 2);
  CHECK(__hiloint2double(__double2hiint(0.1 * one), __double2loint(0.1 * one)) == 0.1);
  CHECK(__float2int_rn(2.5f * one) == 2 && __float2int_ru(2.1f * one) == 3);
  CHECK(__float2int_rd(-2.1f * one) == -3 && __double2ll_rz(-2.9 * one) == -2);
  CHECK(__float2int_rz(1e20f * one) == INT_MAX && __float2uint_rn(-one) == 0);
  CHECK(__saturatef(2 * one) == 1 && __saturatef(-one) == 0 && __saturatef(CUDART_NAN_F * one) == 0);
  float near = one + 0x1p-12f;
  CHECK(__fadd_rn(__fmul_rn(near, near), -1) == 0x1p-11f && __fmaf_rn(near, near, -1) > 0x1p-11f);
  NEAR(__expf(one), M_E), NEAR(__exp10f(one / 2), 3.16227766), NEAR(__powf(4 * one, 0.5f), 2);
  NEAR(__logf(2 * one), M_LN2), NEAR(__log10f(100 * one), 2), NEAR(__fdividef(one, 8), 0.125);
  NEAR(__sinf(one), 0.84147098), NEAR(__cosf(one), 0.54030231), NEAR(__tanf(one), 1.55740772);
  NEAR(rcbrtf(8 * one), 0.5), NEAR(norm3df(one, 2, 2), 3), NEAR(normcdf(1.0 * one), 0.84134475);
  sincospif(1e6f + one / 4, &sine, &cosine);
  NEAR(sine, M_SQRT1_2), NEAR(cosine, M_SQRT1_2), NEAR(sinpi(-one / 6), -0.5);
  CHECK(sinpif(one) == 0 && cospif(one) == -1 && cospi(1.5 * one) == 0 && sinpi(1.5 * one) == -1);
  static_assert(sizeof exp(one) == 4 && sizeof rsqrt(one) == 4 && sizeof pow(one, one) == 4);
  CHECK(frexp(12 * one, &exponent) == 0.75f && exponent == 4 && isinf(CUDART_INF_F * one));
}

// For a block of 64 threads.
extern "C" __global__ void atomics(int *failed, int) {
  __shared__ int sum, least, bits, word;
  __shared__ unsigned up, down;
  __shared__ double real;
  __shared__ float swapped;
  int me = threadIdx.x;
  if (me == 0)
    sum = least = bits = word = up = down = real = swapped = 0;
  __syncthreads();
  atomicSub(&sum, me), atomicMin(&least, -me), atomicXor_block(&bits, me + 1), atomicAdd(&real, 0.5);
  atomicInc(&up, 9), atomicDec(&down, 9);
  int winners = __syncthreads_count(atomicCAS(&word, 0, me + 1) == 0);
  CHECK(__syncthreads_count(atomicExch(&swapped, 1.5f) == 0) == 1 && winners == 1);
  CHECK(sum == -2016 && least == -63 && bits == 64 && real == 32 && up == 4 && down == 6);
  CHECK(__syncthreads_or(me == 63) && !__syncthreads_and(me < 63) && __syncthreads_and(me < 64));
}

// For a block of 64 threads: two warps, even on a device whose wave holds them both.
extern "C" __global__ void warps(int *failed, int) {
  const unsigned all = 0xffffffff;
  int me = threadIdx.x, lane = me % 32, warp = me / 32, same;
  CHECK(__shfl_sync(all, me, 35) == 32 * warp + 3);
  CHECK(__shfl_sync(all, me * 1.5, 1, 8) == (me / 8 * 8 + 1) * 1.5);
  CHECK(__shfl_up_sync(all, me, 3, 16) == (me % 16 < 3 ? me : me - 3));
  CHECK(__shfl_down_sync(all, me, 5) == (lane > 26 ? me : me + 5));
  CHECK(__shfl_xor_sync(all, me, 8, 8) == (me & ~8));
  CHECK(__ballot_sync(all, lane == warp) == 1u << warp);
  CHECK(__any_sync(all, me == 40) == warp);
  CHECK(__all_sync(all, me != 40) == !warp);
  CHECK(__match_any_sync(all, me % 4) == 0x11111111u << me % 4);
  CHECK(__match_all_sync(all, warp * lane, &same) == (warp ? 0 : all) && same == !warp);
  CHECK(__reduce_add_sync(all, me) == 496 + 1024 * warp);
  if (lane < 4)
    CHECK(__reduce_max_sync(0xf, me) == 32 * warp + 3);
  __shared__ int cells[64];
  cells[me] = me;
  __syncwarp();
  CHECK(cells[me ^ 31] == (me ^ 31));
  auto tile = cooperative_groups::tiled_partition<8>(cooperative_groups::this_thread_block());
  CHECK(tile.shfl(me, 7) == (me | 7) && tile.meta_group_rank() == threadIdx.x / 8);
  CHECK(tile.ballot(me % 8 == 2) == 4);
}

// Kernels in C++, with templates and the standard library.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <complex>
#include <cstdint>
#include <functional>
#include <gpuintrin.h>
#include <limits>
#include <numbers>
#include <numeric>
#include <optional>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>

static std::uint32_t item() { return __gpu_block_id(0) * __gpu_num_threads(0) + __gpu_thread_id(0); }

template <class T> __gpu_kernel void axpy(T *y, const T *x, T a) {
  static_assert(std::is_floating_point_v<T>);
  y[item()] += a * x[item()];
}
template __gpu_kernel void axpy<float>(float *, const float *, float);
template void axpy(double *, const double *, double);

namespace blocks {
struct Largest {
  int operator()(int a, int b) const { return std::max(a, b); }
};

struct Affine {
  std::int8_t offset;
  std::int16_t factor;
};

// The empty and the small struct are where a kernel's arguments differ from a function's.
template <class T, class Combine, int Size>
__gpu_kernel void reduce(T *results, Combine combine, Affine affine, const T *values) {
  static __gpu_local T shared[Size];
  std::uint32_t me = __gpu_thread_id(0);
  shared[me] = values[item()] * affine.factor + affine.offset;
  for (std::uint32_t half = Size / 2; half; half /= 2) {
    __gpu_sync_threads();
    if (me < half)
      shared[me] = combine(shared[me], shared[me + half]);
  }
  if (me == 0)
    results[__gpu_block_id(0)] = shared[0];
}
template void reduce<int, Largest, 128>(int *, Largest, Affine, const int *);
} // namespace blocks

extern "C" {
__gpu_kernel void median_filter(int *medians, const int *values) {
  std::array<int, 9> window;
  std::copy_n(values + item(), window.size(), window.begin());
  std::sort(window.begin(), window.end());
  medians[item()] = window[4];
}

__gpu_kernel void fourier(std::complex<float> *spectrum, const float *signal, std::uint32_t count) {
  std::complex<float> sum;
  for (std::uint32_t i = 0; i < count; i++)
    sum += signal[i] * std::polar(1.0f, -2 * std::numbers::pi_v<float> * (i * item() % count) / count);
  spectrum[item()] = sum / std::sqrt(std::complex<float>(count));
}

__gpu_kernel void softmax(float *values, std::uint32_t width) {
  std::span row(values + item() * width, width);
  float top = *std::max_element(row.begin(), row.end());
  std::transform(row.begin(), row.end(), row.begin(), [=](float x) { return std::exp(x - top); });
  float sum = std::accumulate(row.begin(), row.end(), 0.0f, std::plus<>());
  for (float &x : row)
    x /= sum;
}

// Where a ray from the origin along x enters the box, or infinity.
__gpu_kernel void ray_box(float *distances, const std::array<float, 4> *boxes) {
  auto enter = [](std::tuple<float, float, float, float> box) -> std::optional<float> {
    auto [x0, y0, x1, y1] = box;
    auto [low, high] = std::minmax(y0, y1);
    if (low > 0 || high < 0 || std::max(x0, x1) < 0)
      return std::nullopt;
    return std::max(std::min(x0, x1), 0.0f);
  };
  auto box = std::apply([](auto... sides) { return std::make_tuple(sides...); }, boxes[item()]);
  distances[item()] = enter(box).value_or(std::numeric_limits<float>::infinity());
}

// The bucket of each key among sorted bounds, after a mix of its bits.
__gpu_kernel void bucket(std::uint32_t *keys, const std::uint32_t *bounds, std::uint32_t count) {
  std::uint32_t key = std::rotl(keys[item()], 13) * std::popcount(keys[item()]);
  keys[item()] = std::upper_bound(bounds, bounds + count, key) - bounds;
}
}

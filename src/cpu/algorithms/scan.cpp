// Running sums and integral images. Work is cut into pieces by size alone, so the thread count changes no result.

#include <algorithm>
#include <span>

#include "algorithms/scan_spec.hpp"
#include "base/element.hpp"
#include "base/math.hpp"
#include "base/parallel.hpp"
#include "base/shape.hpp"
#include "cpu/algorithm.hpp"
#include "cpu/rows.hpp"

namespace onepass::cpu {
namespace {
using algorithms::Accumulator;
using algorithms::ScanSpec;

constexpr i64 piece_pixels = 2048;
/// A longer row is shared among threads.
constexpr i64 stretch_pixels = 1 << 20;

/// One plane of one item, whose elements are read and written as sums.
template <class Sum>
class Plane {
 public:
  Plane(const plan::Call& call, i64 index)
      : size(call.inputs[0].shape.size()),
        channels(call.inputs[0].shape.channels / plane_count(call.inputs[0].shape)),
        spec(call.options.get<ScanSpec>()),
        input_(call.inputs[0]),
        output_(call.outputs[0]),
        item_(index / plane_count(input_.shape)),
        plane_(static_cast<int>(index % plane_count(input_.shape))) {}

  const Size size;
  const i64 channels;
  const ScanSpec spec;

  void load(i64 x, i64 y, std::span<Sum> terms) const {
    visit_type(input_.shape.type, [&]<class T>(T) {
      const T* row = input_.row<T>(y, item_, plane_) + x * channels;
      std::transform(row, row + terms.size(), terms.begin(), [squares = spec.squares](T element) {
        if constexpr (is_half<T>) {
          return algorithms::scan_term<Sum>(widen(element), squares);
        } else {
          return algorithms::scan_term<Sum>(element, squares);
        }
      });
    });
  }

  void store(i64 x, i64 y, std::span<const Sum> sums) const {
    visit_type(output_.shape.type, [&]<class T>(T) {
      if constexpr (sizeof(T) >= 4)
        std::ranges::transform(sums, output_.row<T>(y, item_, plane_) + x * channels, algorithms::scan_result<T, Sum>);
    });
  }

  /// Null unless the input's elements are bytes, and the terms as they are.
  const u8* byte_row(i64 y) const {
    return input_.shape.type == Type::u8 && !spec.squares ? input_.row<u8>(y, item_, plane_) : nullptr;
  }

  /// Null unless the result's elements are the sums as they are.
  Sum* result_row(i64 y) const {
    const bool alike = is_integer(output_.shape.type) && size_of(output_.shape.type) == sizeof(Sum);
    return alike ? output_.row<Sum>(y, item_, plane_) : nullptr;
  }

 private:
  const plan::Tensor& input_;
  const plan::Tensor& output_;
  i64 item_;
  int plane_;
};

template <class Sum>
using Carry = std::array<Sum, max_parts>;

template <class Sum>
void accumulate(std::span<Sum> values, i64 channels, Carry<Sum>& carry, bool exclusive) {
  for (i64 c = 0; c < channels; ++c) {
    Sum sum = carry[c];
    for (i64 k = c; k < std::ssize(values); k += channels) {
      const Sum before = sum;
      sum += values[k];
      values[k] = exclusive ? before : sum;
    }
    carry[c] = sum;
  }
}

/// Gives the sums at the stretch's end.
template <class Sum>
Carry<Sum> scan_stretch(const Plane<Sum>& plane, i64 y, i64 stretch, Carry<Sum> carry, bool stores) {
  std::array<Sum, piece_pixels> buffer;
  const i64 step = piece_pixels / plane.channels;
  const i64 end = std::min((stretch + 1) * stretch_pixels, plane.size.width);
  for (i64 x = stretch * stretch_pixels; x < end; x += step) {
    const std::span<Sum> values = std::span(buffer).first(std::min(step, end - x) * plane.channels);
    plane.load(x, y, values);
    accumulate(values, plane.channels, carry, plane.spec.exclusive);
    if (stores) plane.store(x, y, values);
  }
  return carry;
}

struct Rows {
  template <class Sum>
  static void scan(const Plane<Sum>& plane) {
    const i64 stretches = ceil_div(plane.size.width, stretch_pixels);
    in_parallel(i64{0}, plane.size.height, [&](i64 y) {
      if (stretches == 1) return static_cast<void>(scan_stretch(plane, y, 0, {}, true));
      std::vector<Carry<Sum>> starts(stretches);
      in_parallel(i64{1}, stretches, [&](i64 k) { starts[k] = scan_stretch(plane, y, k - 1, {}, false); });
      for (i64 k = 1; k < stretches; ++k)
        std::ranges::transform(starts[k], starts[k - 1], starts[k].begin(), std::plus());
      in_parallel(i64{0}, stretches, [&](i64 k) { scan_stretch(plane, y, k, starts[k], true); });
    });
  }
};

struct Columns {
  template <class Sum>
  static void scan(const Plane<Sum>& plane) {
    in_parallel(i64{0}, plane.size.width, piece_pixels, [&](i64 x) {
      std::vector<Sum> sums(std::min(piece_pixels, plane.size.width - x) * plane.channels);
      std::vector<Sum> terms(sums.size());
      for (i64 y = 0; y < plane.size.height; ++y) {
        if (plane.spec.exclusive) plane.store(x, y, sums);
        plane.load(x, y, terms);
        std::ranges::transform(sums, terms, sums.begin(), std::plus());
        if (!plane.spec.exclusive) plane.store(x, y, sums);
      }
    });
  }
};

struct Area {
  template <class Sum>
  static void add_running_sums(Sum* __restrict sums, const Sum* __restrict terms, i64 count, i64 step) {
    Sum sum{};
#pragma GCC unroll 8
    for (i64 k = 0; k < count; ++k) {
      sum += terms[k * step];
      sums[k * step] += sum;
    }
  }

  static void scan_in_result(const Plane<u32>& plane) {
    const i64 step = plane.channels;
    const i64 count = plane.size.width * step;
    std::vector<u32> widened(plane.byte_row(0) != nullptr ? 0 : count);
    const AddRunningSums add = find_add_running_sums(widened.empty());
    for (i64 y = 0; y < plane.size.height; ++y) {
      if (!widened.empty()) plane.load(0, y, widened);
      const void* terms = widened.empty() ? static_cast<const void*>(plane.byte_row(y)) : widened.data();
      add(std::fill_n(plane.result_row(y + 1), step, 0), plane.result_row(y) + step, terms, count,
          static_cast<int>(step));
    }
  }

  template <class Sum>
  static void scan(const Plane<Sum>& plane) {
    std::vector<Sum> sums((plane.size.width + 1) * plane.channels);
    plane.store(0, 0, sums);
    if constexpr (std::is_same_v<Sum, u32>) {
      if (plane.result_row(0) != nullptr && plane.channels <= max_channels) return scan_in_result(plane);
    }
    std::vector<Sum> row(sums.size());
    for (i64 y = 0; y < plane.size.height; ++y) {
      plane.load(0, y, std::span(row).subspan(plane.channels));
      for (i64 c = 0; c < plane.channels; ++c)
        add_running_sums(&sums[c], &row[c], plane.size.width + 1, plane.channels);
      plane.store(0, y + 1, sums);
    }
  }
};

template <class Direction>
void scan(const plan::Call& call) {
  const Shape& shape = call.inputs[0].shape;
  in_parallel(i64{0}, shape.items * plane_count(shape), [&](i64 index) {
    switch (call.options.get<ScanSpec>().accumulator) {
      case Accumulator::bits32: return Direction::scan(Plane<u32>(call, index));
      case Accumulator::bits64: return Direction::scan(Plane<std::uint64_t>(call, index));
      case Accumulator::bits128: return Direction::scan(Plane<i128>(call, index));
      default: return Direction::scan(Plane<f64>(call, index));
    }
  });
}

const Algorithm rows("scan_rows", scan<Rows>);
const Algorithm columns("scan_columns", scan<Columns>);
const Algorithm area("integral", scan<Area>);

}  // namespace
}  // namespace onepass::cpu


#include <cmath>

#include "algorithms/rings.hpp"
#include "base/element.hpp"
#include "base/parallel.hpp"
#include "base/shape.hpp"
#include "cpu/algorithm.hpp"

namespace onepass::cpu {
namespace {
using algorithms::RingTotals;
using plan::Tensor;

template <class T>
T& element(const Tensor& tensor, i64 x, i64 y, i64 item, int channel) {
  return *reinterpret_cast<T*>(tensor.row<std::byte>(y, item, channel) +
                               x * (pixel_step(tensor.shape) + tensor.strides.gap));
}

template <class T>
RingTotals totals_of_ring(const plan::Call& call, int ring, i64 item, int channel) {
  const auto number = [&](int slot) { return static_cast<double>(call.numbers[slot]); };
  const algorithms::Rings rings{number(0), number(1), number(2), number(3), number(4)};
  const Tensor& input = call.inputs[0];
  const auto height = static_cast<int>(input.shape.height);
  const int band_rows = algorithms::ring_band_rows(height);
  const auto root = [](double squared) { return std::sqrt(squared); };
  const auto add_row = [&](RingTotals& band, int y) {
    const algorithms::RingRow row = ring_row(rings, ring, y, static_cast<int>(input.shape.width), root);
    for (int index = 0; index < row.count; ++index) {
      const int x = row.column(index);
      if (call.inputs.size() > 1 && element<u8>(call.inputs[1], x, y, item, 0) == 0) continue;
      if constexpr (is_half<T>) {
        band.add(widen(element<T>(input, x, y, item, channel)));
      } else {
        band.add(static_cast<double>(element<T>(input, x, y, item, channel)));
      }
    }
  };
  const int group_rows = algorithms::ring_group_bands * band_rows;
  RingTotals totals;
  for (int first = 0; first < height; first += group_rows) {
    RingTotals group;
    for (int top = first; top < std::min(first + group_rows, height); top += band_rows) {
      RingTotals band;
      for (int y = top; y < std::min(top + band_rows, height); ++y) add_row(band, y);
      group.merge(band);
    }
    totals.merge(group);
  }
  return totals;
}

void radial_profile(const plan::Call& call) {
  const Shape& shape = call.inputs[0].shape;
  const auto total = visit_type(shape.type, []<class T>(T) { return totals_of_ring<T>; });
  const std::vector<Tensor>& outputs = call.outputs;
  const i64 rings = std::ranges::find(outputs, true, &Tensor::present)->shape.width;
  in_parallel(i64{0}, rings * shape.items, [&](i64 index) {
    const i64 ring = index % rings;
    const i64 item = index / rings;
    for (int c = 0; c < shape.channels; ++c) {
      const RingTotals totals = total(call, static_cast<int>(ring), item, c);
      if (outputs[0]) element<i64>(outputs[0], ring, 0, item, c) = static_cast<i64>(totals.count);
      if (outputs[1]) element<f64>(outputs[1], ring, 0, item, c) = totals.mean();
      if (outputs[2]) element<f64>(outputs[2], ring, 0, item, c) = std::sqrt(totals.variance());
    }
  });
}

const Algorithm algorithm("radial_profile", radial_profile);

}  // namespace
}  // namespace onepass::cpu

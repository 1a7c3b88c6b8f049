// Large medians of 8-bit images.
#include "texts/byte_median.hpp"

#include "algorithms/slide_rules.hpp"
#include "base/element.hpp"
#include "base/math.hpp"
#include "cuda/algorithms/filter_text.hpp"
#include "cuda/kernels/median_walk.hpp"
#include "texts/median_walk.hpp"

namespace onepass::cuda {
namespace {

void byte_median(const plan::Call& call, Launcher& launcher) {
  const Shape& shape = call.inputs[0].shape;
  const Extents window = Extents::of(call.numbers);
  const Type count = holds(Type::u8, window.area())    ? Type::u8
                     : holds(Type::u16, window.area()) ? Type::u16
                                                       : Type::i32;
  const int threads = 4 / size_of(count) * warp_lanes;
  const u32 planes = plane_count(shape);
  const i64 blocks = ceil_div(shape.width * shape.channels / planes, threads) *
                     ceil_div(shape.height, median_band_rows(window.height())) * planes * shape.items;
  launcher.launch({texts::byte_median,
                   filter_definitions(shape, call.options.get<Border>()) +
                       fmt::format("using Count = {};\n{}", name_of(count), texts::median_walk),
                   "byte_median"},
                  {{blocks, 1, 1}, {threads, 1}}, argument_of(call.inputs[0]), argument_of(call.inputs.back()),
                  argument_of(call.outputs[0]), window, planes);
}

const Algorithm algorithm("byte_median", byte_median);

}  // namespace
}  // namespace onepass::cuda

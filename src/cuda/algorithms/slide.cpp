// Sums and extremes over a rectangle: one pass for small integers under windows of moderate size, otherwise two.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <optional>

#include "algorithms/slide_rules.hpp"
#include "base/math.hpp"
#include "base/shape.hpp"
#include "cuda/algorithms/filter_text.hpp"
#include "texts/slide_extremes.hpp"
#include "texts/slide_passes.hpp"
#include "texts/slide_strip.hpp"
#include "texts/slide_sums.hpp"

namespace onepass::cuda {
namespace {

constexpr int strip_pixels = warp_lanes * strip_run;

class Sliding {
 public:
  Sliding(const plan::Call& call, Launcher& launcher)
      : launcher_(launcher),
        in_(call.inputs[0]),
        out_(call.outputs[0]),
        colour_(argument_of(call.inputs.back())),
        shape_(in_.shape),
        spec_(call.options.get<SlideSpec>()),
        window_(Extents::of(call.numbers)),
        planes_(plane_count(shape_)),
        channels_(shape_.channels / plane_count(shape_)) {}

  void run() {
    if (const std::optional<StripLayout> layout = strip_layout()) {
      run_strips(*layout);
    } else {
      run_passes();
    }
  }

 private:
  Type total() const { return static_cast<Type>(spec_.total); }
  i64 images() const { return planes_ * shape_.items; }

  std::string definitions() const {
    return filter_definitions(shape_, static_cast<Border>(spec_.border)) +
           fmt::format("using Result = {};\nconstexpr Slide slide = Slide({});\n", name_of(out_.shape.type),
                       static_cast<int>(spec_.slide));
  }

  static bool is_aligned(const plan::Tensor& tensor) {
    const BufferArgument buffer = argument_of(tensor);
    const auto address = static_cast<i64>(reinterpret_cast<std::uintptr_t>(buffer.data));
    return (address | buffer.row | buffer.item | (tensor.shape.planar ? buffer.plane : 0)) % 16 == 0;
  }

  /// Tall bands read fewer rows to fill their first window, and short ones keep more warps busy.
  int band_rows(i64 strips) const {
    if (!adds(spec_.slide)) {
      constexpr int suffix_bytes = 14 * 1024;
      const int most = std::max(suffix_bytes / (strip_pixels * pixel_step(shape_)), pixel_step(shape_) <= 4 ? 12 : 8);
      return std::max(std::min(window_.height(), most) / 2 * 2, 1);
    }
    constexpr i64 warps_per_multiprocessor = 12;
    constexpr int least_rows = 8;
    constexpr int usual_rows = 24;
    const i64 filling =
        ceil_div(shape_.height * strips * images(), warps_per_multiprocessor * launcher_.multiprocessors());
    return static_cast<int>(std::clamp<i64>(filling, least_rows, std::max(usual_rows, window_.height())));
  }

  /// Nothing where strips do not apply.
  std::optional<StripLayout> strip_layout() const {
    constexpr int max_pixel_bytes = 8;
    constexpr int max_rereads = 16;
    const auto border = static_cast<Border>(spec_.border);
    if (!is_integer(shape_.type) || size_of(shape_.type) > 2 || total() == Type::i64 || border == Border::wrap ||
        channels_ > max_channels || pixel_step(shape_) > max_pixel_bytes || shape_.width < strip_run ||
        window_.area() == 1) {
      return std::nullopt;
    }
    // A strip must also hold the columns that a reflection brings in.
    const bool reflects = border == Border::reflect || border == Border::mirror;
    const auto halo =
        static_cast<int>(round_up(reflects ? std::max(window_.left, window_.right) + 1 : window_.left, strip_run));
    const int columns = (strip_pixels - halo - window_.right - 1) / strip_run * strip_run;
    if (columns < strip_pixels / 2) return std::nullopt;
    const i64 strips = ceil_div(shape_.width, columns);
    const int rows = band_rows(strips);
    if (!adds(spec_.slide) && window_.height() > max_rereads * rows) return std::nullopt;
    // Exact for dividends below 2^31 (Granlund and Montgomery).
    const auto area = static_cast<u32>(window_.area());
    const auto bits = static_cast<int>(std::bit_width(area - 1));
    return StripLayout{window_,
                       halo,
                       columns,
                       rows,
                       static_cast<u32>(strips),
                       static_cast<u32>(ceil_div(shape_.height, rows)),
                       planes_,
                       static_cast<u32>(ceil_div(i64{1} << (31 + bits), area)),
                       bits - 1};
  }

  void run_strips(const StripLayout& layout) {
    const bool sums = adds(spec_.slide);
    const Entry entry{sums ? texts::slide_sums : texts::slide_extremes,
                      definitions() +
                          fmt::format("constexpr bool aligned_loads = {}, aligned_stores = {};\n",
                                      is_aligned(in_) && shape_.width % strip_run == 0, is_aligned(out_)) +
                          texts::slide_strip,
                      "slide_strips"};
    const Grid grid{{images() * layout.strips * layout.bands, 1, 1},
                    {warp_lanes, 1},
                    sums ? 0 : layout.band_rows * strip_pixels * pixel_step(shape_)};
    launcher_.launch(entry, grid, argument_of(in_), colour_, argument_of(out_), layout);
  }

  void run_passes() {
    // What a thread holds of a row. The larger count leaves room for any window.
    constexpr int few = 8;
    constexpr int many = 24;
    const auto fits = [&](int held, int group) { return 2 * window_.width() * group <= held * block_threads; };
    const int held = fits(few, channels_) ? few : many;
    const int group = fits(held, channels_) ? channels_ : 1;
    const int segment = segment_rows(window_.height());
    const std::string text =
        definitions() + fmt::format("using Total = {};\nconstexpr int long_segments = {}, held = {}, group = {};\n",
                                    name_of(total()), segment > short_segment_rows, held, group);

    auto* totals = launcher_.scratch<std::byte>(shape_.elements() * size_of(total()));
    const i64 columns = ceil_div(shape_.width * channels_, column_pass_threads);
    launcher_.launch({texts::slide_passes, text, "slide_down"},
                     {{images() * columns * ceil_div(shape_.height, segment), 1, 1}, {column_pass_threads, 1}},
                     argument_of(in_), colour_, totals, window_, planes_);
    const i64 stretches = ceil_div(shape_.width, held * block_threads / group - (window_.width() - 1));
    launcher_.launch({texts::slide_passes, text, "slide_along"},
                     {{images() * shape_.height * stretches * (channels_ / group), 1, 1}}, totals, colour_,
                     argument_of(out_), window_, planes_);
  }

  Launcher& launcher_;
  const plan::Tensor& in_;
  const plan::Tensor& out_;
  BufferArgument colour_;
  const Shape& shape_;
  SlideSpec spec_;
  Extents window_;
  u32 planes_;
  int channels_;
};

const Algorithm algorithm("slide", [](const plan::Call& call, Launcher& launcher) { Sliding(call, launcher).run(); });

}  // namespace
}  // namespace onepass::cuda

// Sums and extremes over a rectangle. A task is one segment of rows, over one stretch of columns.

#include <hwy/base.h>

#include <algorithm>
#include <cstring>

#include "base/fold.hpp"
#include "base/math.hpp"
#include "base/parallel.hpp"
#include "base/shape.hpp"
#include "cpu/algorithm.hpp"
#include "cpu/algorithms/slide_rows.hpp"
#include "cpu/aligned_bytes.hpp"
#include "cpu/tile_grid.hpp"

namespace onepass::cpu {
namespace {

class Lines {
 public:
  void make_room(i64 bytes) {
    if (bytes <= bytes_) return;
    memory_ = aligned_bytes(bytes);
    bytes_ = bytes;
  }
  std::byte* data() const { return memory_.get(); }

 private:
  AlignedBytes memory_;
  i64 bytes_ = 0;
};

class Slider {
 public:
  explicit Slider(const plan::Call& call)
      : call_(call),
        shape_(call.inputs[0].shape),
        spec_(call.options.get<SlideSpec>()),
        window_(Extents::of(call.numbers)),
        rows_(find_slide_rows(spec_.slide, shape_.type, static_cast<Type>(spec_.total), call.outputs[0].shape.type)),
        channels_(shape_.planar ? 1 : shape_.channels),
        pixel_bytes_(channels_ * size_of(static_cast<Type>(spec_.total))) {}

  void run(const Rect& rect, i64 item, int plane) {
    rect_ = rect;
    item_ = item;
    plane_ = plane;
    choose_columns();
    const i64 row_bytes = columns_ * pixel_bytes_;
    const i64 pitch = round_up(row_bytes, HWY_ALIGNMENT);
    const i64 count = columns_ * channels_;
    const i64 top = rect.y - window_.above;
    const auto suffix = [&](i64 row) { return suffixes_.data() + std::min(row, rect.height - 1) * pitch; };
    suffixes_.make_room(rect.height * pitch);
    prefix_.make_room(row_bytes);
    loaded_.make_room(row_bytes);
    for (Lines& line : lines_) line.make_room((rect.width + window_.width()) * pixel_bytes_);
    if (is_constant()) load_colour();

    std::memcpy(suffix(window_.height()), row_at(top + window_.height() - 1), row_bytes);
    for (i64 row = window_.height() - 2; row >= 0; --row)
      rows_.combine(suffix(row + 1), row_at(top + row), suffix(row), count);
    for (i64 row = 0; row < rect.height; ++row) {
      const i64 entering = top + window_.height() - 1 + row;
      if (row == 1) std::memcpy(prefix_.data(), row_at(entering), row_bytes);
      if (row > 1) rows_.combine(prefix_.data(), row_at(entering), prefix_.data(), count);
      if (row > 0) rows_.combine(suffix(row), prefix_.data(), suffix(row), count);
      slide_along(suffix(row), rect.y + row);
    }
  }

 private:
  bool is_constant() const { return static_cast<Border>(spec_.border) == Border::constant; }
  i64 folded(i64 coordinate, i64 size) const {
    return fold_coordinate(static_cast<int>(coordinate), static_cast<int>(size), is_constant() ? 0 : spec_.border);
  }

  /// Calls `visit` with each column that the stretch's windows cover outside the image.
  template <class Visit>
  void for_outside_columns(const Visit& visit) const {
    for (i64 x = rect_.x - window_.left; x < 0; ++x) visit(x);
    for (i64 x = shape_.width; x < rect_.x + rect_.width + window_.right; ++x) visit(x);
  }

  std::pair<i64, i64> inside_columns() const {
    return {std::max<i64>(rect_.x - window_.left, 0), std::min(rect_.x + rect_.width + window_.right, shape_.width)};
  }

  void choose_columns() {
    i64 end = 0;
    std::tie(first_column_, end) = inside_columns();
    for_outside_columns([&](i64 x) {
      first_column_ = std::min(first_column_, folded(x, shape_.width));
      end = std::max(end, folded(x, shape_.width) + 1);
    });
    columns_ = end - first_column_;
  }

  const std::byte* as_totals(const std::byte* elements, i64 pixels) {
    if (rows_.load == nullptr) return elements;
    rows_.load(elements, loaded_.data(), pixels * channels_);
    return loaded_.data();
  }

  void load_colour() {
    const std::byte* pixel = as_totals(call_.inputs[1].row<std::byte>(0, item_) + i64{plane_} * pixel_step(shape_), 1);
    colour_row_.clear();
    for (i64 x = 0; x < columns_; ++x) colour_row_.insert(colour_row_.end(), pixel, pixel + pixel_bytes_);
    colour_column_.assign(pixel, pixel + pixel_bytes_);
    rows_.repeat(colour_column_.data(), channels_, window_.height());
  }

  const std::byte* row_at(i64 y) {
    const i64 inside = folded(y, shape_.height);
    if (is_constant() && inside != y) return colour_row_.data();
    return as_totals(call_.inputs[0].row<std::byte>(inside, item_, plane_) + first_column_ * pixel_step(shape_),
                     columns_);
  }

  /// Lays the columns' totals out from the first window's left end.
  void lay_out(const std::byte* totals, std::byte* line) const {
    const auto place = [&](i64 x) { return line + (x - rect_.x + window_.left) * pixel_bytes_; };
    const auto column = [&](i64 x) { return totals + (folded(x, shape_.width) - first_column_) * pixel_bytes_; };
    const auto [begin, end] = inside_columns();
    std::memcpy(place(begin), column(begin), (end - begin) * pixel_bytes_);
    for_outside_columns(
        [&](i64 x) { std::memcpy(place(x), is_constant() ? colour_column_.data() : column(x), pixel_bytes_); });
  }

  void slide_along(const std::byte* totals, i64 y) {
    std::byte* runs = lines_[0].data();
    std::byte* doubled = lines_[1].data();
    std::byte* windows = lines_[2].data();
    lay_out(totals, runs);
    const int width = window_.width();
    for (int length = 1; length <= width; length *= 2) {
      const int taken = width & (length - 1);
      if ((width & length) != 0 && taken != 0)
        rows_.combine(windows, runs + taken * pixel_bytes_, windows, rect_.width * channels_);
      // The first run that is taken stays where it is, and the spare line replaces it.
      std::byte* spare = (width & length) != 0 && taken == 0 ? std::exchange(windows, runs) : runs;
      if (2 * length > width) break;
      rows_.combine(runs, runs + length * pixel_bytes_, doubled, (rect_.width + width - 2L * length) * channels_);
      runs = std::exchange(doubled, spare);
    }
    const plan::Tensor& output = call_.outputs[0];
    rows_.finish(windows, output.row<std::byte>(y, item_, plane_) + rect_.x * pixel_step(output.shape),
                 rect_.width * channels_, window_.area());
  }

  const plan::Call& call_;
  const Shape& shape_;
  SlideSpec spec_;
  Extents window_;
  SlideRows rows_;
  i64 channels_;
  i64 pixel_bytes_;

  Rect rect_;
  i64 item_ = 0;
  int plane_ = 0;
  i64 first_column_ = 0;
  i64 columns_ = 0;
  Lines suffixes_;
  Lines prefix_;
  Lines loaded_;
  std::vector<std::byte> colour_row_;
  std::vector<std::byte> colour_column_;
  std::array<Lines, 3> lines_;
};

void slide(const plan::Call& call) {
  constexpr i64 cached_line_bytes = 8192;
  const Shape& shape = call.inputs[0].shape;
  const auto spec = call.options.get<SlideSpec>();
  const Extents window = Extents::of(call.numbers);
  // Only the order of a float sum matters. Otherwise the longest segments read the fewest rows.
  const bool is_ordered = adds(spec.slide) && !is_integer(shape.type);
  const i64 rows = is_ordered ? segment_rows(window.height()) : window.height();
  const i64 pixel_bytes = i64{shape.planar ? 1 : shape.channels} * size_of(static_cast<Type>(spec.total));
  const i64 columns = std::max(cached_line_bytes / pixel_bytes, 4L * window.width());
  const TileGrid grid(shape.size(), {columns, rows}, TileGrid::Order::down);
  const int planes = plane_count(shape);
  in_parallel(tbb::blocked_range<i64>(0, grid.per_item() * planes * shape.items), [&](const auto& tasks) {
    Slider slider(call);
    for (i64 task = tasks.begin(); task < tasks.end(); ++task) {
      const auto [plane, rect] = grid[task];
      slider.run(rect, plane / planes, static_cast<int>(plane % planes));
    }
  });
}

const Algorithm algorithm("slide", slide);

}  // namespace
}  // namespace onepass::cpu

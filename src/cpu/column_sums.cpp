#include "cpu/column_sums.hpp"

#include <algorithm>
#include <cstring>
#include <ranges>
#include <utility>

#include "base/fold.hpp"
#include "base/shape.hpp"

namespace onepass::cpu {
namespace {

using ir::Op;

/// The source rows that a tile has converted lately, since neighbouring rows of the result share most of theirs.
class SourceRows {
 public:
  SourceRows(Machine& machine, i64 first, i64 span, i64 channels, i64 real_bytes, i64 taps)
      : machine_(machine),
        first_(first),
        span_(span),
        real_bytes_(real_bytes),
        row_bytes_(span * channels * real_bytes),
        held_(taps * row_bytes_ <= max_bytes ? taps : 1, std::numeric_limits<i64>::min()),
        memory_(held_.size() * row_bytes_) {}

  bool holds_all(i64 taps) const { return std::ssize(held_) == taps; }

  /// Channel after channel.
  const std::byte* row(i64 y) {
    const i64 slot = (y % std::ssize(held_) + std::ssize(held_)) % std::ssize(held_);
    std::byte* row = &memory_[slot * row_bytes_];
    if (std::exchange(held_[slot], y) == y) return row;
    for (i64 done = 0; done < span_; done += footprint_lanes) {
      const i64 lanes = std::min<i64>(footprint_lanes, span_ - done);
      machine_.begin_strip(first_ + done, static_cast<int>(lanes));
      machine_.run_row(y);
      for (i64 c = 0; c < std::ssize(machine_.outputs()); ++c) {
        std::memcpy(row + (c * span_ + done) * real_bytes_, machine_.outputs()[c], lanes * real_bytes_);
      }
    }
    return row;
  }

 private:
  static constexpr i64 max_bytes = 8 << 20;
  Machine& machine_;
  i64 first_;
  i64 span_;
  i64 real_bytes_;
  i64 row_bytes_;
  std::vector<i64> held_;
  std::vector<std::byte> memory_;
};

/// The rows of one sum, with their weights.
class WeightedRows {
 public:
  WeightedRows(const Axis& axis, Type type, i64 weight_bytes)
      : axis_(axis),
        weigh_(find_weigh_rows(type)),
        bytes_(weight_bytes),
        rows_(axis.taps),
        weights_(axis.taps * bytes_) {}

  /// `row_at` gives a row of the source.
  template <class RowAt>
  void sum(i64 y, const RowAt& row_at, void* sums, i64 count) {
    std::size_t taken = 0;
    for (i64 tap = 0; tap < axis_.taps; ++tap) {
      const std::byte* weight = axis_.weight(y, tap);
      // A tap without weight is not part of the sum, even if it is infinite or NaN.
      if ((bytes_ == sizeof(f32) ? *reinterpret_cast<const f32*>(weight) : *reinterpret_cast<const f64*>(weight)) == 0)
        continue;
      copy_element(&weights_[taken * bytes_], weight, static_cast<int>(bytes_));
      rows_[taken++] = row_at(axis_.starts[y] + tap);
    }
    weigh_(sums, std::span(rows_).first(taken), weights_.data(), static_cast<int>(count));
  }

 private:
  Axis axis_;
  WeighRows weigh_;
  i64 bytes_;
  std::vector<const void*> rows_;
  std::vector<std::byte> weights_;
};

/// For any source: the first stage computes its rows.
class ComputedSums : public ColumnSums {
 public:
  ComputedSums(Worker& worker, i64 first, i64 span, ir::Scalar real)
      : weigh_(find_weigh(real)),
        span_(span),
        channels_(std::ssize(worker.kernel().stages[0].program.outputs)),
        bytes_(ir::size_of(real)),
        rows_(worker.bindings(), worker.kernel().rows, bytes_),
        source_(worker.stage(0), first, span, channels_, bytes_, rows_.taps),
        weighted_(rows_, real == ir::Scalar::f32 ? Type::f32 : Type::f64, bytes_) {}

  void sum(i64 y, std::byte* sums) override {
    if (source_.holds_all(rows_.taps))
      return weighted_.sum(
          y, [&](i64 row) { return source_.row(row); }, sums, span_ * channels_);
    std::memset(sums, 0, span_ * channels_ * bytes_);
    for (i64 tap = 0; tap < rows_.taps; ++tap) {
      const std::byte* row = source_.row(rows_.starts[y] + tap);
      for (i64 offset = 0; offset < span_ * channels_ * bytes_; offset += span_ * bytes_) {
        weigh_(sums + offset, row + offset, nullptr, rows_.weight(y, tap), true, static_cast<int>(span_));
      }
    }
  }

 private:
  Weigh weigh_;
  i64 span_;
  i64 channels_;
  i64 bytes_;
  Axis rows_;
  SourceRows source_;
  WeightedRows weighted_;
};

struct Stored {
  const device::View* view;
  Access access;
  /// Into which coordinates are folded.
  Size size;
  int border;

  i64 column(i64 x) const { return fold_coordinate(static_cast<int>(x), static_cast<int>(size.width), border); }
  i64 row(i64 y) const { return fold_coordinate(static_cast<int>(y), static_cast<int>(size.height), border); }

  /// Whether the footprint's border only repeats columns of the footprint.
  bool holds_own_border(i64 first, i64 end) const {
    const auto is_held = [&](i64 x) { return column(x) >= first && column(x) < end; };
    return std::ranges::all_of(std::views::iota(std::min<i64>(first, 0), i64{0}), is_held) &&
           std::ranges::all_of(std::views::iota(size.width, std::max(end, size.width)), is_held);
  }
};

/// The packed pixels that the first stage just loads as f32, with a folded border, if that is all it does.
std::optional<Stored> find_stored(const plan::Kernel& kernel, const device::Bindings& bindings) {
  const ir::Program& program = kernel.stages[0].program;
  const auto is_folded = [&](ir::Id id, Op coordinate) {
    const ir::Instruction& fold = program[id];
    return fold.op == Op::fold && program[fold.args[0]].op == coordinate && program[fold.args[1]].op == Op::param;
  };
  const ir::Instruction* first = nullptr;
  for (int c = 0; c < std::ssize(program.outputs); ++c) {
    const ir::Instruction& output = program[program.outputs[c]];
    if (output.type != ir::Scalar::f32) return std::nullopt;
    const ir::Instruction& load = output.op == Op::cast ? program[output.args[0]] : output;
    if (first == nullptr) first = &load;
    if (load.op != Op::load || load.args != first->args || load.imm[0] != first->imm[0] || load.imm[1] != c)
      return std::nullopt;
  }
  const auto [column, row, item] = first->args;
  const Format& format = kernel.buffers[first->imm[0]].format;
  const device::View& view = bindings.buffers[first->imm[0]];
  if (format.type == Type::f64 || find_weigh_rows(format.type) == nullptr || format.planar ||
      format.channels != program.outputs.size() || !has_runs(format, view.strides) || !is_folded(column, Op::x) ||
      !is_folded(row, Op::y) || program[column].imm != program[row].imm ||
      (format.batched && program[item].op != Op::item)) {
    return std::nullopt;
  }
  const auto extent = [&](ir::Id fold) {
    return static_cast<i64>(bindings.params[program[program[fold].args[1]].imm[0]]);
  };
  return Stored{&view, {kernel, first->imm[0]}, {extent(column), extent(row)}, program[row].imm[0]};
}

/// Sums the pixels straight from memory, still interleaved, so that only the one row of sums is split into channels.
class StoredSums : public ColumnSums {
 public:
  StoredSums(Worker& worker, const Stored& source, i64 item, i64 first, i64 span)
      : source_(source),
        weighted_(Axis(worker.bindings(), worker.kernel().rows, sizeof(f32)), source.access.format.type, sizeof(f32)),
        channels_(source.access.format.channels),
        first_(first),
        span_(span),
        left_(std::max<i64>(-first, 0)),
        inside_(std::min(first + span, source.size.width) - first - left_),
        start_(source.access.address(*source.view, first + left_, 0, source.access.format.batched ? item : 0)),
        packed_(channels_ > 1 ? inside_ * channels_ : 0) {}

  void sum(i64 y, std::byte* sums) override {
    const auto row_at = [&](i64 row) { return start_ + source_.row(row) * source_.view->strides.row; };
    Rows planes{};
    for (i64 c = 0; c < channels_; ++c) planes[c] = reinterpret_cast<f32*>(sums) + c * span_ + left_;
    weighted_.sum(y, row_at, channels_ == 1 ? planes[0] : packed_.data(), inside_ * channels_);
    if (channels_ > 1) split_(packed_.data(), planes.data(), static_cast<int>(inside_));
    for (i64 c = 0; c < channels_; ++c) {
      f32* plane = static_cast<f32*>(planes[c]) - left_;
      const auto repeat = [&](i64 lane) { plane[lane] = plane[source_.column(first_ + lane) - first_]; };
      for (i64 lane = 0; lane < left_; ++lane) repeat(lane);
      for (i64 lane = left_ + inside_; lane < span_; ++lane) repeat(lane);
    }
  }

 private:
  Stored source_;
  WeightedRows weighted_;
  i64 channels_;
  Split split_ = channels_ > 1 ? find_split(sizeof(f32), static_cast<int>(channels_)) : nullptr;
  i64 first_;
  i64 span_;
  /// The footprint's columns left of the image, and within it.
  i64 left_;
  i64 inside_;
  const std::byte* start_;
  std::vector<f32> packed_;
};

}  // namespace

std::unique_ptr<ColumnSums> make_column_sums(Worker& worker, i64 item, i64 first, i64 span) {
  const std::optional<Stored> stored = find_stored(worker.kernel(), worker.bindings());
  if (stored && span <= max_image_side / max_parts && stored->holds_own_border(first, first + span)) {
    return std::make_unique<StoredSums>(worker, *stored, item, first, span);
  }
  const ir::Program& source = worker.kernel().stages[0].program;
  return std::make_unique<ComputedSums>(worker, first, span, source[source.outputs[0]].type);
}

}  // namespace onepass::cpu

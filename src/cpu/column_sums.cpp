#include "cpu/column_sums.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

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

/// For any source: the first stage computes its rows.
class ComputedSums : public ColumnSums {
 public:
  ComputedSums(Worker& worker, i64 first, i64 span, ir::Scalar real)
      : weigh_(find_weigh(real)),
        weigh_rows_(find_weigh_rows(real)),
        span_(span),
        channels_(std::ssize(worker.kernel().stages[0].program.outputs)),
        bytes_(ir::size_of(real)),
        rows_(worker.bindings(), worker.kernel().rows, bytes_),
        source_(worker.stage(0), first, span, channels_, bytes_, rows_.taps) {}

  void sum(i64 y, std::byte* sums) override {
    if (source_.holds_all(rows_.taps)) return sum_at_once(y, sums);
    std::memset(sums, 0, span_ * channels_ * bytes_);
    for (i64 tap = 0; tap < rows_.taps; ++tap) {
      const std::byte* row = source_.row(rows_.starts[y] + tap);
      for (i64 offset = 0; offset < span_ * channels_ * bytes_; offset += span_ * bytes_) {
        weigh_(sums + offset, row + offset, nullptr, rows_.weight(y, tap), true, static_cast<int>(span_));
      }
    }
  }

 private:
  void sum_at_once(i64 y, std::byte* sums) {
    taps_.clear();
    weights_.clear();
    for (i64 tap = 0; tap < rows_.taps; ++tap) {
      const std::byte* weight = rows_.weight(y, tap);
      // A tap without weight is not part of the sum, even if it is infinite or NaN.
      if ((bytes_ == sizeof(f32) ? *reinterpret_cast<const f32*>(weight) : *reinterpret_cast<const f64*>(weight)) == 0)
        continue;
      taps_.push_back(source_.row(rows_.starts[y] + tap));
      weights_.insert(weights_.end(), weight, weight + bytes_);
    }
    weigh_rows_(sums, taps_, weights_.data(), static_cast<int>(span_ * channels_));
  }

  Weigh weigh_;
  WeighRows weigh_rows_;
  std::vector<const void*> taps_;
  std::vector<std::byte> weights_;
  i64 span_;
  i64 channels_;
  i64 bytes_;
  Axis rows_;
  SourceRows source_;
};

struct StoredBytes {
  const device::View* view;
  Access access;
  /// Within which coordinates are clamped.
  Size size;
};

/// The packed bytes that the first stage just loads, with a replicated border, if that is all it does.
std::optional<StoredBytes> find_stored_bytes(const plan::Kernel& kernel, const device::Bindings& bindings) {
  const ir::Program& program = kernel.stages[0].program;
  const auto clamped = [&](ir::Id id, Op coordinate) {
    const ir::Instruction& fold = program[id];
    return fold.op == Op::fold && static_cast<Border>(fold.imm[0]) == Border::replicate &&
           program[fold.args[0]].op == coordinate && program[fold.args[1]].op == Op::param;
  };
  const ir::Instruction* first = nullptr;
  for (int c = 0; c < std::ssize(program.outputs); ++c) {
    const ir::Instruction& cast = program[program.outputs[c]];
    if (cast.op != Op::cast || cast.type != ir::Scalar::f32) return std::nullopt;
    const ir::Instruction& load = program[cast.args[0]];
    if (first == nullptr) first = &load;
    if (load.op != Op::load || load.args != first->args || load.imm[0] != first->imm[0] || load.imm[1] != c)
      return std::nullopt;
  }
  const auto [column, row, item] = first->args;
  const Format& format = kernel.buffers[first->imm[0]].format;
  const device::View& view = bindings.buffers[first->imm[0]];
  if (format.type != Type::u8 || format.planar || format.channels != program.outputs.size() ||
      !has_runs(format, view.strides) || !clamped(column, Op::x) || !clamped(row, Op::y) ||
      (format.batched && program[item].op != Op::item)) {
    return std::nullopt;
  }
  const auto extent = [&](ir::Id fold) {
    return static_cast<i64>(bindings.params[program[program[fold].args[1]].imm[0]]);
  };
  return StoredBytes{&view, {kernel, first->imm[0]}, {extent(column), extent(row)}};
}

/// Sums the bytes straight from memory, still interleaved, so that only the one row of sums is split into channels.
class StoredSums : public ColumnSums {
 public:
  StoredSums(Worker& worker, const StoredBytes& source, i64 item, i64 first, i64 span)
      : source_(source),
        rows_(worker.bindings(), worker.kernel().rows, sizeof(f32)),
        channels_(source.access.format.channels),
        span_(span),
        left_(std::max<i64>(-first, 0)),
        inside_(std::min(first + span, source.size.width) - first - left_),
        start_(source.access.address(*source.view, first + left_, 0, source.access.format.batched ? item : 0)),
        packed_(inside_ * channels_),
        taps_(rows_.taps),
        weights_(rows_.taps) {}

  void sum(i64 y, std::byte* sums) override {
    for (i64 tap = 0; tap < rows_.taps; ++tap) {
      const i64 row = std::clamp<i64>(rows_.starts[y] + tap, 0, source_.size.height - 1);
      taps_[tap] = start_ + row * source_.view->strides.row;
      std::memcpy(&weights_[tap], rows_.weight(y, tap), sizeof(f32));
    }
    Rows planes{};
    for (i64 c = 0; c < channels_; ++c) planes[c] = reinterpret_cast<f32*>(sums) + c * span_ + left_;
    weigh_(channels_ == 1 ? static_cast<f32*>(planes[0]) : packed_.data(), taps_, weights_.data(),
           static_cast<int>(packed_.size()));
    if (channels_ > 1) split_(packed_.data(), planes.data(), static_cast<int>(inside_));
    for (i64 c = 0; c < channels_; ++c) {
      auto* plane = static_cast<f32*>(planes[c]);
      std::fill(plane - left_, plane, plane[0]);
      std::fill(plane + inside_, plane - left_ + span_, plane[inside_ - 1]);
    }
  }

 private:
  WeighRows weigh_ = find_weigh_rows(ir::Scalar::u8);
  StoredBytes source_;
  Axis rows_;
  i64 channels_;
  Split split_ = channels_ > 1 ? find_split(sizeof(f32), static_cast<int>(channels_)) : nullptr;
  i64 span_;
  /// The footprint's columns left of the image, and within it.
  i64 left_;
  i64 inside_;
  const std::byte* start_;
  std::vector<f32> packed_;
  std::vector<const void*> taps_;
  std::vector<f32> weights_;
};

}  // namespace

std::unique_ptr<ColumnSums> make_column_sums(Worker& worker, i64 item, i64 first, i64 span) {
  const std::optional<StoredBytes> stored = find_stored_bytes(worker.kernel(), worker.bindings());
  if (stored && first < stored->size.width && first + span > 0 && span <= max_image_side / max_parts) {
    return std::make_unique<StoredSums>(worker, *stored, item, first, span);
  }
  const ir::Program& source = worker.kernel().stages[0].program;
  return std::make_unique<ComputedSums>(worker, first, span, source[source.outputs[0]].type);
}

}  // namespace onepass::cpu

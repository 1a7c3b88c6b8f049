// Everything that a formula can see.
#pragma once

#include "graph/node.hpp"
#include "ir/element.hpp"

namespace onepass::graph {

using ir::Pixel;
using ir::Scalar;
using ir::Value;

/// Three i32 values.
struct Position {
  Value x;
  Value y;
  Value item;
};

/// Where a kernel argument comes from: an index into a node's numbers, or one of these.
enum Slot : int {
  width_slot = -1,
  height_slot = -2,
  items_slot = -3,
  inner_repeats_slot = -4,
  outer_repeats_slot = -5
};

Number number_at(const Node& node, int slot);

/// A kernel's own x, y or item.
inline Value coordinate(ir::Builder& builder, ir::Op op) {
  return {builder, builder.append({.op = op, .facts = {-0x1p30, 0x1p30, true}})};
}

class Scope {
 public:
  /// In place of an input's index: the node itself.
  static constexpr int self = -1;

  Scope(const Node& node, const Position& at) : node_(node), at_(at) {}
  virtual ~Scope() = default;

  const Format& format(int input = self) const { return input == self ? node_.shape : node_.inputs[input]->shape; }
  const Reach& reach() const { return node_.reach; }
  const std::string& structure() const { return node_.structure; }
  template <class T>
  T options() const {
    return node_.options.get<T>();
  }

  const Value& x() const { return at_.x; }
  const Value& y() const { return at_.y; }
  const Value& item() const { return at_.item; }
  /// y * width + x as an i64, which holds for a vector of any length.
  Value index();
  Value width(int input = self) { return extent(input, width_slot); }
  Value height(int input = self) { return extent(input, height_slot); }
  Value items(int input = self) { return extent(input, items_slot); }
  Value constant(Scalar type, Number value) const { return {builder(), builder().constant(type, value)}; }
  Value number(int slot, Scalar type) { return param(self, slot, type, ir::Facts::of(type)); }
  /// A number that the step has checked `type` to hold, in its carrier.
  Value element(int slot, Type type) { return param(self, slot, ir::carrier_of(type), ir::Facts::of(type)); }

  /// The pixel at this position of an input of the same size.
  virtual Pixel read(int input) = 0;
  /// The position must be inside the input.
  virtual Pixel read(int input, const Position& at) = 0;
  Pixel read(int input, const Value& x, const Value& y) {
    return read(input, {x.like(at_.x), y.like(at_.x), at_.item});
  }

  /// For a window: one channel of input 0, at an offset.
  Value tap(int channel, int dx, int dy) const;
  /// For a window: its centre. Unlike `x()` and `y()`, these may leave the image where the result is not used, so a
  /// back end knows which are even.
  Value tap_x() const { return coordinate(builder(), ir::Op::x); }
  Value tap_y() const { return coordinate(builder(), ir::Op::y); }
  /// For a resample or a loop: one value of its state.
  Value state(int index, Scalar type) const;
  /// For a loop's body: the counters, up to `repeats.width` and `repeats.height`.
  Value inner_counter() const { return counter(0); }
  Value outer_counter() const { return counter(1); }

  /// `slot` of the input, or of the node itself, as a kernel argument.
  virtual Value param(int input, int slot, Scalar type, const ir::Facts& facts) = 0;

 protected:
  virtual ir::Facts tap_facts(int /*channel*/) const { return ir::Facts::of(format(0).type); }
  const Position& position() const { return at_; }

 private:
  ir::Builder& builder() const { return at_.x.builder(); }
  Value extent(int input, Slot slot) { return param(input, slot, Scalar::i32, {1, max_image_side, true}); }
  Value counter(int axis) const;

  const Node& node_;
  Position at_;
};

}  // namespace onepass::graph

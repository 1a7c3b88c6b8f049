// Each fold is a loop node that deals a line's elements out to lanes, and totals each lane. Folds repeat until one lane
// is left. The order of a sum depends on the shape alone, so both devices give the same bits.
//
// A fold's totals keep the input's orientation, so that neighbouring threads read neighbouring memory. Where their rows
// would be too short to fill a block, several are packed side by side.
#include "ops/statistics/lines.hpp"

#include "base/math.hpp"
#include "ops/statistics/line_totals.hpp"

namespace onepass::ops {
namespace {

/// Elements for each turn of the loop, whose loads are then in flight together.
constexpr int unrolled = 8;
constexpr i64 max_lane_length = 64;
constexpr i64 least_packed_width = 256;

/// Rows of `length` totals, of which 2^`shift` lie side by side.
struct Packing {
  i64 length = 1;
  int shift = 0;
};

/// Slot 0 is the statistic's own.
enum FoldSlot {
  lines_slot = 1,
  lanes_slot,
  elements_slot,
  own_packing_slot,
  source_packing_slot = own_packing_slot + 2
};

Value count_at(Scope& scope, int slot) {
  return scope.param(Scope::self, slot, Scalar::i32, {0, max_image_side, true});
}

struct Place {
  Value line;
  Value lane;
};

Place own_place(Scope& scope) {
  const auto spec = scope.options<StatisticSpec>();
  Value column = scope.x();
  Value row = scope.y();
  if (spec.packed) {
    const Value length = count_at(scope, own_packing_slot);
    const Value beside = scope.x() / length;
    column = scope.x() - beside * length;
    row = (scope.y() << count_at(scope, own_packing_slot + 1)) + beside;
  }
  return spec.along == Along::rows ? Place{fold(row, count_at(scope, lines_slot)), column} : Place{column, row};
}

LineTotals partials_at(Scope& scope, const Place& place, const Value& present) {
  const auto spec = scope.options<StatisticSpec>();
  const auto [column, row] = spec.along == Along::rows ? Place{place.lane, place.line} : place;
  const Value shift = count_at(scope, source_packing_slot + 1);
  const Value y = row >> shift;
  Pixel packed = scope.read(spec.partials, column + (row - (y << shift)) * count_at(scope, source_packing_slot), y);
  for (Value& bits : packed) bits = select(present, bits, 0);
  return unpack_totals(scope, place.line, packed);
}

Pixel no_totals(Scope& scope) { return Pixel(scope.format().channels, scope.constant(Scalar::i64, 0)); }

Pixel totals_so_far(Scope& scope) {
  return per_channel(scope.format().channels, [&](int c) { return scope.state(c, Scalar::i64); });
}

Pixel add_elements(Scope& scope) {
  const auto [line, lane] = own_place(scope);
  const Value elements = count_at(scope, elements_slot);
  LineTotals totals = unpack_totals(scope, line, totals_so_far(scope));
  for (int k = 0; k < unrolled; ++k) {
    const Value wanted = lane + (scope.inner_counter() * unrolled + k) * count_at(scope, lanes_slot);
    const Value index = min(wanted, elements - 1);
    const Value present = wanted < elements;
    totals = merged(std::move(totals), scope.options<StatisticSpec>().partials == 0
                                           ? terms_at(scope, line, index, present)
                                           : partials_at(scope, {line, index}, present));
  }
  return pack_totals(totals);
}

Pixel part_formula(Scope& scope) {
  const auto spec = scope.options<StatisticSpec>();
  const Pixel parts = line_results(scope, scope.x(), scope.read(spec.partials));
  const int channels = scope.format().channels;
  return per_channel(channels, [&](int c) { return parts[spec.part * channels + c]; });
}

i64 lanes_for(i64 elements, bool rows, bool first) {
  const i64 lanes = std::max<i64>(ceil_div(elements, max_lane_length), 1);
  // The lanes of a row should read whole sectors of memory between them.
  if (!rows || !first || elements <= 16) return lanes;
  return lanes == 1 ? 4 : round_up(lanes, 8);
}

/// Sets the size of a fold's node, whose totals would be `size` if they were not packed.
Packing lay_out(Shape& shape, Size size, bool rows, bool last) {
  Packing packing{size.width};
  if (last) {
    shape.form = Form::vector;
    shape.width = rows ? size.height : size.width;
    shape.height = 1;
    return packing;
  }
  while (std::max<i64>(size.width, 1) << packing.shift < least_packed_width) ++packing.shift;
  shape.form = Form::image;
  shape.width = size.width << packing.shift;
  shape.height = ceil_div(size.height, i64{1} << packing.shift);
  return packing;
}

/// A vector of each line's totals.
graph::NodePtr fold_lines(const graph::Node& statistic, StatisticSpec spec, int channels) {
  const Shape& input = statistic.inputs[0]->shape;
  const bool rows = spec.along == Along::rows;
  const i64 lines = rows ? input.height : input.width;
  graph::NodePtr totals;
  Packing source;
  for (i64 elements = rows ? input.width : input.height; !totals || elements > 1;) {
    const i64 lanes = lanes_for(elements, rows, !totals);
    graph::Node node = statistic;
    node.kind = Kind::loop;
    node.reads_once = true;
    node.before = no_totals;
    node.body = add_elements;
    node.formula = totals_so_far;
    node.repeats = {ceil_div(elements, lanes * unrolled), 1};
    node.shape = {{.type = Type::i64, .channels = static_cast<u8>(channels), .batched = input.batched}};
    node.shape.complex = channels > max_channels;
    node.shape.items = input.items;
    const Packing own = lay_out(node.shape, rows ? Size{lanes, lines} : Size{lines, lanes}, rows, lanes == 1);
    for (const i64 number : {lines, lanes, elements, own.length, i64{own.shift}, source.length, i64{source.shift}})
      node.numbers.push_back(number);
    spec.packed = rows || own.shift != 0;
    if (totals) {
      spec.partials = static_cast<u8>(node.inputs.size());
      node.inputs.push_back(totals);
    }
    node.options.set(spec);
    totals = graph::make_expr(std::move(node)).node();
    source = own;
    elements = lanes;
  }
  return totals;
}

}  // namespace

AnyExpr reduce_lines(graph::Node node, StatisticSpec spec, const std::vector<graph::Part>& parts) {
  const Shape& input = node.inputs[0]->shape;
  if (input.channels != (input.complex ? 2 : 1) || input.form == Form::constant || input.width > max_image_side)
    fail("along rows or columns, expected a matrix or a one-channel image, got {}", to_string(input));
  node.numbers.resize(1);
  node.options.set(spec);
  const graph::NodePtr totals = fold_lines(node, spec, packed_channels(node));

  node.kind = Kind::map;
  node.formula = part_formula;
  node.shape.form = Form::vector;
  node.shape.width = totals->shape.width;
  node.shape.height = 1;
  node.shape.channel_axis = false;
  spec.partials = static_cast<u8>(node.inputs.size());
  node.inputs.push_back(totals);
  std::vector<std::pair<std::string_view, AnyExpr>> results;
  for (const graph::Part& part : parts) {
    spec.part = static_cast<u8>(results.size());
    node.options.set(spec);
    node.shape.type = part.type;
    results.emplace_back(part.name, graph::make_expr(node));
  }
  return results.size() == 1 ? results[0].second : graph::make_bundle(results);
}

}  // namespace onepass::ops

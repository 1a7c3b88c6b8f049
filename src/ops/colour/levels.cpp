#include "ops/colour/levels.hpp"

#include <bit>

#include "base/cache.hpp"

namespace onepass::ops {
namespace {

enum Slot { last_interval_slot, start_slot, end_slot, spacing_slot, reciprocal_slot };

/// Checks that each row rises, and tells whether all have one start and one spacing.
bool rise_evenly(std::string_view name, const Numbers& numbers, i64 count, Type real) {
  const auto held = [&](i64 k) {
    return real == Type::f32 ? static_cast<float>(numbers[k]) : static_cast<double>(numbers[k]);
  };
  bool even = true;
  for (i64 k = 1; k < std::ssize(numbers); ++k) {
    if (k % count != 0 && held(k) <= held(k - 1))
      fail("expected {} to rise, got {} after {}", name, held(k), held(k - 1));
    even = even && numbers[k] == numbers[0] + (k % count) * (numbers[1] - numbers[0]);
  }
  return even;
}

Value level_at(Scope& scope, LevelsRef levels, const Value& index, int channel) {
  return cast(table_entry(scope, levels.table, index, channel), ir::real_of(scope.format(0).type));
}

}  // namespace

AnyExpr table_of(const Arguments& arguments, std::string_view name, Type type) {
  if (arguments[name].array) return arguments.array(name);
  constexpr std::size_t max_bytes = 16 << 20;
  constexpr std::size_t entry_overhead = 4096;
  static auto& cache = *new Cache<const graph::Table>(max_bytes);
  const Size size = arguments.matrix_size(name);
  const std::vector<double> values(arguments[name].numbers.begin(), arguments[name].numbers.end());
  std::string key(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double));
  append_to_key(key, size, type);
  return graph::make_expr(cache.find(
      key, [&] { return std::make_shared<const graph::Table>(type, size, values); },
      [&](const graph::Table&) { return entry_overhead + 2 * key.size(); }));
}

int add_channel_table(Draft& draft, std::string_view name, const AnyExpr& table, int channels) {
  const Shape& shape = table.shape();
  const i64 rows = shape.height * shape.channels;
  if (shape.complex || (rows != 1 && rows != channels) || (shape.height != 1 && shape.channels != 1)) {
    fail("expected {} to be one row, or one for each of {} channels; got {}", name, channels, to_string(shape));
  }
  if (shape.width < 1 || shape.width > max_table_entries) {
    fail("expected {} to have 1 to {} entries, got {}", name, max_table_entries, shape.width);
  }
  require_same_items(name, shape, draft.node.shape);
  return draft.add_input(table);
}

Value table_entry(Scope& scope, int table, const Value& index, int channel) {
  if (scope.format(table).channels > 1) return scope.read(table, index, 0)[channel];
  return scope.read(table, index, channel == 0 ? 0 : fold(channel, scope.height(table)))[0];
}

LevelsRef add_levels(Draft& draft, const Arguments& arguments, std::string_view name, i64 count, Number last,
                     int channels) {
  const Operand& given = arguments[name];
  const Type real = real_type(draft.node.shape.type);
  LevelsRef levels{.first_slot = static_cast<u8>(draft.add_number(count - 2))};
  Number first = 0;
  if (!given.empty()) {
    const Size size = given.array ? arguments.array(name).shape().size() : arguments.matrix_size(name);
    const bool ends = !given.array && size == Size{2, 1};
    if (size.width != count && !ends) {
      fail("expected {} to be {} levels, or the first and the last; got {}", name, count, size.width);
    }
    const bool even = !given.array && rise_evenly(name, given.numbers, size.width, real);
    if (!even || (size.height != 1 && size.height != channels)) {
      levels.table = add_channel_table(draft, name, table_of(arguments, name, real), channels);
      levels.depth = 1 + std::bit_width(static_cast<std::uint64_t>(count - 2));
      return levels;
    }
    first = given.numbers.front();
    last = given.numbers.back();
  }
  for (const Number number : {first, last, (last - first) / (count - 1), (count - 1) / (last - first)})
    draft.add_number(number);
  return levels;
}

Interval locate(Scope& scope, LevelsRef levels, const Value& value, int channel, bool exact) {
  const auto number = [&](Slot slot) { return scope.number(levels.first_slot + slot, value.type()); };
  if (levels.depth == 0) {
    const Value offset = value - number(start_slot);
    const Value position = exact ? offset / number(spacing_slot) : offset * number(reciprocal_slot);
    const Value whole = clamp(floor(position), 0, assume(number(last_interval_slot), 0, max_table_entries));
    return {cast(whole, Scalar::i32), position - whole};
  }
  const Value last = assume(scope.number(levels.first_slot + last_interval_slot, Scalar::i32), 0, max_table_entries);
  Value index = scope.constant(Scalar::i32, 0);
  for (int bit = levels.depth - 2; bit >= 0; --bit) {
    const Value candidate = min(index + (1 << bit), last);
    index = select(level_at(scope, levels, candidate, channel) <= value, candidate, index);
  }
  const Value start = level_at(scope, levels, index, channel);
  return {index, (value - start) / (level_at(scope, levels, index + 1, channel) - start)};
}

Value covers(Scope& scope, LevelsRef levels, const Value& value, int channel) {
  const auto end = [&](Slot slot) {
    if (levels.depth == 0) return scope.number(levels.first_slot + slot, value.type());
    return level_at(scope, levels, slot == start_slot ? 0 : scope.width(levels.table) - 1, channel);
  };
  return (end(start_slot) <= value) & (value <= end(end_slot));
}

Value distance_of(Scope& scope, LevelsRef levels, const Interval& interval, const Value& index, int channel) {
  if (levels.depth == 0) return cast(index - interval.index, interval.fraction.type());
  const auto level = [&](const Value& at) { return level_at(scope, levels, at, channel); };
  return (level(index) - level(interval.index)) * (1 / (level(interval.index + 1) - level(interval.index)));
}

}  // namespace onepass::ops

// The median: a sorting network for a small window, and for a large one a histogram of bytes or a search.
#include <cmath>
#include <limits>

#include "base/element.hpp"
#include "ops/families.hpp"
#include "ops/filter/slide.hpp"

namespace onepass::ops {
namespace {

using Sorted = std::vector<Value>;

/// Between a float's bits and an integer with the same order. It is its own inverse.
Value flip_negatives(const Value& bits) { return select(bits < 0, bits ^ ir::Facts::of(bits.type()).high, bits); }

/// Floats sort as integers, with NaN last.
Value sort_key(const Value& value, Type type) {
  if (is_integer(type)) return value;
  const Scalar bits = value.type() == Scalar::f32 ? Scalar::i32 : Scalar::i64;
  return select(is_number(value), flip_negatives(bitcast(value, bits)), ir::Facts::of(bits).high);
}

Value from_sort_key(const Value& key, Type type) {
  return is_integer(type) ? key : bitcast(flip_negatives(key), ir::carrier_of(type));
}

/// Batcher's odd-even merge, for lists of any lengths. Comparisons that no result needs are dropped later.
Sorted merged(const Sorted& a, const Sorted& b) {
  if (a.empty() || b.empty()) return a.empty() ? b : a;
  if (a.size() == 1 && b.size() == 1) return {min(a[0], b[0]), max(a[0], b[0])};
  const auto alternate = [](const Sorted& list, std::size_t first) {
    Sorted picked;
    for (std::size_t k = first; k < list.size(); k += 2) picked.push_back(list[k]);
    return picked;
  };
  const Sorted even = merged(alternate(a, 0), alternate(b, 0));
  const Sorted odd = merged(alternate(a, 1), alternate(b, 1));
  Sorted result{even[0]};
  for (std::size_t k = 0; k < odd.size() || k + 1 < even.size(); ++k) {
    if (k < odd.size() && k + 1 < even.size()) {
      result.insert(result.end(), {min(odd[k], even[k + 1]), max(odd[k], even[k + 1])});
    } else {
      result.push_back(k < odd.size() ? odd[k] : even[k + 1]);
    }
  }
  return result;
}

/// Halving makes equal groups of rows repeat the same work, which retiming then shares.
template <class List>
Sorted merged_range(int first, int last, const List& list) {
  if (first >= last) return first == last ? list(first) : Sorted();
  const int middle = first + (last - first) / 2;
  const Sorted earlier = merged_range(first, middle, list);
  return merged(earlier, merged_range(middle + 1, last, list));
}

Value middle_of(const Value& a, const Value& b, const Value& c) { return max(min(a, b), min(max(a, b), c)); }

/// Of three sorted rows of three, in fewer comparisons than merging them takes.
Value middle_of(const Sorted& a, const Sorted& b, const Sorted& c) {
  const Value low = max(max(a[0], b[0]), c[0]);
  const Value high = min(min(a[2], b[2]), c[2]);
  return middle_of(low, high, middle_of(a[1], b[1], c[1]));
}

/// Its choice is the first of the input's channels that it takes.
Pixel median_formula(Scope& scope) {
  const graph::Reach reach = scope.reach();
  const Type type = scope.format().type;
  return per_channel(scope.format().channels, [&](int own) {
    const int c = choices_of<u8>(scope) + own;
    const auto row = [&](int dy) {
      return merged_range(-reach.left, reach.right,
                          [&](int dx) { return Sorted{sort_key(scope.tap(c, dx, dy), type)}; });
    };
    if (reach.left + reach.right == 2 && reach.above + reach.below == 2) {
      const std::array rows{row(-reach.above), row(1 - reach.above), row(reach.below)};
      return from_sort_key(middle_of(rows[0], rows[1], rows[2]), type);
    }
    const Sorted earlier = merged_range(-reach.above, reach.below - 1, row);
    const Sorted all = merged(earlier, row(reach.below));
    return from_sort_key(all[all.size() / 2], type);
  });
}

/// With a kernel for each channel, if their networks together would not fit in a GPU's registers.
AnyExpr sorted_median(const AnyExpr& input, const Arguments& arguments, const Window& window, bool apart) {
  const auto median_from = [&](int channel) {
    Draft draft = draft_window(arguments.step(), input, window, median_formula);
    if (apart) draft.set_channels(1, Order::unnamed);
    return finish_window(draft, arguments, static_cast<u8>(channel));
  };
  if (!apart) return median_from(0);
  Draft joined({}, Kind::map, median_from(0), [](Scope& scope) {
    return per_channel(scope.format().channels, [&](int c) { return scope.read(c)[0]; });
  });
  for (int c = 1; c < input.shape().channels; ++c) joined.add_input(median_from(c));
  joined.node.shape = input.shape();
  return joined.finish();
}

// A large median is found a bit at a time: each round counts the window's keys below a trial value. The state is the
// keys found so far, then the counts.
enum MedianSlot { height_slot = first_loop_slot, rank_slot };

int key_bits(Type type) { return is_integer(type) || type == Type::f64 ? 8 * size_of(type) : 32; }
Scalar key_type(Type type) { return key_bits(type) == 64 || type == Type::u32 ? Scalar::i64 : Scalar::i32; }

Pixel lowest_keys(Scope& scope) {
  const Type type = scope.format().type;
  const Scalar key = key_type(type);
  Pixel state(scope.format().channels,
              scope.constant(key, is_integer(type) ? lowest_of(type) : ir::Facts::of(key).low));
  state.resize(2 * state.size(), scope.constant(key, 0));
  return state;
}

Pixel count_below_trial(Scope& scope) {
  const Type type = scope.format().type;
  const Scalar key = key_type(type);
  const Value turns = scope.number(graph::inner_repeats_slot, Scalar::i32);
  const Value height = scope.number(height_slot, Scalar::i32);
  const Value row = scope.outer_counter() % height;
  const Value ends_round = equal(row, height - 1) & equal(scope.inner_counter(), turns - 1);
  // In two parts, since the top bit's weight overflows the key's type.
  const Value bit = cast(key_bits(type) - 1 - scope.outer_counter() / height, key);
  const Value half = select(bit > 0, 1 << max(bit - 1, 0), 0);
  const std::vector<LoopTap> taps = taps_of_turn(scope, row);
  const int channels = scope.format().channels;
  Pixel state(2 * taps[0].pixel.size());
  for (int c = 0; c < channels; ++c) {
    const Value found = scope.state(c, key);
    const Value trial = found + half + max(half, 1);
    Value count = scope.state(channels + c, key);
    for (const LoopTap& tap : taps)
      count = select(tap.counts & (cast(sort_key(tap.pixel[c], type), key) < trial), count + 1, count);
    state[c] = select(ends_round & (count <= scope.number(rank_slot, key)), trial, found);
    state[channels + c] = select(ends_round, 0, count);
  }
  return state;
}

Pixel found_median(Scope& scope) {
  const Type type = scope.format().type;
  return per_channel(scope.format().channels,
                     [&](int c) { return mean_to_element(from_sort_key(scope.state(c, key_type(type)), type), type); });
}

AnyExpr median(const AnyExpr& input, const Arguments& arguments) {
  constexpr i64 max_sorted_area = 49;
  const Window window = window_of(input, arguments);
  const Size size = window.size;
  const Shape& shape = input.shape();
  const i64 area = window.area();
  if (is_unrolled(size) && area <= max_sorted_area) {
    const i64 words = shape.channels * ir::size_of(ir::carrier_of(shape.type)) / 4;
    // The rows that a network holds grow a little faster than its area.
    return sorted_median(input, arguments, window, shape.channels > 1 && area * words > (area > 36 ? 49 : 100));
  }
  if (size_of(shape.type) == 1) {
    graph::Node node = opaque_filter(arguments.step(), input, window, stored_outside(input, arguments));
    node.algorithm = "byte_median";
    node.options.set(arguments.choice<Border>("border"));
    return graph::make_opaque(std::move(node), {shape})[0];
  }
  Draft draft = draft_loop(arguments.step(), input, window, lowest_keys, count_below_trial, found_median);
  draft.node.repeats.height *= key_bits(shape.type);
  const i64 rank = area / 2;
  draft.add_number(size.height);
  draft.add_number(rank);
  return finish_window(draft, arguments);
}

std::vector<Descriptor> steps() {
  return {
      {"median",
       "The middle value of a window: the upper one for an even count. NaN sorts last.",
       with_anchor({window_size_parameter}),
       {"nppiFilterMedian"},
       median},
  };
}

const Family family("Filters", steps);

}  // namespace
}  // namespace onepass::ops

#include "ops/morphology/extremes.hpp"

#include <limits>

#include "ops/filter/slide.hpp"

namespace onepass::ops {
namespace {

struct Picking {
  static constexpr u8 absent = 0;
  Pick pick;
  u8 mask_input = absent;
  u8 weights_input = absent;
  /// The weights are the node's first numbers.
  bool listed_weights = false;
};

/// What never wins. For floats that is NaN, which min and max skip.
Number loser(Type type, Pick pick) {
  if (!is_integer(type)) return std::numeric_limits<Number>::quiet_NaN();
  return pick == Pick::greatest ? lowest_of(type) : highest_of(type);
}

Value better(Pick pick, const Value& a, const Value& b) { return pick == Pick::greatest ? max(a, b) : min(a, b); }

Value difference(const Value& a, const Value& b, Type type) {
  if (is_real(a.type())) return to_element(a - b, type);
  const Scalar wide = type == Type::i64 ? Scalar::i128 : Scalar::i64;
  return to_element(cast(a, wide) - cast(b, wide), type);
}

Value weighted(Pick pick, const Value& value, const Value& weight) {
  return pick == Pick::greatest ? value + cast(weight, value.type()) : value - cast(weight, value.type());
}

// These take a column and a row of the element, and apply the weights and the mask that are in arrays.
Value with_stored_weight(Scope& scope, Pick pick, const Value& value, const Value& x, const Value& y,
                         int lowering = 0) {
  const u8 input = choices_of<Picking>(scope).weights_input;
  return input == Picking::absent ? value : weighted(pick, value, scope.read(input, x, y)[0] - lowering);
}

Value in_mask(Scope& scope, const Value& x, const Value& y) {
  const u8 input = choices_of<Picking>(scope).mask_input;
  return input == Picking::absent ? scope.constant(Scalar::boolean, 1) : !equal(scope.read(input, x, y)[0], 0);
}

/// Under a mask in an array, small integers compete by their lead over the loser. A product with the mask is quicker
/// than a select, and one long chain suits the instructions that compare three values.
Value best_by_lead(Scope& scope, Pick pick, int channel) {
  const Size size = unrolled_size(scope);
  const Number worst = loser(scope.format().type, pick);
  Value best;
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      const Value value = tap_at(scope, channel, x, y);
      const Value lead = (pick == Pick::greatest ? value - worst : worst - value) *
                         select(in_mask(scope, x, y), Value(1).like(value), 0);
      best = best.is_literal() ? lead : max(best, lead);
    }
  }
  return pick == Pick::greatest ? best + worst : worst - best;
}

/// Sums of two bytes are lowered by this, to 8 bits and a sign, of which a back end can compare two at once.
int lowering_for(Scope& scope, Pick pick, int channel) {
  const u8 weights = choices_of<Picking>(scope).weights_input;
  const ir::Facts pixels = scope.tap(channel, 0, 0).facts();
  const bool sums_bytes =
      weights != Picking::absent && scope.format(weights).type == Type::u8 && pixels.whole && pixels.within(0, 255);
  return sums_bytes && pick == Pick::greatest ? 255 : 0;
}

/// The node's structure flags the members. Each row is taken from its middle outwards, so that rows of different
/// lengths share their work.
Value best_of_members(Scope& scope, Pick pick, int channel) {
  const auto width = static_cast<int>(unrolled_size(scope).width);
  const auto height = static_cast<int>(unrolled_size(scope).height);
  const std::string& members = scope.structure();
  const Type type = scope.format(0).type;
  const bool is_masked = choices_of<Picking>(scope).mask_input != Picking::absent;
  if (is_masked && is_integer(type) && size_of(type) <= 2) return best_by_lead(scope, pick, channel);
  const int lowering = lowering_for(scope, pick, channel);
  const auto join = [&](std::optional<Value>& best, const Value& value) {
    best = best ? better(pick, *best, value) : value;
  };
  std::optional<Value> best;
  for (int y = 0; y < height; ++y) {
    std::optional<Value> row;
    for (int turn = 0; turn < width; ++turn) {
      const int x = width / 2 + (turn % 2 == 0 ? turn / 2 : -(turn + 1) / 2);
      if (!members.empty() && members[y * width + x] == 0) continue;
      Value value = tap_at(scope, channel, x, y);
      if (choices_of<Picking>(scope).listed_weights)
        value = weighted(pick, value, scope.number(y * width + x, value.type()));
      value = with_stored_weight(scope, pick, value, x, y, lowering);
      join(row, is_masked ? select(in_mask(scope, x, y), value, loser(type, pick)) : value);
    }
    if (row) join(best, *row);
  }
  return lowering != 0 ? best.value_or(Value()) + lowering : best.value_or(Value());
}

Value best_of_window(Scope& scope, Pick pick, int channel) {
  if (!scope.structure().empty() || choices_of<Picking>(scope).mask_input != Picking::absent ||
      choices_of<Picking>(scope).weights_input != Picking::absent || choices_of<Picking>(scope).listed_weights) {
    return best_of_members(scope, pick, channel);
  }
  return fold_window(
      scope, [&](int dx, int dy) { return scope.tap(channel, dx, dy); }, std::bind_front(better, pick));
}

Pixel window_formula(Scope& scope) {
  const Pick pick = choices_of<Picking>(scope).pick;
  return per_channel(scope.format().channels, [&](int c) {
    if (pick != Pick::range) return best_of_window(scope, pick, c);
    const Value greatest = best_of_window(scope, Pick::greatest, c);
    return difference(greatest, best_of_window(scope, Pick::least, c), scope.format().type);
  });
}

Pixel losers(Scope& scope) {
  const Type type = scope.format().type;
  return Pixel(scope.format().channels,
               scope.constant(ir::carrier_of(type), loser(type, choices_of<Picking>(scope).pick)));
}

Pixel improve_best(Scope& scope) {
  const Pick pick = choices_of<Picking>(scope).pick;
  const Scalar carrier = ir::carrier_of(scope.format().type);
  Pixel best = per_channel(scope.format().channels, [&](int c) { return scope.state(c, carrier); });
  for (const auto& [pixel, column, counts] : taps_of_turn(scope, scope.outer_counter())) {
    const Value is_member = counts & in_mask(scope, column, scope.outer_counter());
    for (std::size_t c = 0; c < best.size(); ++c) {
      const Value value = with_stored_weight(scope, pick, pixel[c], column, scope.outer_counter());
      best[c] = select(is_member, better(pick, best[c], value), best[c]);
    }
  }
  return best;
}

Pixel final_best(Scope& scope) {
  const Type type = scope.format().type;
  return per_channel(scope.format().channels,
                     [&](int c) { return mean_to_element(scope.state(c, ir::carrier_of(type)), type); });
}

bool unrolls(const StructuringElement& element, const Shape& input) {
  if (element.is_flat_rectangle()) return !prefers_sliding(input, element.window.size);
  const int words = (element.mask ? 1 : 0) + (element.weights.empty() ? 0 : ir::size_of(ir::real_of(input.type)) / 4);
  const Size size = element.window.size;
  const i64 stored = element.window.area() * words;
  // A mask's tests take registers too, so less is left for the pixels.
  constexpr i64 max_masked_words = 230;
  const i64 held = (size.width + size.height) * input.channels * ir::size_of(ir::carrier_of(input.type)) / 4;
  return is_unrolled(size) && stored <= max_weight_words && (!element.mask || stored + 2 * held <= max_masked_words);
}

AnyExpr mask_array(const StructuringElement& element) {
  if (element.members.empty()) return element.mask;
  return graph::make_expr(std::make_shared<const graph::Table>(
      Type::u8, element.window.size, std::vector<double>(element.members.begin(), element.members.end())));
}

/// In the input's own type, which for a weighted element is a float.
AnyExpr picked(const StructuringElement& element, Pick pick, const AnyExpr& input, const Arguments& arguments) {
  const Type type = input.shape().type;
  const Outside outside = arguments.has("border")        ? Outside(arguments)
                          : element.covers_its_outside() ? Outside(Border::replicate)
                                                         : Outside(Border::constant, loser(type, pick));
  const bool unrolled = unrolls(element, input.shape());
  if (!unrolled && element.is_flat_rectangle()) {
    return slid(arguments.step(), input, element.window, stored_outside(input, outside),
                pick == Pick::greatest ? Slide::greatest : Slide::least, type);
  }
  Draft draft = unrolled ? draft_window(arguments.step(), input, element.window, window_formula)
                         : draft_loop(arguments.step(), input, element.window, losers, improve_best, final_best);
  Picking picking{pick};
  if (unrolled) draft.node.structure = element.members;
  if (const AnyExpr mask = unrolled ? element.mask : mask_array(element)) {
    picking.mask_input = static_cast<u8>(draft.add_input(mask));
  }
  picking.listed_weights = unrolled && !element.weights.numbers.empty();
  if (picking.listed_weights) {
    draft.node.numbers = element.weights.numbers;
  } else if (!element.weights.empty()) {
    picking.weights_input = static_cast<u8>(draft.add_input(matrix_array(arguments, "weights", type)));
  }
  return finish_window(draft, outside, picking);
}

}  // namespace

AnyExpr pick_under(const StructuringElement& element, Pick pick, const AnyExpr& input, const Arguments& arguments) {
  const bool shares_border = arguments.has("border") || element.covers_its_outside();
  if (pick == Pick::range && !(element.weights.empty() && shares_border && unrolls(element, input.shape()))) {
    return difference_of(pick_under(element, Pick::greatest, input, arguments),
                         pick_under(element, Pick::least, input, arguments));
  }
  if (element.weights.empty()) return picked(element, pick, input, arguments);
  const Type type = input.shape().type;
  return converted(picked(element, pick, converted(input, real_type(type)), arguments), type);
}

AnyExpr difference_of(const AnyExpr& first, const AnyExpr& second) {
  Draft draft({}, Kind::map, first, [](Scope& scope) {
    const Pixel a = scope.read(0);
    const Pixel b = scope.read(1);
    return per_channel(scope.format().channels, [&](int c) { return difference(a[c], b[c], scope.format().type); });
  });
  draft.add_input(second);
  return draft.finish();
}

}  // namespace onepass::ops

#include "ir/narrow.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace onepass::ir {
namespace {

constexpr Facts bytes{0, 255, true};
constexpr Facts shorts{-32768, 32767, true};
constexpr Facts unsigned_shorts{0, 65535, true};

const Facts& range_of(Scalar narrow) {
  return narrow == Scalar::u8 ? bytes : narrow == Scalar::i16 ? shorts : unsigned_shorts;
}

/// The narrowest type that holds the value; i32 stands for any wider one.
Scalar least_type(const Facts& facts) {
  for (const Scalar type : {Scalar::u8, Scalar::i16, Scalar::u16}) {
    if (facts.whole && facts.within(range_of(type).low, range_of(type).high)) return type;
  }
  return Scalar::i32;
}

bool compares(Op op) { return op == Op::less || op == Op::less_equal || op == Op::equal; }

bool is_exact_in_integers(Op op) {
  constexpr std::array exact{Op::add, Op::subtract, Op::multiply, Op::fma,     Op::abs,    Op::min,
                             Op::max, Op::bit_and,  Op::bit_or,   Op::bit_xor, Op::select, Op::delay};
  return compares(op) || std::ranges::count(exact, op) != 0;
}

constexpr int too_many_bits = 9;

class Narrower {
 public:
  Narrower(const Program& source, std::optional<Scalar> input_type)
      : source_(source),
        input_type_(input_type),
        has_other_use_(source.code.size()),
        has_whole_use_(source.code.size()) {
    for (const Id output : source.outputs) has_other_use_[output] = true;
    for (const Instruction& user : source.code) {
      for (const Id arg : user.args) {
        if (arg != none && (user.op != Op::fma || user.facts.whole)) has_other_use_[arg] = true;
      }
    }
    for (const Id output : source.outputs) has_whole_use_[output] = true;
    for (Id id = source.size(); id-- > 0;) {
      const bool is_whole = is_exact_cast(id) ? has_whole_use_[id] : source[id].facts.whole;
      for (const Id arg : source[id].args) {
        if (arg != none && is_whole) has_whole_use_[arg] = true;
      }
    }
    home_.reserve(source.code.size());
    for (Id id = 0; id < source.size(); ++id) {
      home_.push_back(place(id));
      fraction_bits_.push_back(count_fraction_bits(id));
    }
  }

  Program finish(const OutputTypes& types) && {
    for (std::size_t k = 0; k < types.size(); ++k) {
      const Id output = source_.outputs[k];
      // Without its exact casts a value can also be wider than it was.
      const Scalar own = source_[output].type;
      const Id as_made = size_of(result_[home_[output]].type) > size_of(own) ? get(output, own) : home_[output];
      result_.outputs.push_back(types[k] ? get(output, *types[k]) : as_made);
    }
    return pruned(result_);
  }

 private:
  Id emit(Op op, Scalar type, std::array<Id, 3> args, const Facts& facts) {
    int varies = uniform;
    for (const Id arg : args) varies |= arg == none ? uniform : result_[arg].varies;
    return emit({op, type, args, {}, facts, static_cast<Varies>(varies)});
  }

  Id emit(const Instruction& instruction) {
    result_.code.push_back(instruction);
    return result_.size() - 1;
  }

  Id converted(Id value, Scalar type) {
    const Scalar from = result_[value].type;
    if (from == type) return value;
    if ((is_narrow(from) && size_of(type) > 4) || (is_narrow(type) && size_of(from) > 4))
      value = converted(value, Scalar::i32);
    const auto [known, added] = conversions_.try_emplace({value, type});
    if (added) known->second = emit(Op::cast, type, {value, none, none}, result_[value].facts);
    return known->second;
  }

  /// For narrow values, constants such as a quarter, and their products and choices: the bits after the point.
  int count_fraction_bits(Id id) const {
    const Instruction& each = source_[id];
    if (each.op == Op::constant && each.facts.within(-64, 64)) {
      for (int bits = 0; bits < too_many_bits; ++bits) {
        if (std::fmod(std::ldexp(each.facts.low, bits), 1) == 0) return bits;
      }
    }
    if (each.facts.whole) return is_narrow(cheap_type(id)) ? 0 : too_many_bits;
    if (each.op != Op::multiply && each.op != Op::select) return too_many_bits;
    const int first = fraction_bits_[each.args[each.op == Op::select ? 2 : 0]];
    const int second = fraction_bits_[each.args[1]];
    return std::min(each.op == Op::select ? std::max(first, second) : first + second, too_many_bits);
  }

  Id short_constant(Number value) {
    return converted(emit(Op::constant, Scalar::i32, {none, none, none}, {value, value, true}), Scalar::i16);
  }

  /// Such a value times 2 to the power of `bits`, as an i16.
  Id scaled(Id id, int bits) {  // NOLINT(misc-no-recursion): the planner bounds a program's length
    if (const auto known = scaled_.find({id, bits}); known != scaled_.end()) return known->second;
    const Instruction& each = source_[id];
    const auto [a, b, c] = each.args;
    Id value = none;
    if (each.op == Op::constant) {
      value = short_constant(std::ldexp(each.facts.low, bits));
    } else if (each.facts.whole) {
      value = times(get(id, Scalar::i16), short_constant(1 << bits));
    } else if (each.op == Op::select) {
      value = chosen(a, scaled(b, bits), scaled(c, bits));
    } else if (source_[a].op == Op::select && source_[b].op == Op::select && source_[a].args[0] == source_[b].args[0]) {
      value = chosen(source_[a].args[0], scaled_product(source_[a].args[1], source_[b].args[1], bits),
                     scaled_product(source_[a].args[2], source_[b].args[2], bits));
    } else {
      value = scaled_product(a, b, bits);
    }
    return scaled_[{id, bits}] = value;
  }

  Id scaled_product(Id a, Id b, int bits) {  // NOLINT(misc-no-recursion)
    return times(scaled(a, fraction_bits_[a]), scaled(b, bits - fraction_bits_[a]));
  }

  Id times(Id first, Id second) {
    return is_one(second) ? first : emit(Op::multiply, Scalar::i16, {first, second, none}, shorts);
  }

  Id chosen(Id condition, Id first, Id second) {
    return emit(Op::select, Scalar::i16, {get(condition, Scalar::i16), first, second}, shorts);
  }

  bool is_one(Id value) const { return result_[value].facts.within(1, 1); }

  /// If the value rounds one of those, and an i16 has room for that: the bits after the point. Else 0.
  int bits_rounded_off(Id id) const {
    if (!is_rounding(id) || source_[id].varies != by_pixel) return 0;
    const int bits = fraction_bits_[source_[id].args[0]];
    if (bits == too_many_bits) return 0;
    return std::ldexp(source_[source_[id].args[0]].facts.magnitude() + 1, bits) <= shorts.high ? bits : 0;
  }

  bool rounds_f32(Id id) const { return is_rounding(id) && bits_rounded_off(id) == 0; }

  bool is_rounding(Id id) const {
    const Instruction& each = source_[id];
    return (each.op == Op::round || (each.op == Op::cast && !is_real(each.type))) &&
           source_[each.args[0]].type == Scalar::f32 && !source_[each.args[0]].facts.whole;
  }

  bool is_constant(Id id, Number value) const {
    return source_[id].op == Op::constant && source_[id].facts.within(value, value);
  }

  bool is_with_constant(Id id, Op op, Number constant) const {
    const Instruction& each = source_[id];
    return each.op == op && is_constant(each.args[1], constant) && !source_[each.args[0]].facts.maybe_nan;
  }

  bool takes_nan_to_zero(Id id) const {
    const auto [condition, value, otherwise] = source_[id].args;
    return source_[id].op == Op::select && is_constant(otherwise, 0) && source_[condition].op == Op::equal &&
           source_[condition].args == std::array{value, value, none};
  }

  /// Leaves out what a cast to a narrow type with that range does anyway.
  Id unclamped(Id real, const Facts& range) const {
    if (is_with_constant(real, Op::min, range.high)) real = source_[real].args[0];
    if (const auto [value, least, c] = source_[real].args;
        source_[real].op == Op::max && is_constant(least, range.low)) {
      if (range.low == 0 || !source_[value].facts.maybe_nan || takes_nan_to_zero(value)) real = value;
    }
    return takes_nan_to_zero(real) ? source_[real].args[1] : real;
  }

  /// Such a condition is made in the type that it is wanted in, as quickly as it could be converted.
  bool joins_row_and_column(Id id) const {
    const auto [a, b, c] = source_[id].args;
    return source_[id].type == Scalar::boolean && source_[id].op >= Op::bit_and && source_[id].op <= Op::bit_xor &&
           source_[id].varies == by_pixel && source_[a].varies != by_pixel && source_[b].varies != by_pixel;
  }

  /// The source's value in `type`.
  Id get(Id id, Scalar type) {
    while (is_narrow(type) && is_exact_cast(id)) id = source_[id].args[0];
    if (const auto [a, b, c] = source_[id].args; type == Scalar::i16 && joins_row_and_column(id)) {
      const auto [known, added] = conversions_.try_emplace({home_[id], type});
      if (added) known->second = emit(source_[id].op, type, {get(a, type), get(b, type), none}, source_[id].facts);
      return known->second;
    }
    if (!is_narrow(type) || !rounds_f32(id)) return converted(home_[id], type);
    return converted(get(unclamped(source_[id].args[0], range_of(type)), Scalar::f32), type);
  }

  bool is_exact_cast(Id id) const {
    return source_[id].op == Op::cast && source_[id].type != Scalar::boolean &&
           is_narrow(least_type(source_[source_[id].args[0]].facts));
  }

  /// The narrowest type that the value has for little or nothing.
  Scalar cheap_type(Id id) const {
    while (is_exact_cast(id)) id = source_[id].args[0];
    if (source_[id].varies != by_pixel || rounds_f32(id)) return least_type(source_[id].facts);
    const Scalar type = result_[home_[id]].type;
    return is_narrow(type) ? type : Scalar::i32;
  }

  Scalar working_type(const Instruction& each) const {
    if (each.varies != by_pixel || !is_exact_in_integers(each.op)) return Scalar::i32;
    Scalar type = least_type(each.facts);
    if (each.op == Op::multiply || each.op == Op::fma) type = std::max(type, Scalar::i16);
    Number least = each.facts.low;
    Scalar widest = Scalar::u8;
    for (int k = each.op == Op::select ? 1 : 0; k < 3 && each.args[k] != none; ++k) {
      widest = std::max(widest, cheap_type(each.args[k]));
      least = std::min(least, source_[each.args[k]].facts.low);
    }
    type = std::max(type, widest);
    // A product of bytes is mostly scaled next, for which it would only be widened again.
    return type == Scalar::u16 && (least < 0 || widest != type) ? Scalar::i32 : type;
  }

  /// Sums and differences of an unsigned type that are clamped to it never need one more bit.
  Id place_unsigned(Id id, Scalar type) {
    const Facts& range = range_of(type);
    const bool adds = is_with_constant(id, Op::min, range.high);
    const bool subtracts = is_with_constant(id, Op::max, range.low);
    if (!adds && !subtracts && source_[id].op != Op::abs) return none;
    const Instruction& inner = source_[source_[id].args[0]];
    if (inner.op != (adds ? Op::add : Op::subtract) || inner.varies != by_pixel ||
        std::max(cheap_type(inner.args[0]), cheap_type(inner.args[1])) != type ||
        std::min(source_[inner.args[0]].facts.low, source_[inner.args[1]].facts.low) < 0) {
      return none;
    }
    const Id a = get(inner.args[0], type);
    const Id b = get(inner.args[1], type);
    const auto apply = [&](Op op, Id first, Id second) { return emit(op, type, {first, second, none}, range); };
    if (adds) return apply(Op::add, apply(Op::min, a, apply(Op::subtract, get(source_[id].args[1], type), b)), b);
    const Id greater = apply(Op::max, a, b);
    return apply(Op::subtract, greater, subtracts ? b : apply(Op::min, a, b));
  }

  /// A choice between two whole numbers by their order is their least or their greatest. One between a number and its
  /// neighbour adds or subtracts the condition.
  Instruction simplified(Instruction each) const {
    if (each.op != Op::select) return each;
    const auto [condition, a, b] = each.args;
    if (const Op step = source_[a].op; each.type == Scalar::i32 && (step == Op::add || step == Op::subtract) &&
                                       source_[a].args[0] == b && is_constant(source_[a].args[1], 1) &&
                                       source_[condition].varies == by_pixel) {
      each.op = step;
      each.args = {b, condition, none};
      return each;
    }
    const Instruction& order = source_[condition];
    const bool keeps_first = order.args == std::array{a, b, none};
    if ((order.op == Op::less || order.op == Op::less_equal) && (keeps_first || order.args == std::array{b, a, none}) &&
        source_[a].facts.whole && source_[b].facts.whole) {
      each.op = keeps_first ? Op::min : Op::max;
      each.args = {a, b, none};
    }
    return each;
  }

  /// One instruction between a load and fractional work is not worth a pass of its own over narrow lanes.
  bool is_widened_at_once(Id id) const {
    auto [a, b, c] = source_[id].args;
    if (has_whole_use_[id] || b == none || c != none || source_[b].varies == by_pixel) return false;
    while (is_exact_cast(a)) a = source_[a].args[0];
    return source_[a].op == Op::load;
  }

  Id place(Id id) {
    Instruction each = simplified(source_[id]);
    if (is_exact_cast(id)) return home_[each.args[0]];
    for (const Scalar type : {Scalar::u8, Scalar::u16}) {
      if (const Id placed = place_unsigned(id, type); placed != none) return placed;
    }
    if (const int bits = bits_rounded_off(id); bits != 0) {
      return emit(Op::round, Scalar::i16, {scaled(each.args[0], bits), short_constant(bits), none}, each.facts);
    }
    // Bytes are widened to f32 as quickly as to i16, so a difference that is only weighted goes there at once.
    const bool is_weighted = each.op == Op::subtract && each.type == Scalar::f32 && !has_other_use_[id] &&
                             std::max(cheap_type(each.args[0]), cheap_type(each.args[1])) == Scalar::u8;
    const Scalar working = is_weighted || is_widened_at_once(id) ? Scalar::f32 : working_type(each);
    for (Id& arg : each.args) {
      if (arg == none) continue;
      arg = get(arg, each.op == Op::lookup ? Scalar::u8 : is_narrow(working) ? working : source_[arg].type);
    }
    const bool loads_small = (each.op == Op::load || each.op == Op::lookup) && is_narrow(least_type(each.facts));
    if (is_narrow(working) || loads_small) each.type = loads_small ? least_type(each.facts) : working;
    if (each.op == Op::input) each.type = input_type_.value_or(each.type);
    return emit(each);
  }

  const Program& source_;
  std::optional<Scalar> input_type_;
  /// For each value: false if it is only ever weighted by a fraction.
  std::vector<bool> has_other_use_;
  /// For each value: false if only fractions are computed from it.
  std::vector<bool> has_whole_use_;
  Program result_;
  /// Where each of the source's values is made.
  std::vector<Id> home_;
  std::vector<int> fraction_bits_;
  std::map<std::pair<Id, int>, Id> scaled_;
  std::map<std::pair<Id, Scalar>, Id> conversions_;
};

}  // namespace

OutputTypes own_types(const Program& program) {
  OutputTypes types;
  for (const Id output : program.outputs) types.emplace_back(program[output].type);
  return types;
}

Program narrowed(const Program& program, const OutputTypes& outputs, std::optional<Scalar> input_type) {
  return Narrower(program, input_type).finish(outputs);
}

std::optional<Scalar> best_input_type(const Program& program, const OutputTypes& outputs, int byte_taps) {
  Scalar type = Scalar::u8;
  Number least = 0;
  int channels = 0;
  for (const Instruction& each : program.code) {
    if (each.op != Op::input) continue;
    channels = std::max(channels, each.imm[0] + 1);
    type = std::max(type, least_type(each.facts));
    least = std::min(least, each.facts.low);
  }
  if (!is_narrow(type) || least < range_of(type).low) return std::nullopt;
  // Each tap would need its own cast, where the stage before needs one for them all.
  const Program trial = narrowed(program, outputs, type);
  int narrow_uses = 0;
  int wide_uses = 0;
  for (const Instruction& each : trial.code) {
    if (std::ranges::none_of(each.args, [&](Id arg) { return arg != none && trial[arg].op == Op::input; })) continue;
    ++(is_narrow(each.type) ? narrow_uses : wide_uses);
    if (is_narrow(each.type)) type = std::max(type, std::min(each.type, Scalar::i16));
  }
  return narrow_uses > wide_uses || (type == Scalar::u8 && wide_uses <= byte_taps * channels) ? std::optional(type)
                                                                                              : std::nullopt;
}

}  // namespace onepass::ir

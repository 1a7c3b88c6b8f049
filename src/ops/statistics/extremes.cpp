// The least and the greatest values, and where they are.
#include <limits>

#include "base/element.hpp"
#include "ops/families.hpp"
#include "ops/statistics/reduction.hpp"
#include "ops/statistics/terms.hpp"

namespace onepass::ops {
namespace {

enum Wanted : u8 { least = 1, greatest = 2, positions = 4 };

Type value_type(const Format& input) { return input.complex ? Type::f64 : input.type; }

/// What orders the elements by magnitude.
Value magnitude_key(Element element, Type type) {
  if (element.size() == 2) return squared_magnitude(element);
  if (type == Type::i64) return abs(max(element[0], -highest_of(type)));
  return abs(type == Type::i32 ? cast(element[0], Scalar::i64) : element[0]);
}

Value reported(Totals& totals, const Found& found) {
  const Type type = value_type(totals.format());
  const Value value = totals.format().complex ? sqrt(found.value) : found.value;
  if (is_integer(type)) return to_element(select(found.position >= 0, value, 0), type);
  return select(found.position >= 0, value, std::numeric_limits<Number>::quiet_NaN());
}

Pixel extremes(Totals& totals) {
  const u8 wanted = totals.spec().mode;
  const Pixel keys = per_element(totals.read(0), totals.format(), [&](Element element) {
    return totals.spec().flag ? magnitude_key(element, totals.type()) : element[0];
  });
  Pixel parts;
  for (const Wanted end : {least, greatest}) {
    if ((wanted & end) == 0) continue;
    std::vector<Pixel> places;
    for (const Value& key : keys) {
      const Found found = totals.extreme(key, end == greatest);
      parts.push_back(reported(totals, found));
      places.push_back(totals.coordinates(found.position));
    }
    for (std::size_t axis = 0; (wanted & positions) != 0 && axis < places[0].size(); ++axis) {
      for (const Pixel& place : places) parts.push_back(place[axis]);
    }
  }
  return parts;
}

std::vector<graph::Part> parts_of(int wanted, Type type, bool whole) {
  constexpr Type place = Type::i64;
  if ((wanted & positions) == 0) return {{"value", type}};
  if (wanted != (least | greatest | positions)) {
    if (whole) return {{"value", type}, {"x", place}, {"y", place}};
    return {{"value", type}, {"index", place}};
  }
  if (!whole) return {{"min", type}, {"min_index", place}, {"max", type}, {"max_index", place}};
  return {{"min", type}, {"min_x", place}, {"min_y", place}, {"max", type}, {"max_x", place}, {"max_y", place}};
}

template <int wanted>
AnyExpr find(const AnyExpr& input, const Arguments& arguments) {
  const bool by_magnitude = arguments.choice<bool>("magnitude");
  if (input.shape().complex && !by_magnitude) fail("complex elements have no order; give magnitude=true");
  Reduction reduction(input, arguments, extremes);
  return reduction.with_options(wanted, by_magnitude)
      .nonempty()
      .real_valued()
      .finish(parts_of(wanted, value_type(input.shape()), reduction.along() == Along::all));
}

std::vector<Descriptor> steps() {
  const std::vector<Parameter> parameters =
      statistic_parameters({{"magnitude", "whether to compare and report absolute values", "false", flag_names}});
  return {
      {"min_value",
       "The least value per channel. NaN is skipped.",
       parameters,
       {"nppiMin", "nppsMin", "nppsMinAbs"},
       find<least>,
       takes_complex},
      {"max_value",
       "The greatest value per channel. NaN is skipped.",
       parameters,
       {"nppiMax", "nppsMax", "nppsMaxAbs"},
       find<greatest>,
       takes_complex},
      {"min_index",
       "The least value per channel and its first position: value, x, y. NaN is skipped.",
       parameters,
       {"nppiMinIndx", "nppsMinIndx", "nppsMinAbsIndx"},
       find<least | positions>,
       takes_complex},
      {"max_index",
       "The greatest value per channel and its first position: value, x, y. NaN is skipped.",
       parameters,
       {"nppiMaxIndx", "nppsMaxIndx", "nppsMaxAbsIndx"},
       find<greatest | positions>,
       takes_complex},
      {"min_max_index",
       "Both extremes: min, min_x, min_y, max, max_x, max_y.",
       parameters,
       {"nppiMinMax", "nppiMinMaxIndx", "nppsMinMax", "nppsMinMaxIndx"},
       find<least | greatest | positions>,
       takes_complex},
  };
}

const Family family("Statistics", steps);

}  // namespace
}  // namespace onepass::ops

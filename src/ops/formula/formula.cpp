// Users' own formulas. The terms go into the node's structure, and the numbers become kernel arguments.
#include <algorithm>
#include <bit>
#include <cstring>

#include "base/element.hpp"
#include "ops/families.hpp"
#include "ops/formula/functions.hpp"
#include "ops/formula/parser.hpp"
#include "ops/operands.hpp"

namespace onepass::ops {
namespace {
using From = OperandRef::From;

using Operands = std::array<OperandRef, operand_names.size()>;

std::vector<Term> terms_of(const std::string& structure) {
  std::vector<Term> terms(structure.size() / sizeof(Term));
  std::memcpy(static_cast<void*>(terms.data()), structure.data(), structure.size());
  return terms;
}

Value coordinate(Scope& scope, Coordinate which, int channel) {
  switch (which) {
    case Coordinate::x: return scope.x();
    case Coordinate::y: return scope.y();
    case Coordinate::width: return scope.width();
    case Coordinate::height: return scope.height();
    default: return scope.constant(Scalar::i32, channel);
  }
}

/// Appends the results. A term's value is a float or a condition, and changes over where the other is needed.
void evaluate(Scope& scope, const std::vector<Term>& terms, Pixel& results) {
  const Scalar real = ir::carrier_of(scope.format(0).type);
  const int channel = static_cast<int>(results.size());
  std::vector<Value> values;
  const auto as_float = [&](int term) {
    return values[term].type() == real ? values[term] : select(values[term], scope.constant(real, 1), 0);
  };
  const auto as_condition = [&](int term) {
    return values[term].type() == real ? !equal(values[term], 0) : values[term];
  };
  for (const Term& term : terms) {
    Value value;
    if (term.kind == Term::Kind::number) {
      value = scope.number(term.args[0], real);
    } else if (term.kind == Term::Kind::operand) {
      const OperandRef operand = scope.options<Operands>().at(term.index);
      const Pixel pixel = operand.from == From::array ? scope.read(operand.index) : read_operand(scope, operand);
      value = pixel.at(term.args[0] == Term::own_channel ? channel : term.args[0]);
    } else if (term.kind == Term::Kind::coordinate) {
      value = cast(coordinate(scope, static_cast<Coordinate>(term.index), channel), real);
    } else if (term.kind == Term::Kind::call) {
      const FormulaFunction& function = formula_functions()[term.index];
      std::array<Value, 3> args;
      for (int k = 0; k < function.arity; ++k) {
        args.at(k) = k < function.conditions ? as_condition(term.args.at(k)) : as_float(term.args.at(k));
      }
      value = function.compute(args);
    } else {
      results.push_back(to_element(as_float(term.args[0]), scope.format().type));
    }
    values.push_back(value);
  }
}

Pixel formula_of_terms(Scope& scope) {
  const std::vector<Term> terms = terms_of(scope.structure());
  Pixel results;
  while (results.size() < scope.format().channels) evaluate(scope, terms, results);
  return results;
}

bool is_per_channel(const ParsedFormula& formula, const Arguments& arguments) {
  if (arguments.has("per_channel")) {
    const auto chosen = arguments.choice<bool>("per_channel");
    if (chosen && formula.results > 1) fail("expected one result with per_channel=true, got {}", formula.results);
    return chosen;
  }
  const auto reads_input = [&](bool whole) {
    return std::ranges::any_of(formula.terms, [&](const Term& term) {
      return term.kind == Term::Kind::operand && term.index == 0 && (term.args[0] == Term::own_channel) == whole;
    });
  };
  return formula.results == 1 && (reads_input(true) || !reads_input(false));
}

/// f64 if any array or the result needs it. A constant follows the arrays, as statistics give many in f64.
Type working_type(const AnyExpr& input, const Arguments& arguments, Type result) {
  Type type = std::max(real_type(input.shape().type), real_type(result));
  for (const std::string_view name : std::span(operand_names).subspan(1)) {
    if (!arguments[name].array) continue;
    const AnyExpr array = arguments.array(name);
    if (array.shape().size() == input.shape().size() && array.shape().form != Form::constant) {
      type = std::max(type, real_type(array.shape().type));
    }
  }
  return type;
}

struct Bound {
  OperandRef ref;
  /// 0 until the operand is added.
  int channels = 0;
};

Bound add_bound(Draft& draft, std::string_view name, const Operand& operand) {
  if (operand.empty()) fail("the expression uses {0}, but the argument {0} is missing", name);
  if (!operand.array) return {draft.add_operand(name, operand), static_cast<int>(operand.numbers.size())};
  const Shape& input = draft.node.inputs[0]->shape;
  const AnyExpr array = converted(like_input(operand.array, input), input.type);
  const Shape& shape = array.shape();
  if (!shape.complex && shape.form == input.form && shape.size() == input.size()) {
    return {{From::array, static_cast<u8>(add_same_size(draft, name, array))}, shape.channels};
  }
  const OperandRef ref = draft.add_operand(name, array);
  return {ref, ref.from == From::channel_list ? input.channels : shape.channels};
}

void check_channel(Term& term, int channels, bool per_channel, int input_channels) {
  const std::string_view name = operand_names.at(term.index);
  i16& channel = term.args[0];
  if (channel >= channels) fail("the expression uses {}[{}], but {} has {} channel(s)", name, channel, name, channels);
  if (channels == 1) channel = 0;
  if (channel == Term::own_channel && (!per_channel || channels != input_channels)) {
    fail("{0} has {1} channels here, so the expression must pick one, as in {0}[0]", name, channels);
  }
}

AnyExpr formula(const AnyExpr& input, const Arguments& arguments) {
  if (arguments["expression"].text.empty()) fail("expected expression to be text, such as \"a*a+b\"");
  ParsedFormula parsed = parse_formula(arguments["expression"].text);
  const Shape& shape = input.shape();
  const bool per_channel = is_per_channel(parsed, arguments);
  if (per_channel && parsed.cost * shape.channels > max_formula_cost) {
    fail("expected at most {} operations over all channels, got {} for each of {}", max_formula_cost, parsed.cost,
         shape.channels);
  }
  const Type type = arguments.has("type") ? arguments.choice<Type>("type") : shape.type;
  Draft draft(arguments.step(), Kind::map, converted(input, working_type(input, arguments, type)), formula_of_terms);
  draft.node.shape.type = type;
  if (!per_channel && parsed.results != shape.channels) draft.set_channels(parsed.results, Order::unnamed);

  std::array<Bound, operand_names.size()> operands{Bound{{From::array, 0}, shape.channels}};
  for (Term& term : parsed.terms) {
    if (term.kind == Term::Kind::coordinate && shape.width > max_image_side) {
      fail("expected at most {} elements, as the expression uses positions; got {}", max_image_side, shape.width);
    }
    if (term.kind != Term::Kind::operand) continue;
    Bound& operand = operands.at(term.index);
    if (operand.channels == 0)
      operand = add_bound(draft, operand_names.at(term.index), arguments[operand_names.at(term.index)]);
    check_channel(term, operand.channels, per_channel, shape.channels);
  }
  // After the operands' numbers, whose slots must fit a byte.
  for (Term& term : parsed.terms) {
    if (term.kind == Term::Kind::number)
      term.args[0] = static_cast<i16>(draft.add_number(parsed.numbers[term.args[0]]));
  }
  static_assert(std::has_unique_object_representations_v<Term>);
  draft.node.structure.assign(reinterpret_cast<const char*>(parsed.terms.data()), parsed.terms.size() * sizeof(Term));
  Operands refs;
  std::ranges::transform(operands, refs.begin(), &Bound::ref);
  return draft.finish(refs);
}

std::vector<Descriptor> steps() {
  std::vector<Parameter> parameters{
      {.name = "expression", .summary = "the formula, in which a is the input", .is_text = true}};
  for (const std::string_view name : std::span(operand_names).subspan(1)) {
    parameters.push_back(
        {name, name == "b" ? "a number, one per channel, a constant or an array of any type" : "likewise", "auto"});
  }
  parameters.push_back({"type", "the result's element type; by default the input's", "auto", type_names});
  parameters.push_back({"per_channel",
                        "whether one result is computed for each channel; by default, unless a is only indexed", "auto",
                        flag_names});
  return {{"formula", "Computes an expression for each pixel, such as \"sqrt(a*a+b*b)\".", parameters, {}, formula}};
}

const Family family("Arithmetic", steps);

}  // namespace
}  // namespace onepass::ops

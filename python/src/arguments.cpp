// Steps' arguments, between Python's values and operands.
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <algorithm>
#include <cmath>

#include "base/element.hpp"
#include "base/fail.hpp"
#include "chain.hpp"
#include "ops/registry.hpp"
#include "ops/text_value.hpp"

namespace onepass::python {
namespace {

Number to_number(nb::handle value) {
  if (i64 whole = 0; PyIndex_Check(value.ptr()) != 0 && nb::try_cast(value, whole)) return whole;
  double real = 0;
  if (!nb::try_cast(value, real)) refuse_type("a number", value);
  return real;
}

Operand to_numbers(nb::handle list) {
  Operand operand;
  for (const nb::handle entry : list) {
    if (PySequence_Check(entry.ptr()) == 0 || nb::isinstance<nb::str>(entry)) {
      operand.numbers.push_back(to_number(entry));
      continue;
    }
    if (operand.numbers.empty()) operand.columns = nb::len(entry);
    if (nb::len(entry) != operand.columns) fail("expected rows of one length");
    for (const nb::handle number : entry) operand.numbers.push_back(to_number(number));
  }
  if (operand.numbers.empty()) fail("expected at least one number");
  if (operand.columns != 0 && operand.numbers.size() != operand.columns * nb::len(list))
    fail("expected rows of one length");
  return operand;
}

AnyExpr add_operand(PyChain& chain, nb::handle value) {
  const bool has_parts = nb::isinstance<nb::dict>(value) || nb::isinstance<nb::tuple>(value);
  chain.operands.push_back(nb::isinstance<PyExpr>(value) ? nb::borrow(value)
                           : has_parts                   ? nb::cast(to_expr(value))
                                                         : nb::cast(to_array(value)));
  return nb::cast<const PyExpr&>(chain.operands.back()).expr;
}

Operand to_operand(PyChain& chain, const Parameter& parameter, nb::handle value) {
  if (value.is_none()) return {};
  if (parameter.is_text) {
    if (!nb::isinstance<nb::str>(value)) refuse_type("a formula as a str", value);
    Operand formula;
    formula.text = nb::cast<std::string>(value);
    return formula;
  }
  if (!parameter.choices.empty()) {
    const bool is_word =
        nb::isinstance<nb::str>(value) && std::ranges::count(parameter.choices, nb::cast<std::string_view>(value)) != 0;
    return ops::parse_value(parameter, nb::cast<std::string>(is_word ? nb::borrow(value) : support("as_word")(value)),
                            {});
  }
  if (nb::isinstance<nb::int_>(value) || nb::isinstance<nb::float_>(value)) return to_number(value);
  if (nb::isinstance<nb::list>(value) || (nb::isinstance<nb::tuple>(value) && !nb::hasattr(value, "_asdict")))
    return to_numbers(value);
  if (nb::cast<bool>(support("is_complex_number")(value)))
    return to_numbers(nb::make_tuple(value.attr("real"), value.attr("imag")));
  if (nb::isinstance<PyExpr>(value) || nb::hasattr(value, "__dlpack__") || !nb::hasattr(value, "__float__"))
    return add_operand(chain, value);
  return to_number(value);
}

nb::object from_number(Number number) {
  const bool whole = holds(Type::i64, number) && (number != 0 || !std::signbit(number));
  return whole ? nb::cast(static_cast<i64>(number)) : nb::cast(static_cast<double>(number));
}

nb::object from_operand(const PyChain& chain, const Parameter& parameter, const Operand& operand) {
  if (operand.array) return nb::borrow(chain.operand_for(operand.array));
  if (!operand.text.empty()) return nb::cast(operand.text);
  if (!parameter.choices.empty()) return nb::cast(ops::print_value(parameter, operand));
  if (operand.numbers.size() == 1 && operand.columns == 0) return from_number(operand.numbers[0]);
  nb::list rows;
  nb::list row;
  for (const Number number : operand.numbers) {
    row.append(from_number(number));
    if (row.size() == operand.columns) rows.append(std::exchange(row, nb::list()));
  }
  return operand.columns == 0 ? row : rows;
}

}  // namespace

nb::handle PyChain::operand_for(const AnyExpr& expr) const {
  return *std::ranges::find(operands, expr.node(),
                            [](nb::handle each) { return nb::cast<const PyExpr&>(each).expr.node(); });
}

PyChain make_step(std::string_view name, const nb::dict& arguments) {
  const Descriptor& step = descriptor(name);
  PyChain made;
  std::vector<Argument> operands;
  for (const auto [key, value] : arguments) {
    const Parameter& parameter = step.parameters[ops::find_parameter(step, nb::cast<std::string_view>(key))];
    try {
      operands.push_back({parameter.name, to_operand(made, parameter, value)});
    } catch (const SyntaxError& error) {
      fail<SyntaxError>("{}: {}", name, error.what());
    } catch (const Error& error) {
      fail("{}: {}: {}", name, parameter.name, error.what());
    } catch (const nb::builtin_exception& error) {
      throw nb::type_error(fmt::format("{}: {}: {}", name, parameter.name, error.what()).c_str());
    }
  }
  made.chain = AnyChain(name, std::move(operands));
  return made;
}

PyChain parse_chain(std::string_view text, const nb::callable& lookup) {
  PyChain made;
  made.chain = parse(text, [&](const std::string& name) { return add_operand(made, lookup(name)); });
  return made;
}

PyChain join(PyChain first, const PyChain& second) {
  first.shortcut = nullptr;
  first.chain = std::move(first.chain) | second.chain;
  first.operands.insert(first.operands.end(), second.operands.begin(), second.operands.end());
  return first;
}

nb::list steps_of(const PyChain& chain) {
  nb::list steps;
  for (const auto& step : chain.chain.steps()) {
    nb::dict arguments;
    for (std::size_t k = 0; k < step->arguments.size(); ++k) {
      const Parameter& parameter = step->descriptor->parameters[k];
      if (!step->arguments[k].empty())
        arguments[nb::cast(parameter.name)] = from_operand(chain, parameter, step->arguments[k]);
    }
    steps.append(nb::make_tuple(step->descriptor->name, arguments));
  }
  return steps;
}

}  // namespace onepass::python

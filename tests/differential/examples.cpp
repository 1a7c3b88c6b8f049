#include "examples.hpp"

#include <utility>

#include "recipe.hpp"

namespace onepass::test {
namespace {

struct Index {
  std::vector<bench::Case> cases = bench::all_cases();
  std::map<const Descriptor*, std::vector<const bench::Case*>> by_step;
  std::map<std::string_view, std::vector<Operand>> by_parameter;

  Index() {
    for (const bench::Case& definition : cases) {
      for (const Use& use : uses_in(definition.steps, {12, 8})) {
        by_step[use.step].push_back(&definition);
        for (std::size_t k = 0; k < use.arguments.size(); ++k) {
          const Parameter& parameter = use.step->parameters[k];
          if (!use.arguments[k].numbers.empty() && parameter.choices.empty())
            by_parameter[parameter.name].push_back(use.arguments[k]);
        }
      }
    }
  }
};

Index& index() {
  static Index all;
  return all;
}

}  // namespace

std::vector<Use> uses_in(const std::string& steps, Size size) {
  std::map<const graph::Node*, std::string> names;
  const AnyChain chain = parse(bench::with_size(steps, size), [&](const std::string& name) {
    AnyExpr array = placeholder({});
    names[array.node().get()] = name;
    return array;
  });
  std::vector<Use> uses;
  for (const auto& step : chain.steps()) {
    uses.push_back({step->descriptor, step->arguments});
    for (Operand& argument : uses.back().arguments) {
      if (argument.array) argument.text = names.at(std::exchange(argument.array, {}).node().get());
    }
  }
  return uses;
}

const std::vector<const bench::Case*>& cases_of(const Descriptor& step) { return index().by_step[&step]; }

const std::vector<Operand>& values_given_to(std::string_view parameter) { return index().by_parameter[parameter]; }

}  // namespace onepass::test

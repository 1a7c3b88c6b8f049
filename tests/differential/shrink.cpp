#include "shrink.hpp"

#include <algorithm>
#include <onepass/error.hpp>

namespace onepass::test {
namespace {

class Simpler {
 public:
  explicit Simpler(const Recipe& recipe) : recipe_(recipe) {
    change_results();
    for (int line = 0; line < std::ssize(recipe.lines); ++line) {
      if (recipe.lines[line].source) {
        change_source(line, *recipe.lines[line].source);
      } else {
        change_step(line, recipe.lines[line]);
      }
    }
  }

  /// Each differs from the recipe in one way.
  std::vector<Recipe> recipes;

 private:
  Recipe& copy() { return recipes.emplace_back(recipe_); }

  void change_results() {
    for (std::size_t k = 0; k < recipe_.results.size(); ++k) {
      if (recipe_.results.size() > 1) {
        std::vector<int>& results = copy().results;
        results.erase(results.begin() + k);
      }
      for (int line = 0; line < recipe_.results[k]; ++line) copy().results[k] = line;
    }
    if (recipe_.call == Call::run) return;
    copy().call = Call::run;
    if (recipe_.call != Call::run_into) copy().call = Call::run_into;
    if (recipe_.overwritten != no_line) copy().overwritten = no_line;
    if (recipe_.destinations != std::vector{Layout{}}) copy().destinations = {Layout{}};
  }

  void change_step(int index, const Line& line) {
    const Line& input = recipe_.lines[line.input];
    if (!input.source) {
      copy().lines[index].input = input.input;
      static const bench::Input typical;
      for (const Values values : {Values::few, Values::extreme})
        copy().lines[line.input] = {.source = Source{shape_of(line.input), {}, values, 1, &typical}};
    }
    for (std::size_t k = 0; k < line.settings.size(); ++k) {
      std::vector<Setting>& settings = copy().lines[index].settings;
      settings.erase(settings.begin() + k);
    }
  }

  Shape shape_of(int line) const {
    Recipe part = recipe_;
    part.results = {line};
    return build(part)[0].shape();
  }

  void change_source(int index, const Source& source) {
    if (source.layout != Layout{}) copy().lines[index].source->layout = {};
    if (source.values != Values::few) copy().lines[index].source->values = Values::few;
    const Shape& shape = source.shape;
    // Operands must keep matching their input, so all that are alike change together.
    const auto change = [&](const std::function<void(Shape&)>& edit) {
      for (Line& line : copy().lines) {
        if (line.source && line.source->shape.size() == shape.size()) edit(line.source->shape);
      }
    };
    for (const i64 width : {shape.width / 2, shape.width - 1}) {
      if (width > 0) change([&](Shape& each) { each.width = width; });
    }
    for (const i64 height : {shape.height / 2, shape.height - 1}) {
      if (height > 0) change([&](Shape& each) { each.height = height; });
    }
    if (shape.batched) change([](Shape& each) { each.batched = false, each.items = 1; });
    if (shape.planar || shape.keeps_alpha) change([](Shape& each) { each.planar = each.keeps_alpha = false; });
    if (shape.channels > 1) change([](Shape& each) { each.channels = 1, each.complex = false; });
  }

  const Recipe& recipe_;
};

bool is_valid(const Recipe& recipe) try {
  build(recipe);
  return true;
} catch (const Error&) {
  return false;
}

}  // namespace

Recipe shrunk(Recipe recipe, const std::function<bool(const Recipe&)>& fails, int tries) {
  // Going on from the last success saves trying again what has just been refused.
  for (std::size_t next = 0, refused = 0;;) {
    std::vector<Recipe> simpler = Simpler(recipe).recipes;
    for (;; ++next) {
      if (refused++ >= simpler.size() || tries <= 0) return recipe;
      Recipe candidate = pruned(std::move(simpler[next %= simpler.size()]));
      if (!is_valid(candidate)) continue;
      --tries;
      if (!fails(candidate)) continue;
      recipe = std::move(candidate);
      refused = 0;
      break;
    }
  }
}

}  // namespace onepass::test

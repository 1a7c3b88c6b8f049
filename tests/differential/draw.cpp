#include "draw.hpp"

#include <algorithm>
#include <set>

#include "base/fail.hpp"
#include "dice.hpp"
#include "examples.hpp"
#include "graph/node.hpp"
#include "ops/registry.hpp"

namespace onepass::test {
namespace {

constexpr i64 most_elements_ever = 200'000;

/// Tries things at random, and takes back what a step refuses.
class Drawer {
 public:
  explicit Drawer(u32 seed) : dice_(seed), size_(dice_.size()), items_(dice_.one_in(4) ? dice_.between(1, 3) : 0) {}

  Recipe draw(const Descriptor& required, i64 most_cases) && {
    while (size_.width * size_.height > most_elements_) size_ = dice_.size();
    const i64 count = std::min<i64>(most_cases, dice_.among({1, 2, 2, 2, 3, 3, 4, 5, 8}));
    const i64 place = dice_.between(0, count - 1);
    int latest = no_line;
    for (i64 k = 0; k < count; ++k) {
      const int earlier = latest;
      latest = add_case_of(k == place ? required : any_step());
      if (earlier != no_line && (!feeds(earlier, latest) || dice_.one_in(8))) recipe_.results.push_back(earlier);
    }
    recipe_.results.push_back(latest);
    recipe_.call = dice_.among({Call::run, Call::run_into, Call::run_into, Call::run_into, Call::prepare, Call::list});
    if (recipe_.call == Call::list) attempt([&] { add_twin(); });
    recipe_ = pruned(std::move(recipe_));
    choose_destinations();
    return std::move(recipe_);
  }

 private:
  int count() const { return static_cast<int>(exprs_.size()); }
  int any_line() { return static_cast<int>(dice_.between(0, count() - 1)); }

  /// Most steps are pointwise, but it is where skeletons meet that fusion has choices to make.
  const Descriptor& any_step() {
    if (dice_.one_in(3)) {
      return descriptor(
          dice_.among({"filter", "dilate", "box", "gaussian", "gradient", "median", "resize", "pad", "crop",
                       "transpose", "remap", "convert", "add", "where", "sum", "min_max_index", "histogram"}));
    }
    return descriptors().at(dice_.between(0, std::ssize(descriptors()) - 1));
  }

  bool attempt(const std::function<void()>& work) {
    const int before = count();
    try {
      work();
      return true;
    } catch (const Error&) {
      exprs_.resize(before);
      recipe_.lines.resize(before);
      return false;
    }
  }

  bool feeds(int line, int result) const {
    Recipe marked = recipe_;
    marked.results = {result};
    marked.overwritten = line;
    return pruned(std::move(marked)).overwritten != no_line;
  }

  int add(Line line) {
    AnyExpr expr = line.source ? AnyExpr(placeholder(line.source->shape)) : build(line, exprs_);
    require_cheap(expr);
    exprs_.push_back(std::move(expr));
    recipe_.lines.push_back(std::move(line));
    return count() - 1;
  }

  void require_cheap(const AnyExpr& expr) const {
    std::vector<const graph::Node*> pending{expr.node().get()};
    std::set<const graph::Node*> seen;
    for (const AnyExpr& earlier : exprs_) seen.insert(earlier.node().get());
    while (!pending.empty()) {
      const graph::Node& node = *pending.back();
      pending.pop_back();
      const Shape& shape = node.shape;
      const i64 turns = node.repeats.width * node.repeats.height * shape.height * shape.items;
      if (std::max({shape.elements(), shape.width, shape.height, turns * (shape.width * shape.channels + 64) / 200}) >
          most_elements_)
        fail("too much work");
      for (const graph::NodePtr& input : node.inputs) {
        if (seen.insert(input.get()).second) pending.push_back(input.get());
      }
    }
  }

  int add_source(Shape shape, const bench::Input& typical) {
    if (shape.form != Form::image) shape.height = 1;
    if (shape.form == Form::constant) shape.width = 1;
    if (!shape.batched) shape.items = 1;
    Layout layout = dice_.layout();
    layout.repeats_rows = dice_.one_in(40);
    const Values values = dice_.among({Values::few, Values::typical, Values::wide, Values::extreme, Values::extreme});
    return add({.source = Source{shape, layout, values, static_cast<u32>(dice_.between(0, 9999)), &typical}});
  }

  Shape shape_of(const bench::Input& input) {
    Shape shape{{input.type, static_cast<u8>(input.channels), input.form}};
    shape.planar = input.planar;
    shape.complex = input.complex;
    const Size size = !input.size       ? size_
                      : dice_.one_in(2) ? *input.size
                                        : Size{dice_.between(1, 14), dice_.between(1, 14)};
    shape.width = input.form == Form::vector ? size.width * size.height : size.width;
    shape.height = size.height;
    shape.batched = items_ != 0 && (!input.size || dice_.one_in(4));
    shape.items = items_;
    return shape;
  }

  /// The first attempts go on from what is there, and the last ones keep to the case.
  int add_case_of(const Descriptor& step) {
    for (int tries = 0; tries < 100'000; ++tries) {
      if (tries % 40 == 39) {
        size_ = dice_.size();
        items_ = 0;
        most_elements_ = std::min(most_elements_ * 21 / 20, most_elements_ever);
      }
      const bench::Case& definition = *dice_.among(cases_of(step));
      const int stage = count() == 0 ? 2 + tries % 40 / 20 : tries % 40 / 10;
      if (attempt([&] { add_case(definition, stage); })) return count() - 1;
    }
    fail("no case of {} could be drawn", step.name);
  }

  void add_case(const bench::Case& definition, int stage) {
    int line = no_line;
    if (stage < 2) {
      line = array_of(dice_.one_in(6) ? any_line() : count() - 1);
      if (stage == 1) line = adapted(line, definition.input);
    } else {
      Shape shape = shape_of(definition.input);
      if (!dice_.one_in(stage == 2 ? 4 : 1)) dice_.vary(shape);
      if (stage == 2 && dice_.one_in(shape.form == Form::image ? 12 : 2)) {
        shape.form =
            shape.form == Form::image ? dice_.among({Form::vector, Form::vector, Form::constant}) : Form::image;
        shape.width = size_.width;
      }
      line = add_source(shape, definition.input);
    }
    if (!definition.input.made_by.empty() && !dice_.one_in(3))
      line = add_steps(definition, definition.input.made_by, line, 0);
    add_steps(definition, definition.steps, line, dice_.among({0, 2, 3, 6}));
  }

  int array_of(int line) {
    const std::vector<std::string_view> parts = exprs_[line].parts();
    return parts.empty() ? line : add({.input = line, .part = dice_.among(parts)});
  }

  int add_step(int line, std::string_view name, std::string_view parameter = {}, const Operand& value = {}) {
    const Descriptor& step = descriptor(name);
    Line added{.input = line, .step = &step};
    if (!parameter.empty()) added.settings.push_back({&step.parameters[ops::find_parameter(step, parameter)], value});
    return add(std::move(added));
  }

  int adapted(int line, const bench::Input& wanted) {
    if (exprs_[line].shape().complex && !wanted.complex) line = add_step(line, "real_part");
    if (!wanted.complex && exprs_[line].shape().channels != wanted.channels) {
      if (exprs_[line].shape().channels != 1) line = add_step(line, "extract_channel", "index", 0);
      if (wanted.channels != 1) line = add_step(line, "duplicate_channel", "channels", wanted.channels);
    }
    if (exprs_[line].shape().type != wanted.type && dice_.one_in(2))
      line = add_step(line, "convert", "type", wanted.type);
    return wanted.complex && !exprs_[line].shape().complex ? add_step(line, "to_complex") : line;
  }

  /// One argument in `odds` is changed; none if that is 0.
  int add_steps(const bench::Case& definition, const std::string& text, const int first, int odds) {
    int line = first;
    for (const Use& use : uses_in(text, exprs_[first].shape().size())) {
      Line added{.input = line, .step = use.step};
      for (std::size_t k = 0; k < use.arguments.size(); ++k) {
        Setting setting{&use.step->parameters[k], use.arguments[k]};
        const Parameter& parameter = *setting.parameter;
        // The engines that need cuRAND are tested where it is known to be installed.
        if (odds != 0 && dice_.one_in(odds) && parameter.name != "engine") {
          if (parameter.choices.empty() && !parameter.is_text && dice_.one_in(parameter.name == "mask" ? 1 : 4)) {
            setting.line = add_operand_like(line, definition.input, parameter.name == "mask");
          } else {
            setting.value = dice_.value(parameter, setting.value);
          }
        }
        if (!parameter.is_text && !setting.value.text.empty() && setting.line == no_line)
          setting.line = add_operand(definition, setting.value.text, first, line);
        if (setting.line != no_line || !setting.value.empty()) added.settings.push_back(std::move(setting));
      }
      line = add(std::move(added));
    }
    return line;
  }

  int add_operand(const bench::Case& definition, const std::string& name, int first, int input) {
    if (name == "input") return first;
    const auto own = definition.operands.find(name);
    if (own == definition.operands.end()) return add_operand_like(input, definition.input, name == "mask");
    if (dice_.one_in(5)) return array_of(any_line());
    const bench::Input& operand = own->second;
    Shape shape = shape_of(operand);
    if (!operand.size) {
      const Shape& like = exprs_[first].shape();
      shape.form = like.form;
      shape.width = like.width;
      shape.height = !operand.made_by.empty() && dice_.one_in(3) ? dice_.between(1, 20) : like.height;
    }
    if (operand.type == definition.input.type && !dice_.one_in(4)) shape.type = exprs_[input].shape().type;
    if (operand.channels == definition.input.channels && !dice_.one_in(4)) {
      shape.channels = exprs_[input].shape().channels;
      shape.complex = exprs_[input].shape().complex;
    }
    if (dice_.one_in(5)) dice_.vary(shape);
    const int line = add_source(shape, operand);
    return operand.made_by.empty() ? line : add_steps(definition, operand.made_by, line, 0);
  }

  int add_operand_like(int input, const bench::Input& typical, bool mask) {
    Shape shape = exprs_[input].shape();
    if (dice_.one_in(2)) {
      const int earlier = any_line();
      const Shape& other = exprs_[earlier].shape();
      if (other.size() == shape.size() || other.form == Form::constant) return array_of(earlier);
    }
    if (dice_.one_in(6)) dice_.vary(shape);
    if (mask || dice_.one_in(8)) static_cast<Format&>(shape) = {mask ? Type::u8 : shape.type, 1, shape.form};
    shape.batched = exprs_[input].shape().batched && !dice_.one_in(4);
    if (dice_.one_in(5)) shape.form = dice_.among({Form::constant, Form::constant, Form::vector});
    if (dice_.one_in(20)) (dice_.one_in(2) ? shape.width : shape.height) = 1;
    return add_source(shape, typical);
  }

  /// The same steps on arrays of another size, so that a list's items share their launches.
  void add_twin() {
    const int lines = count();
    const Size size = dice_.size();
    for (int k = 0; k < lines; ++k) {
      Line line = recipe_.lines[k];
      if (!line.source) line.input += lines;
      for (Setting& setting : line.settings) setting.line += setting.line == no_line ? 0 : lines;
      if (line.source && line.source->shape.form == Form::image && line.source->shape.size() == size_) {
        line.source->shape.width = size.width;
        line.source->shape.height = size.height;
      }
      if (line.source) line.source->layout = dice_.layout();
      add(std::move(line));
    }
    for (const int result : std::vector(recipe_.results)) recipe_.results.push_back(result + lines);
  }

  void choose_destinations() {
    recipe_.destinations = {dice_.layout(), dice_.layout()};
    const int line = static_cast<int>(dice_.between(0, dice_.one_in(2) ? 0 : std::ssize(recipe_.lines) - 1));
    const std::optional<Source>& source = recipe_.lines[line].source;
    if (!source || dice_.one_in(3)) return;
    recipe_.overwritten = line;
    recipe_.shift = dice_.one_in(3) ? dice_.between(1, 40) : 0;
    if (!dice_.one_in(4)) recipe_.destinations[0] = source->layout;
    recipe_.destinations[0].repeats_rows = false;
  }

  Dice dice_;
  Size size_;
  /// 0 for arrays that are not batches.
  i64 items_;
  i64 most_elements_ = dice_.one_in(25) ? most_elements_ever : 5'000;
  Recipe recipe_;
  std::vector<AnyExpr> exprs_;
};

}  // namespace

Recipe draw_recipe(u32 seed, int most_cases) {
  return Drawer(seed).draw(descriptors().at(seed % descriptors().size()), most_cases);
}

}  // namespace onepass::test

#include "ops/statistics/reduction.hpp"

#include "ops/kept_alpha.hpp"
#include "ops/statistics/lines.hpp"

namespace onepass::ops {

std::vector<Parameter> statistic_parameters(std::vector<Parameter> parameters) {
  parameters.push_back(statistic_mask_parameter);
  parameters.push_back({"along", "rows or columns gives a vector, with a result for each", "all", along_names});
  return parameters;
}

AnyExpr statistic_mask(const Shape& input, const Arguments& arguments) {
  if (!arguments.has("mask")) return {};
  AnyExpr mask = arguments.array("mask");
  const Shape& shape = mask.shape();
  if (shape.type != Type::u8 || shape.channels != 1 || shape.size() != input.size()) {
    fail("expected mask to be one channel of u8, {}x{}, got {}", input.width, input.height, to_string(shape));
  }
  require_same_items("mask", shape, input);
  return mask;
}

AnyExpr other_array(const Shape& input, const Arguments& arguments, bool may_be_real) {
  AnyExpr other = arguments.array("other");
  if (other.shape().keeps_alpha && input.channels == 3) other = without_alpha(other);
  const Shape& shape = other.shape();
  require_same_items("other", shape, input);
  const bool real_beside_complex = may_be_real && input.complex && !shape.complex;
  const bool orders_differ =
      shape.order != Order::unnamed && input.order != Order::unnamed && shape.order != input.order;
  if (shape.type != input.type || shape.size() != input.size() || orders_differ ||
      shape.channels * (real_beside_complex ? 2 : 1) != input.channels ||
      (shape.complex != input.complex && !real_beside_complex)) {
    fail("expected other to match the input ({}), got {}", to_string(input), to_string(shape));
  }
  return other;
}

void require_elements(const Shape& shape) {
  if (shape.width == 0 || shape.height == 0) fail("expected at least one element, got {}", to_string(shape));
}

Reduction::Reduction(const AnyExpr& input, const Arguments& arguments, Statistic statistic)
    : arguments_(arguments),
      input_(input.shape()),
      draft_(arguments.step(), Kind::reduce, input, whole_formula),
      spec_{.statistic = statistic, .along = arguments.choice<Along>("along")} {}

Reduction& Reduction::with_other(bool may_be_real) {
  draft_.add_input(other_array(input_, arguments_, may_be_real));
  return *this;
}

Reduction& Reduction::with_options(u8 mode, bool flag) {
  spec_.mode = mode;
  spec_.flag = flag;
  return *this;
}

Reduction& Reduction::with_number(Number number) {
  draft_.add_number(number);
  return *this;
}

Reduction& Reduction::with_anchor() {
  anchored_ = true;
  return nonempty();
}

Reduction& Reduction::nonempty() {
  // No rows at all have a result too: an empty vector.
  const bool no_lines = along() != Along::all && (along() == Along::rows ? input_.height : input_.width) == 0;
  if (!no_lines) require_elements(input_);
  return *this;
}

Reduction& Reduction::real_valued() {
  if (input_.complex) draft_.set_channels(input_.channels / 2, input_.order);
  return *this;
}

AnyExpr Reduction::finish(std::vector<graph::Part> parts) {
  if (const AnyExpr mask = statistic_mask(input_, arguments_)) {
    spec_.mask = static_cast<u8>(draft_.add_input(mask));
    if (anchored_) {
      const AnyExpr selected = mask | AnyChain("max_index", {{"along", along()}});
      spec_.anchor = static_cast<u8>(draft_.add_input(selected.part(along() == Along::all ? "x" : "index")));
      if (along() == Along::all) draft_.add_input(selected.part("y"));
    }
  }
  Shape& shape = draft_.node.shape;
  shape.planar = false;
  if (along() != Along::all) return reduce_lines(std::move(draft_.node), spec_, parts);
  shape.type = parts[0].type;
  shape.form = Form::constant;
  shape.width = shape.height = 1;
  draft_.node.parts = std::move(parts);
  return draft_.finish(spec_);
}

}  // namespace onepass::ops

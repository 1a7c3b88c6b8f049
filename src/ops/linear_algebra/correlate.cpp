// Correlation in steps, over the positions where the kernel lies wholly inside.
#include "ops/families.hpp"
#include "ops/filter/window.hpp"

namespace onepass::ops {
namespace {

enum Slot { across_slot, down_slot };

/// Whether a row of the result reads neighbouring pixels, which then move in runs.
struct Spec {
  bool adjacent;
};

Scalar real(Scope& scope) { return ir::real_of(scope.format().type); }

Pixel start(Scope& scope) { return Pixel(scope.format().channels, scope.constant(real(scope), 0)); }

Pixel add_term(Scope& scope) {
  const auto stepped = [&](const Value& position, Slot slot) { return position * scope.number(slot, Scalar::i32); };
  const Value left = scope.options<Spec>().adjacent ? scope.x() : stepped(scope.x(), across_slot);
  const Pixel pixel =
      scope.read(0, left + scope.inner_counter(), stepped(scope.y(), down_slot) + scope.outer_counter());
  const Value weight = cast(scope.read(1, scope.inner_counter(), scope.outer_counter())[0], real(scope));
  return per_channel(scope.format().channels,
                     [&](int c) { return fma(cast(pixel[c], real(scope)), weight, scope.state(c, real(scope))); });
}

Pixel finish(Scope& scope) {
  return per_channel(scope.format().channels,
                     [&](int c) { return to_element(scope.state(c, real(scope)), scope.format().type); });
}

AnyExpr kernel_of(const Arguments& arguments, Type type) {
  const Operand& kernel = arguments["kernel"];
  if (kernel.array) return arguments.array("kernel");
  return graph::make_expr(
      std::make_shared<const graph::Table>(real_type(type), arguments.matrix_size("kernel"),
                                           std::vector<double>(kernel.numbers.begin(), kernel.numbers.end())));
}

AnyExpr correlate(const AnyExpr& input, const Arguments& arguments) {
  const Shape& shape = input.shape();
  const AnyExpr kernel = kernel_of(arguments, shape.type);
  const Size size = kernel.shape().size();
  require_image(shape);
  require_image(kernel.shape());
  require_same_items("kernel", kernel.shape(), shape);
  if (kernel.shape().channels != 1 || size.width > shape.width || size.height > shape.height) {
    fail("expected a kernel of one channel that fits inside {}, got {}", to_string(shape), to_string(kernel.shape()));
  }
  const Size step = arguments.integer_pair("step", 1, max_image_side);
  Draft draft = draft_loop(arguments.step(), input, size, start, add_term, finish);
  draft.add_input(kernel);
  draft.node.numbers = {static_cast<Number>(step.width), static_cast<Number>(step.height)};
  draft.resize({(shape.width - size.width) / step.width + 1, (shape.height - size.height) / step.height + 1});
  return draft.finish(Spec{step.width == 1});
}

std::vector<Descriptor> steps() {
  return {{"correlate",
           "Correlates with a kernel at the positions where it lies wholly inside, so the result is smaller.",
           {{"kernel", "rows of numbers, or an array"}, {"step", "between positions: n, or [across,down]", "1"}},
           {},
           correlate}};
}

const Family family("Linear algebra", steps);

}  // namespace
}  // namespace onepass::ops

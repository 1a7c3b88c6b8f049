#include "ops/linear_algebra/broadcast.hpp"

#include "ops/draft.hpp"
#include "ops/families.hpp"

namespace onepass::ops {
namespace {

struct Repeats {
  bool across;
  bool down;
};

bool repeats_to(const Shape& shape, Size size) {
  return (shape.width == 1 || shape.width == size.width) && (shape.height == 1 || shape.height == size.height);
}

AnyExpr broadcast(const AnyExpr& input, const Arguments& arguments) {
  return broadcast_to(input,
                      {arguments.integer("columns", 0, max_image_side), arguments.integer("rows", 0, max_image_side)});
}

std::vector<Descriptor> steps() {
  return {{"broadcast",
           "Repeats a constant, a vector, a row or a column until it has this size.",
           {{"rows", "the result's height"}, {"columns", "its width"}},
           {},
           broadcast,
           moves_pixels}};
}

const Family family("Linear algebra", steps);

}  // namespace

AnyExpr broadcast_to(const AnyExpr& input, Size size) {
  const Shape& shape = input.shape();
  if (!repeats_to(shape, size)) {
    fail("expected 1 or {} rows and 1 or {} columns, got {}", size.height, size.width, to_string(shape));
  }
  Draft draft("broadcast", Kind::map, input, [](Scope& scope) {
    const auto [across, down] = scope.options<Repeats>();
    return scope.read(0, across ? 0 : scope.x(), down ? 0 : scope.y());
  });
  draft.resize(size);
  draft.node.shape.form = Form::image;
  return draft.finish(Repeats{shape.width == 1, shape.height == 1});
}

AnyExpr broadcast_operand(const AnyExpr& operand, const Shape& input) {
  const Shape& shape = operand.shape();
  if (input.form != Form::image || !repeats_to(shape, input.size())) return operand;
  // Beside several channels, a vector holds a number for each of them.
  const bool is_row = shape.form == Form::vector && shape.width != 1 && shape.channels == input.channels;
  const bool is_smaller = shape.form == Form::image && shape.size() != input.size();
  return is_row || is_smaller ? broadcast_to(operand, input.size()) : operand;
}

}  // namespace onepass::ops

// Steps that move whole pixels.
#include "ops/geometry/move.hpp"

#include <onepass/steps/transform.hpp>

#include "base/shape.hpp"
#include "ops/border.hpp"
#include "ops/families.hpp"

namespace onepass::ops {
namespace {

enum Slot { x_slot, y_slot };

Value offset(Scope& scope, Slot slot) { return assume(scope.number(slot, Scalar::i32), 0, max_image_side); }

AnyExpr crop(const AnyExpr& input, const Arguments& arguments) {
  require_image(input.shape());
  const Rect rect{arguments.integer("x", 0, max_image_side), arguments.integer("y", 0, max_image_side),
                  arguments.integer("width", 1, max_image_side), arguments.integer("height", 1, max_image_side)};
  check_inside(rect, input.shape());
  Draft draft(arguments.step(), Kind::map, input, [](Scope& scope) {
    return scope.read(0, scope.x() + offset(scope, x_slot), scope.y() + offset(scope, y_slot));
  });
  draft.add_number(rect.x);
  draft.add_number(rect.y);
  draft.resize({rect.width, rect.height});
  return draft.finish();
}

AnyExpr pad(const AnyExpr& input, const Arguments& arguments) {
  const Shape& shape = input.shape();
  require_image(shape);
  const auto side = [&](std::string_view name) { return arguments.integer(name, 0, max_image_side); };
  const Size origin{side("left"), side("top")};
  const Size size{origin.width + shape.width + side("right"), origin.height + shape.height + side("bottom")};
  return padded(arguments.step(), input, size, origin, arguments.choice<Border>("border"), arguments["value"]);
}

AnyExpr transpose(const AnyExpr& input, const Arguments& arguments) {
  require_image(input.shape());
  Draft draft(arguments.step(), Kind::map, input, [](Scope& scope) { return scope.read(0, scope.y(), scope.x()); });
  draft.resize({input.shape().height, input.shape().width});
  return draft.finish();
}

Pixel flip_formula(Scope& scope) {
  const auto direction = scope.options<Flip>();
  return scope.read(0, direction == Flip::vertical ? scope.x() : scope.width() - 1 - scope.x(),
                    direction == Flip::horizontal ? scope.y() : scope.height() - 1 - scope.y());
}

AnyExpr flip(const AnyExpr& input, const Arguments& arguments) {
  require_image(input.shape());
  return Draft(arguments.step(), Kind::map, input, flip_formula).finish(arguments.choice<Flip>("direction"));
}

}  // namespace

AnyExpr padded(std::string_view step, const AnyExpr& input, Size size, Size origin, Border border,
               const Operand& value) {
  Draft draft(step, Kind::map, input, [](Scope& scope) {
    return read_bordered(scope, scope.options<BorderRef>(), scope.x() - offset(scope, x_slot),
                         scope.y() - offset(scope, y_slot));
  });
  draft.add_number(origin.width);
  draft.add_number(origin.height);
  draft.resize(size);
  require_image(draft.node.shape);
  return draft.finish(add_border(draft, border, value));
}

namespace {

constexpr std::array<std::string_view, 3> flip_names{"horizontal", "vertical", "both"};

std::vector<Descriptor> steps() {
  return {
      {"crop",
       "A rectangle inside the image. Later steps see nothing around it.",
       {{"x", "the left column"}, {"y", "the top row"}, {"width", "in pixels"}, {"height", "in pixels"}},
       {},
       crop,
       moves_pixels},
      {"flip",
       "Mirrors the image, or reverses a vector.",
       {{"direction", "horizontal swaps left and right, and vertical swaps top and bottom", "horizontal", flip_names}},
       {"nppiMirror"},
       flip,
       moves_pixels},
      {"pad",
       "Adds a border, which may be wider than the image.",
       {{"left", "in pixels", "0"},
        {"top", "in pixels", "0"},
        {"right", "in pixels", "0"},
        {"bottom", "in pixels", "0"},
        border_parameter("constant"),
        border_value_parameter},
       {"nppiCopyConstBorder", "nppiCopyReplicateBorder", "nppiCopyWrapBorder"},
       pad,
       moves_pixels},
      {"transpose", "Swaps rows and columns.", {}, {"nppiTranspose"}, transpose, moves_pixels},
  };
}

const Family family("Geometry", steps);

}  // namespace
}  // namespace onepass::ops

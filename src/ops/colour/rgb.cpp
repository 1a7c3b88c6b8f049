#include "ops/colour/rgb.hpp"

namespace onepass::ops {

void require_colours(const Shape& shape) {
  if (shape.channels < 3) fail("expected 3 or 4 channels, got {}", to_string(shape));
}

void require_inks(const Shape& shape) {
  if (shape.channels != 4) fail("expected 4 channels, the last of them black; got {}", to_string(shape));
}

ColourLayout colour_layout_of(const Arguments& arguments) {
  const int layout = arguments.choice<int>("layout");
  return {3 + layout / 2, layout % 2 == 0 ? Order::rgb : Order::bgr};
}

Pixel read_reals(Scope& scope) {
  Pixel pixel = scope.read(0);
  for (Value& value : pixel) value = cast(value, ir::real_of(scope.format(0).type));
  return pixel;
}

Pixel ordered(Pixel pixel, Order order) {
  std::swap(pixel[0], pixel[place_of(0, order)]);
  return pixel;
}

Pixel with_opaque_alpha(Scope& scope, Pixel colours) {
  const Format& format = scope.format();
  if (format.channels == 4) colours.push_back(scope.constant(ir::carrier_of(format.type), white_of(format.type)));
  return colours;
}

}  // namespace onepass::ops

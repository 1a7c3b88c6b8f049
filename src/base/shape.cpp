#include "base/shape.hpp"

#include "base/element.hpp"
#include "base/fail.hpp"

namespace onepass {

std::string to_string(const Shape& shape) {
  std::string text = shape.batched ? fmt::format("{} x ", shape.items) : "";
  const std::string type = fmt::format("{}{}", shape.complex ? "complex " : "", name_of(shape.type));
  const int channels = shape.channels / (shape.complex ? 2 : 1);
  if (shape.form == Form::image) text += fmt::format("{}x{} {} image", shape.width, shape.height, type);
  if (shape.form == Form::vector) text += fmt::format("{} vector of {}", type, shape.width);
  if (shape.form == Form::constant) text += fmt::format("{} constant", type);
  if (channels != 1 || shape.planar) {
    text += fmt::format(", {}{}{} channels", channels, shape.planar ? " planar" : "",
                        shape.order == Order::bgr ? " BGR" : "");
  }
  return shape.keeps_alpha ? text + " with alpha kept" : text;
}

void check_shape(const Shape& shape) {
  if (static_cast<std::size_t>(shape.type) >= type_names.size()) fail("unknown element type");
  const int parts = shape.complex ? 2 : 1;
  if (shape.channels < 1 || shape.channels > max_channels * parts) {
    fail("expected 1 to {} channels, got {}", max_channels, shape.channels / parts);
  }
  if (shape.complex && (shape.channels % 2 != 0 || shape.planar || shape.keeps_alpha)) {
    fail("complex elements are packed pairs, with no alpha kept; got {}", to_string(shape));
  }
  if (shape.keeps_alpha && shape.channels != 4) fail("keeping alpha takes 4 channels, got {}", shape.channels);
  const bool flat = shape.form != Form::image;
  if (shape.width < 0 || shape.height < 0 || shape.items < 0 || (flat && shape.height != 1) ||
      (shape.form == Form::constant && shape.width != 1) || (!shape.batched && shape.items != 1)) {
    fail("{}x{} with {} items is not a valid size for a {}", shape.width, shape.height, shape.items, to_string(shape));
  }
  if (!flat && std::max(shape.width, shape.height) > max_image_side) {
    fail("an image's side is at most {}, got {}x{}", max_image_side, shape.width, shape.height);
  }
  double bytes = size_of(shape.type) * shape.channels;
  for (const i64 extent : {shape.width, shape.height, shape.items})
    bytes *= static_cast<double>(std::max<i64>(extent, 1));
  if (bytes > max_array_bytes) fail("{} is over the limit of {} bytes", to_string(shape), max_array_bytes);
  if (shape.items > max_image_side) fail("{} is over the limit of {} items", to_string(shape), max_image_side);
}

void check_inside(const Rect& rect, const Shape& shape) {
  if (rect.x < 0 || rect.y < 0 || rect.width < 0 || rect.height < 0 || rect.width > shape.width - rect.x ||
      rect.height > shape.height - rect.y) {
    fail("expected a rectangle inside {}x{}, got {}x{} at {},{}", shape.width, shape.height, rect.width, rect.height,
         rect.x, rect.y);
  }
}

bool interchangeable(Shape first, Shape second) {
  if (first.order == Order::unnamed || second.order == Order::unnamed) first.order = second.order;
  if (first.channels == 1) first.planar = second.planar;
  first.channel_axis = second.channel_axis;
  first.keeps_alpha = second.keeps_alpha;
  return first == second;
}

}  // namespace onepass

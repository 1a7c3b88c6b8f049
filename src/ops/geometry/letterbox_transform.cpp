#include <algorithm>
#include <cmath>
#include <onepass/steps/geometry.hpp>

#include "base/fail.hpp"

namespace onepass {
namespace {

Box mapped(const Box& box, const Rect& from, const Rect& to) {
  const double across = static_cast<double>(to.width) / static_cast<double>(from.width);
  const double down = static_cast<double>(to.height) / static_cast<double>(from.height);
  return {static_cast<float>((box.x - static_cast<double>(from.x)) * across + static_cast<double>(to.x)),
          static_cast<float>((box.y - static_cast<double>(from.y)) * down + static_cast<double>(to.y)),
          static_cast<float>(box.width * across), static_cast<float>(box.height * down)};
}

}  // namespace

LetterboxTransform::LetterboxTransform(Size source, Size letterboxed) : source_(source) {
  const auto [least, most] = std::minmax({source.width, source.height, letterboxed.width, letterboxed.height});
  if (least < 1 || most > max_image_side) {
    fail("cannot letterbox {}x{} into {}x{}", source.width, source.height, letterboxed.width, letterboxed.height);
  }
  const auto scaled = [](i64 side, i64 by, i64 over) {
    return std::max<i64>(1, std::llrint(static_cast<Number>(side * by) / over));
  };
  const i64 width = std::min(letterboxed.width, scaled(source.width, letterboxed.height, source.height));
  const i64 height = std::min(letterboxed.height, scaled(source.height, letterboxed.width, source.width));
  picture_ = {(letterboxed.width - width) / 2, (letterboxed.height - height) / 2, width, height};
}

Box LetterboxTransform::to_source(const Box& box) const {
  return mapped(box, picture_, {0, 0, source_.width, source_.height});
}

Box LetterboxTransform::to_letterboxed(const Box& box) const {
  return mapped(box, {0, 0, source_.width, source_.height}, picture_);
}

}  // namespace onepass

#include "ops/morphology/footprint.hpp"

#include <cmath>
#include <onepass/steps/morphology.hpp>

namespace onepass::ops {
namespace {

constexpr std::array<std::string_view, 3> outline_names{"rectangle", "ellipse", "cross"};

/// An ellipse's rows are centred on width / 2, and a cross's arms meet at the anchor.
std::string members_of(Outline outline, const Window& window) {
  const auto [width, height] = window.size;
  if (outline == Outline::rectangle || width == 1 || height == 1) return {};
  const i64 x_radius = width / 2;
  const i64 y_radius = height / 2;
  std::string members;
  for (i64 y = 0; y < height; ++y) {
    const double rise = static_cast<double>(y - y_radius) / static_cast<double>(y_radius);
    const i64 half_row = std::llrint(static_cast<double>(x_radius) * std::sqrt(1 - rise * rise));
    for (i64 x = 0; x < width; ++x) {
      members.push_back(static_cast<char>(outline == Outline::ellipse
                                              ? std::abs(x - x_radius) <= half_row
                                              : x == window.reach.left || y == window.reach.above));
    }
  }
  return members;
}

Size footprint_size(const AnyExpr& input, const Arguments& arguments) {
  require_image(input.shape());
  std::optional<Size> size;
  for (const std::string_view name : {"size", "mask", "weights"}) {
    if (!arguments.has(name)) continue;
    const Size own = name == "size" ? window_size(input, arguments) : matrix_size(arguments, name);
    if (size && *size != own) {
      fail("expected {} to be {}x{} like the rest, got {}x{}", name, size->width, size->height, own.width, own.height);
    }
    size = own;
  }
  if (!size) fail("expected a size, a mask or weights");
  return *size;
}

}  // namespace

bool StructuringElement::covers_its_outside() const {
  if (mask || !weights.empty()) return false;
  const i64 width = window.size.width;
  const auto towards = [](i64 from, i64 to) { return from < to ? from + 1 : from > to ? from - 1 : from; };
  for (i64 k = 0; k < std::ssize(members); ++k) {
    const i64 x = k % width;
    const i64 y = k / width;
    if (members[k] != 0 && (members[y * width + towards(x, window.reach.left)] == 0 ||
                            members[towards(y, window.reach.above) * width + x] == 0)) {
      return false;
    }
  }
  return true;
}

std::vector<Parameter> footprint_parameters() {
  return {{"size", "n, or [width,height]; by default that of the mask or the weights", "auto"},
          {"border", "what lies outside the image; by default it is ignored", "auto", border_names},
          border_value_parameter,
          anchor_parameter,
          {"shape", "the outline within the size", "rectangle", outline_names},
          {"mask", "in place of a shape: rows of numbers, or an array, whose zeros are left out", "auto"},
          {"weights", "rows of numbers, or an array, which a dilation adds and an erosion subtracts", "auto"}};
}

StructuringElement footprint_of(const AnyExpr& input, const Arguments& arguments) {
  const Window window = anchored(footprint_size(input, arguments), arguments);
  const auto outline = arguments.choice<Outline>("shape");
  if (arguments.has("mask") && outline != Outline::rectangle) fail("expected a shape or a mask, got both");
  StructuringElement element{window, members_of(outline, window), {}, arguments["weights"]};
  if (arguments["mask"].array) element.mask = arguments.array("mask");
  for (const Number flag : arguments["mask"].numbers) element.members.push_back(static_cast<char>(flag != 0));
  if (element.members.find('\0') == std::string::npos) {
    element.members.clear();
  } else if (element.members.find('\1') == std::string::npos) {
    fail("expected a mask with a number other than 0");
  }
  return element;
}

}  // namespace onepass::ops

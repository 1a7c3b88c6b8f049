#include <atomic>
#include <onepass/frame.hpp>

#include "base/element.hpp"
#include "base/fail.hpp"
#include "base/math.hpp"
#include "graph/node.hpp"
#include "ops/video/planes.hpp"

namespace onepass {
namespace {

void check_plane_count(YuvFormat format, std::size_t count) {
  const YuvLayout& layout = layout_of(format);
  if (static_cast<int>(count) != layout.planes())
    fail("expected {} planes for {}, got {}", layout.planes(), layout.name, count);
}

}  // namespace

std::vector<Shape> plane_shapes(YuvFormat format, Size size, Type type) {
  const YuvLayout& layout = layout_of(format);
  if (std::min(size.width, size.height) < 1 || std::max(size.width, size.height) > max_image_side) {
    fail("expected a frame with sides from 1 to {}, got {}x{}", max_image_side, size.width, size.height);
  }
  if (layout.element(type) != type)
    fail("expected {} elements for {}, got {}", name_of(layout.element(type)), layout.name, name_of(type));
  const Size chroma = ops::chroma_size(layout, size);
  const i64 width = layout.packing == YuvPacking::pairs            ? 2 * chroma.width
                    : layout.packing == YuvPacking::pairs_in_bytes ? 5 * chroma.width
                    : layout.packing == YuvPacking::pairs_in_words ? 32 * ceil_div(size.width, 48)
                                                                   : size.width;
  std::vector<Shape> shapes{{{type, static_cast<u8>(layout.channels(0))}, width, size.height}};
  shapes.resize(layout.planes(), {{type, static_cast<u8>(layout.channels(1))}, chroma.width, chroma.height});
  return shapes;
}

std::vector<Array> borrow_planes(YuvFormat format, Size size, Type type, std::span<const PlaneMemory> planes,
                                 Device device, const std::function<void()>& release) {
  check_plane_count(format, planes.size());
  // If a later plane is refused, the count never reaches 0.
  const auto count_down = [left = std::make_shared<std::atomic<std::size_t>>(planes.size()), release] {
    if (--*left == 0) release();
  };
  std::vector<Array> arrays;
  for (const Shape& shape : plane_shapes(format, size, type)) {
    const PlaneMemory& plane = planes[arrays.size()];
    arrays.push_back(Array::borrow(shape, Strides::pitched(shape, plane.pitch), plane.data, device,
                                   release ? std::function<void()>(count_down) : nullptr));
  }
  return arrays;
}

AnyExpr frame_of(YuvFormat format, std::span<const AnyExpr> planes) {
  check_plane_count(format, planes.size());
  if (planes.size() == 1) return planes[0];
  std::vector<std::pair<std::string_view, AnyExpr>> parts;
  for (const AnyExpr& plane : planes)
    parts.emplace_back(ops::plane_name(layout_of(format), static_cast<int>(parts.size())), plane);
  return graph::make_bundle(parts);
}

}  // namespace onepass

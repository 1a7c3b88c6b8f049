#include "arena.hpp"

#include <algorithm>
#include <cstring>

#include "base/fail.hpp"
#include "base/math.hpp"
#include "base/shape.hpp"

namespace onepass::test {
namespace {
constexpr i64 guard_bytes = 256;
}

Place::Place(const Shape& shape, const Layout& layout, i64 start) : shape(shape) {
  const i64 element = size_of(shape.type);
  const i64 inner = pixel_step(shape) + layout.pixel_padding * element;
  const i64 outer = round_up(inner * (layout.by_columns ? shape.height : shape.width) + layout.row_padding * element,
                             layout.alignment);
  const i64 plane = outer * (layout.by_columns ? shape.width : shape.height) + layout.plane_padding * element;
  i64 across = layout.by_columns ? outer : inner;
  i64 down = layout.repeats_rows ? 0 : layout.by_columns ? inner : outer;
  first = start + layout.offset * element;
  end = first + plane * plane_count(shape) * shape.items;
  const auto reverse = [&](i64& step, i64 count) {
    if (shape.elements() != 0) first += step * (count - 1);
    step = -step;
  };
  if (layout.reverses_x) reverse(across, shape.width);
  if (layout.reverses_y) reverse(down, shape.height);
  strides = {down, shape.planar ? plane : element, plane * plane_count(shape), across - pixel_step(shape)};
}

void Place::for_each(const std::function<void(i64, i64, i64, int, i64)>& visit) const {
  const i64 across = pixel_step(shape) + strides.gap;
  for (i64 row = 0; row < shape.items * shape.height; ++row) {
    const i64 item = row / shape.height;
    const i64 y = row % shape.height;
    for (i64 x = 0; x < shape.width; ++x) {
      for (int c = 0; c < shape.channels; ++c)
        visit(first + item * strides.item + y * strides.row + x * across + c * strides.plane, x, y, c, item);
    }
  }
}

i64 Arena::next() const { return std::max(std::ssize(bytes_), guard_bytes); }

Place Arena::reserve(const Shape& shape, const Layout& layout, i64 start) {
  const Place place(shape, layout, start);
  const i64 before = std::ssize(bytes_);
  bytes_.resize(std::max(before, round_up(place.end, guard_bytes) + guard_bytes));
  for (i64 byte = before; byte < std::ssize(bytes_); byte += 8) {
    // All ones are NaN in every float type, which spoils even a product with 0.
    const std::uint64_t word = random_() % 4 == 0 ? ~std::uint64_t{0} : random_();
    std::memcpy(&bytes_[byte], &word, 8);
  }
  return place;
}

void Arena::write(const Place& place, const Source& source) {
  place.for_each([&](i64 byte, i64 x, i64 y, int c, i64 item) {
    write_element(place.shape.type, source.at(x, y, c, item), &bytes_.at(byte));
  });
}

Array Arena::upload(const Stream& stream) const {
  return Array::from_host({{.form = Form::vector}, std::ssize(bytes_)}, bytes_, stream);
}

std::vector<Host> Arena::read_back(const Array& block, const std::vector<Place>& results, const Stream& stream) const {
  std::vector<std::byte> after(bytes_.size());
  block.to_host(after, stream);
  std::vector<Host> hosts;
  for (const Place& place : results) {
    Host& host = hosts.emplace_back(Host{place.shape, {}});
    place.for_each([&](i64 byte, i64, i64, int, i64) {
      host.values.push_back(read_element(place.shape.type, &after[byte]));
      std::memcpy(&after[byte], &bytes_[byte], size_of(place.shape.type));
    });
  }
  if (after != bytes_)
    fail("byte {} was written, which lies in no destination", std::ranges::mismatch(after, bytes_).in1 - after.begin());
  return hosts;
}

}  // namespace onepass::test

#include <onepass/any_run.hpp>
#include <onepass/array.hpp>

#include "base/fail.hpp"
#include "base/math.hpp"
#include "base/shape.hpp"
#include "device/buffer.hpp"
#include "device/usage.hpp"

namespace onepass {
namespace {
void check_host_size(const Shape& shape, std::size_t bytes) {
  if (static_cast<i64>(bytes) != shape.bytes()) {
    fail("{} has {} elements, but the host data has {}", to_string(shape), shape.elements(),
         bytes / size_of(shape.type));
  }
}
}  // namespace

Strides Strides::dense(const Shape& shape) { return pitched(shape, shape.width * pixel_step(shape)); }

Strides Strides::pitched(const Shape& shape, i64 pitch) {
  const i64 plane = pitch * shape.height;
  return {pitch, shape.planar ? plane : size_of(shape.type), plane * plane_count(shape)};
}

Array Array::zeros(const Shape& shape, const Stream& stream, Memory memory) {
  Array array = device::allocate_array(shape, stream.queue(), memory);
  device::zero_allocated(array, stream.queue());
  return array;
}

Array Array::from_host(const Shape& shape, std::span<const std::byte> data, const Stream& stream) {
  check_shape(shape);
  check_host_size(shape, data.size());
  Array array = device::allocate_array(shape, stream.queue());
  const device::Usage usage(stream.queue(), {{array, Access::write}});
  if (!data.empty()) stream.queue()->upload(array.data(), data);
  return array;
}

Array Array::borrow(const Shape& shape, const Strides& strides, void* data, Device device,
                    std::function<void()> release) {
  check_shape(shape);
  const Strides least = Strides::dense(shape);
  if (strides.row < least.row) fail("a row is {} bytes, but the pitch is {}", least.row, strides.row);
  if (shape.planar ? strides.plane < 0 : strides.plane != size_of(shape.type))
    fail("bad channel stride {}", strides.plane);
  if (strides.item < 0) fail("bad item stride {}", strides.item);
  return borrow_strided(shape, strides, data, device, std::move(release));
}

Array Array::borrow_strided(const Shape& shape, const Strides& strides, void* data, Device device,
                            std::function<void()> release) {
  check_shape(shape);
  const i64 size = size_of(shape.type);
  const auto address = static_cast<i64>(reinterpret_cast<std::uintptr_t>(data));
  if (data == nullptr && shape.elements() != 0) fail("cannot borrow a null pointer");
  if ((address | strides.row | strides.plane | strides.item | strides.gap) % size != 0) {
    fail("the pointer and strides of {} data must be multiples of {} bytes", name_of(shape.type), size);
  }
  return {shape, strides, data, std::make_shared<device::Buffer>(device, std::move(release))};
}

void Array::to_host(std::span<std::byte> destination, const Stream& stream) const {
  check_host_size(shape_, destination.size());
  if (stream.queue()->capturing()) fail("an array cannot be read on the host while its stream is being captured");
  if (!is_regular(shape_, strides_)) return run(stream, std::array{AnyExpr(*this)})[0].to_host(destination, stream);
  {
    const device::Usage usage(stream.queue(), {{*this, Access::read}});
    device::for_each_plane(
        destination.data(), Strides::dense(shape_), *this,
        [&](void* to, i64, const void* from, const device::Rows& rows) { stream.queue()->download(to, from, rows); });
  }
  stream.wait();
}

std::span<std::byte> Array::pinned_bytes() const {
  const Strides dense = Strides::dense(shape_);
  const bool gapless = strides_.gap == 0 && (shape_.height == 1 || strides_.row == dense.row) &&
                       strides_.plane == dense.plane && (shape_.items == 1 || strides_.item == dense.item);
  if (!buffer().pinned()) fail("only pinned memory can be reached from the host; download the array first");
  if (!gapless) fail("a view with gaps between its rows is not one span; use data() and pitch()");
  return {static_cast<std::byte*>(data_), static_cast<std::size_t>(shape_.bytes())};
}

Loan Array::lend(const Stream& stream, Access access) const {
  return std::make_shared<const device::Usage>(stream.queue(), std::vector<device::Use>{{*this, access}});
}

Array Array::view(const Rect& rect) const {
  check_inside(rect, shape_);
  Array view = *this;
  view.shape_.width = rect.width;
  view.shape_.height = rect.height;
  check_shape(view.shape_);
  view.data_ = static_cast<std::byte*>(data_) + rect.y * strides_.row + rect.x * (pixel_step(shape_) + strides_.gap);
  return view;
}

Array Array::item(i64 index) const {
  if (index < 0 || index >= shape_.items) fail("expected an item below {}, got {}", shape_.items, index);
  Array view = *this;
  view.shape_.batched = false;
  view.shape_.items = 1;
  view.data_ = static_cast<std::byte*>(data_) + index * strides_.item;
  return view;
}

Array Array::every(i64 first, i64 count, i64 step) const {
  const auto inside = [&](i128 column) { return column >= 0 && column < shape_.width; };
  if (step == 0 || count < 0 || (count > 0 && !(inside(first) && inside(first + i128{count - 1} * step)))) {
    fail("expected a slice inside {} elements, with a step other than 0; got {} from {} in steps of {}", shape_.width,
         count, first, step);
  }
  Array picked = view({count == 0 ? 0 : first, 0, std::min<i64>(count, 1), shape_.height});
  picked.shape_.width = count;
  if (count > 1) picked.strides_.gap = step * (pixel_step(shape_) + strides_.gap) - pixel_step(shape_);
  return picked;
}

Array Array::transposed() const {
  Array view = *this;
  std::swap(view.shape_.width, view.shape_.height);
  view.shape_.form = Form::image;
  check_shape(view.shape_);
  view.strides_.row = pixel_step(shape_) + strides_.gap;
  view.strides_.gap = shape_.height == 1 ? 0 : strides_.row - pixel_step(shape_);
  return view;
}

Array Array::channel(int index) const {
  const int parts = shape_.complex ? 2 : 1;
  if (index < 0 || index >= shape_.channels / parts)
    fail("expected a channel below {}, got {}", shape_.channels / parts, index);
  Array view = *this;
  view.shape_.channels = parts;
  view.shape_.order = Order::unnamed;
  view.shape_.planar = view.shape_.keeps_alpha = false;
  if (!shape_.complex) view.strides_.plane = size_of(shape_.type);
  view.strides_.gap += pixel_step(shape_) - pixel_step(view.shape_);
  view.data_ = static_cast<std::byte*>(data_) + strides_.plane * index * parts;
  return view;
}

Device Array::device() const { return buffer().device(); }

device::Buffer& Array::buffer() const {
  if (!buffer_) fail("the array has no storage: it is default-constructed or moved from");
  return *buffer_;
}

Array Array::as(const Format& format) const {
  buffer();
  Array typed = *this;
  static_cast<Format&>(typed.shape_) = format;
  if (!interchangeable(shape_, typed.shape_)) fail("expected {}, got {}", to_string(typed.shape_), to_string(shape_));
  if (format.planar != shape_.planar) typed.strides_.plane = Strides::pitched(typed.shape_, strides_.row).plane;
  return typed;
}

}  // namespace onepass

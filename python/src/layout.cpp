#include "layout.hpp"

#include "base/fail.hpp"
#include "base/shape.hpp"

namespace onepass::python {
namespace {
namespace nb = nanobind;
using dlpack::Code;

Format format_of(nb::dlpack::dtype dtype) {
  const Code code{dtype.code};
  const bool complex = code == Code::Complex;
  const Code parts = complex ? Code::Float : code == Code::Bool ? Code::UInt : code;
  for (std::size_t k = 0; k < dlpack::codes.size() && dtype.lanes == 1; ++k) {
    const auto type = static_cast<Type>(k);
    if (dlpack::codes[k] == parts && size_of(type) * (complex ? 16 : 8) == dtype.bits)
      return {.type = type, .complex = complex};
  }
  fail(
      "expected bool, int8 to int64, uint8 to uint32, float16 to float64, bfloat16 or complex elements; got {} bits of "
      "DLPack's type code {}",
      dtype.bits, dtype.code);
}

/// An axis of one element may claim any stride, so it keeps the dense one.
Strides strides_of(const dlpack::Tensor& tensor, const Shape& shape, std::string_view axes) {
  Strides strides = Strides::dense(shape);
  const i64 element = tensor.dtype.bits / 8;
  for (int k = 0; k < tensor.ndim && tensor.strides != nullptr && shape.elements() != 0; ++k) {
    const i64 step = tensor.strides[k] * element;
    if (tensor.shape[k] == 1) continue;
    if (axes[k] == 'n') strides.item = step;
    if (axes[k] == 'h') strides.row = step;
    if (axes[k] == 'w') strides.gap = step - pixel_step(shape);
    if (axes[k] == 'c' && !shape.complex) strides.plane = step;
    if (axes[k] == 'c' && shape.complex && step != element)
      fail("the channels of complex pixels must lie side by side");
  }
  return strides;
}

}  // namespace

std::pair<Shape, Strides> read_layout(const dlpack::Tensor& tensor, std::string_view axes) {
  const Shape shape = shape_of(format_of(tensor.dtype), std::span(tensor.shape, tensor.ndim), axes);
  return {shape, strides_of(tensor, shape, axes)};
}

Description::Description(const Array& array) : axes_(axes_of(array.shape())) {
  const Type type = array.shape().type;
  const int parts = axes_.complex ? 2 : 1;
  const int element = parts * size_of(type);
  const auto [row, plane, item, gap] = array.strides();
  for (const char axis : axes_.names) {
    const i64 step = axis == 'n'   ? item
                     : axis == 'h' ? row
                     : axis == 'w' ? pixel_step(array.shape()) + gap
                                   : parts * plane;
    strides_.push_back(step / element);
  }
  const Code code = axes_.complex ? Code::Complex : dlpack::codes.at(static_cast<std::size_t>(type));
  tensor_ = {array.data(),
             dlpack::device_of(array.device()),
             static_cast<i32>(strides_.size()),
             {static_cast<u8>(code), static_cast<u8>(8 * element), 1}};
}

dlpack::Tensor Description::tensor() {
  tensor_.shape = axes_.extents.data();
  tensor_.strides = strides_.data();
  return tensor_;
}

}  // namespace onepass::python

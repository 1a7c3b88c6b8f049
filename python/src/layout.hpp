// Shapes and strides, to and from DLPack's.
#pragma once

#include <onepass/array.hpp>
#include <onepass/axes.hpp>

#include "dlpack.hpp"

namespace onepass::python {

std::pair<Shape, Strides> read_layout(const dlpack::Tensor& tensor, std::string_view axes);

class Description {
 public:
  explicit Description(const Array& array);
  /// Points into this object.
  dlpack::Tensor tensor();

 private:
  Axes axes_;
  std::vector<i64> strides_;
  dlpack::Tensor tensor_;
};

}  // namespace onepass::python

#include "graph/table.hpp"

#include <algorithm>

#include "base/fork.hpp"

namespace onepass::graph {

Table::Table(Type type, Size size, const std::vector<double>& values)
    : shape_{{.type = type}, size.width, size.height}, bytes_(shape_.bytes()) {
  const std::size_t step = size_of(type);
  for (std::size_t k = 0; k < values.size(); ++k) write_element(type, values[k], &bytes_[k * step]);
}

Array Table::on(const Stream& stream) const {
  const DelayFork delay;
  const std::lock_guard lock(mutex_);
  for (const Array& copy : copies_) {
    if (copy.device() == stream.device()) return copy;
  }
  if (stream.device() != Device::cpu()) return copies_.emplace_back(Array::from_host(shape_, bytes_, stream));
  // Written by no stream, so that one stream's failure does not reach all that share the table.
  const Array copy = Array::zeros(shape_, stream, Memory::pinned);
  std::ranges::copy(bytes_, copy.pinned_bytes().begin());
  return copies_.emplace_back(copy);
}

}  // namespace onepass::graph

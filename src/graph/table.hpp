// Numbers that a step works out on the host, such as resize weights. Each device gets its copy on first use.
#pragma once

#include <mutex>
#include <onepass/array.hpp>
#include <vector>

namespace onepass::graph {

class Table {
 public:
  /// `values` holds `size.height` rows.
  Table(Type type, Size size, const std::vector<double>& values);

  const Shape& shape() const { return shape_; }
  Array on(const Stream& stream) const;

 private:
  Shape shape_;
  std::vector<std::byte> bytes_;
  mutable std::mutex mutex_;
  mutable std::vector<Array> copies_;
};

}  // namespace onepass::graph

// The opaque node of a matrix product.
#pragma once

#include <string_view>

namespace onepass::graph {

/// Its inputs are the two factors and perhaps an addend. Its numbers scale the product and the addend.
inline constexpr std::string_view product_algorithm = "product";

struct ProductSpec {
  bool transposes_left;
  bool transposes_right;
  /// The result and the addend are vectors that stand for columns.
  bool gives_column;
  bool allows_tf32;
};

}  // namespace onepass::graph

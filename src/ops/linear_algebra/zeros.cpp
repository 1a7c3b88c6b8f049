#include <onepass/vector.hpp>

#include "graph/scope.hpp"

namespace onepass {
using graph::Scope;

AnyExpr zeros(const Shape& shape) {
  return graph::make_expr({.kind = graph::Kind::map, .shape = shape, .step = "zeros", .formula = [](Scope& scope) {
                             return ir::Pixel(scope.format().channels,
                                              scope.constant(ir::carrier_of(scope.format().type), 0));
                           }});
}

}  // namespace onepass

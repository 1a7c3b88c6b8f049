#include <onepass/vector.hpp>

#include "base/fail.hpp"
#include "base/shape.hpp"
#include "graph/scope.hpp"
#include "runtime/overlap.hpp"

namespace onepass {
namespace {

/// Reading both shows the planner that they have one size, so that one kernel writes both in place.
AnyExpr replaced(const AnyExpr& old, const AnyExpr& replacement) {
  const auto formula = [](graph::Scope& scope) {
    scope.read(0);
    return scope.read(1);
  };
  return graph::make_expr({.kind = graph::Kind::map,
                           .shape = old.shape(),
                           .step = "swap",
                           .inputs = {old.node(), replacement.node()},
                           .formula = formula});
}

}  // namespace

void swap_elements(const Stream& stream, const Array& first, const Array& second) {
  if (!interchangeable(first.shape(), second.shape())) {
    fail("swap_elements: expected arrays of one shape, got {} and {}", to_string(first.shape()),
         to_string(second.shape()));
  }
  if (!runtime::overlap(first, second)) {
    return run_into(stream, std::array{first, second}, std::array{replaced(first, second), replaced(second, first)});
  }
  // Views that interleave, such as two columns, may count as overlapping.
  const std::vector<Array> old = run(stream, std::array{AnyExpr(first), AnyExpr(second)});
  run_into(stream, std::array{first}, std::array{AnyExpr(old[1])});
  run_into(stream, std::array{second}, std::array{AnyExpr(old[0])});
}

}  // namespace onepass

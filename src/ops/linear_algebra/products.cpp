// Matrix products, which BLAS computes, and the outer product, which fuses.
#include <onepass/steps/products.hpp>
#include <utility>

#include "base/shape.hpp"
#include "graph/product.hpp"
#include "ops/draft.hpp"
#include "ops/families.hpp"
#include "ops/linear_algebra/broadcast.hpp"

namespace onepass::ops {
namespace {

constexpr std::array<std::string_view, 2> precision_names{"full", "tf32"};

/// A matrix, which is `stored` or its transpose.
struct Factor {
  AnyExpr stored;
  bool transposed;

  i64 rows() const { return transposed ? stored.shape().width : stored.shape().height; }
  i64 columns() const { return transposed ? stored.shape().height : stored.shape().width; }
};

/// BLAS transposes for nothing, so a `transpose` step before a product is never computed.
Factor factor_of(AnyExpr expr, bool transposed) {
  for (; expr.node()->step == "transpose"; transposed = !transposed) expr = AnyExpr(expr.node()->inputs[0]);
  return {expr, transposed};
}

Factor zeros_factor(Shape shape, i64 rows, i64 columns) {
  shape.form = Form::image;
  shape.width = columns;
  shape.height = rows;
  return {zeros(shape), false};
}

void check_factors(const Shape& left, const Shape& right) {
  for (const Shape& shape : {left, right}) {
    if (shape.form == Form::constant || shape.channels != (shape.complex ? 2 : 1))
      fail("expected a vector or a matrix, which has one channel; got {}", to_string(shape));
  }
  const auto refuse = [&](std::string_view expected) {
    fail("expected {}, got {} and {}", expected, to_string(left), to_string(right));
  };
  if (left.type != right.type || left.complex != right.complex) refuse("factors of one element type");
  if (is_integer(left.type) || (left.complex && size_of(left.type) == 2))
    refuse("factors of f16, bf16, f32 or f64, or of complex f32 or f64");
  if (left.form == Form::vector && right.form == Form::vector) refuse("a matrix (two vectors take dot or outer)");
  if (left.batched && right.batched && left.items != right.items) refuse("batches of one length");
}

Shape product_shape(const Shape& left, const Shape& right) {
  const i64 rows = right.form == Form::vector ? right.width : right.height;
  if (left.width != rows) {
    fail("expected as many columns on the left as rows on the right, got {} and {}", left.width, rows);
  }
  Shape shape{{.type = left.type, .channels = left.channels, .complex = left.complex}, right.width, left.height};
  shape.batched = left.batched || right.batched;
  shape.items = left.batched ? left.items : right.items;
  if (left.form == Form::vector || right.form == Form::vector) shape.form = Form::vector;
  if (right.form == Form::vector) shape.width = std::exchange(shape.height, 1);
  return shape;
}

AnyExpr addend(const Arguments& arguments, Shape expected) {
  AnyExpr add = arguments.array("add");
  if (!add.shape().batched) {
    expected.batched = false;
    expected.items = 1;
  }
  if (!interchangeable(add.shape(), expected))
    fail("expected add to be {}, got {}", to_string(expected), to_string(add.shape()));
  return add;
}

AnyExpr matmul(const AnyExpr& input, const Arguments& arguments) {
  const AnyExpr by = arguments.array("by");
  check_factors(input.shape(), by.shape());
  const Shape shape = product_shape(input.shape(), by.shape());
  const bool gives_column = by.shape().form == Form::vector;
  Factor left = factor_of(input, false);
  Factor right = factor_of(by, gives_column);
  if (left.columns() == 0) {
    // BLAS libraries differ on whether a sum of no terms writes its zeros.
    left = zeros_factor(input.shape(), left.rows(), 1);
    right = zeros_factor(by.shape(), 1, right.columns());
  }
  graph::Node node{.shape = shape,
                   .step = arguments.step(),
                   .inputs = {left.stored.node(), right.stored.node()},
                   .numbers = {arguments.real("scale"), arguments.real("add_scale")},
                   .algorithm = graph::product_algorithm,
                   .any_strides = true};
  node.updates_last_input = arguments.has("add");
  if (node.updates_last_input) node.inputs.push_back(addend(arguments, shape).node());
  node.options.set(graph::ProductSpec{left.transposed, right.transposed, gives_column,
                                      arguments.choice<Precision>("precision") == Precision::tf32});
  return graph::make_opaque(std::move(node), {shape})[0];
}

AnyExpr outer(const AnyExpr& input, const Arguments& arguments) {
  const AnyExpr row = arguments.array("by");
  if (input.shape().form != Form::vector || row.shape().form != Form::vector ||
      input.shape().type != row.shape().type) {
    fail("expected two vectors of one element type, got {} and {}", to_string(input.shape()), to_string(row.shape()));
  }
  const Size size{row.shape().width, input.shape().width};
  Draft columns(arguments.step(), Kind::map, input, [](Scope& scope) { return scope.read(0, scope.y(), 0); });
  columns.resize(size);
  columns.node.shape.form = Form::image;
  return columns.finish() | AnyChain("multiply", {{"value", broadcast_to(row, size)}});
}

std::vector<Descriptor> steps() {
  return {
      {"matmul",
       "The matrix product, scaled and accumulated. A vector is a row on the left and a column on the right.",
       {{"by", "the right factor"},
        {"scale", "multiplies the product", "1"},
        {"add", "an array like the result, to add to it; none by default", "auto"},
        {"add_scale", "multiplies that array", "1"},
        {"precision", "tf32 lets a GPU round f32 factors to 11 bits", "full", precision_names}},
       {},
       matmul,
       {.complex = true}},
      {"outer", "The input as a column, times a row.", {{"by", "the row, as a vector"}}, {}, outer, {.complex = true}},
  };
}

const Family family("Linear algebra", steps);

}  // namespace
}  // namespace onepass::ops

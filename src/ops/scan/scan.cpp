// Running sums and integral images.
#include "algorithms/scan_spec.hpp"
#include "base/element.hpp"
#include "ops/families.hpp"
#include "ops/statistics/reduction.hpp"
#include "ops/statistics/terms.hpp"

namespace onepass::ops {
namespace {
using algorithms::Accumulator;
using algorithms::ScanSpec;

/// What the sums can be, whatever the values.
struct SumRange {
  Number low;
  Number high;

  bool fits(Type type) const { return low >= lowest_of(type) && high <= highest_of(type); }
};

SumRange range_of_sums(Type input, i64 terms, bool squares) {
  const Number low = lowest_of(input);
  const Number high = highest_of(input);
  return squares ? SumRange{0, std::max(low * low, high * high) * terms} : SumRange{low * terms, high * terms};
}

struct ScanTypes {
  Type result;
  ScanSpec spec;
};

/// For sums of up to `terms` elements, or their squares. The argument `name` may choose the result's type.
ScanTypes choose_types(Type input, i64 terms, bool squares, const Arguments& arguments, std::string_view name,
                       Type fallback) {
  const Type result = arguments.has(name) ? arguments.choice<Type>(name) : fallback;
  if (size_of(result) < 4) fail("expected {} to be u32, i32, i64, f32 or f64, got {}", name, name_of(result));
  const bool exact = squares ? is_small_integer(input) : is_integer(input);
  if (!exact && is_integer(result))
    fail("expected {} to be f32 or f64 for {} elements, got {}", name, name_of(input), name_of(result));
  if (!exact) return {result, {Accumulator::real, squares}};

  const SumRange range = range_of_sums(input, terms, squares);
  const bool wraps = is_integer(result) && arguments.choice<bool>("wrap");
  if (is_integer(result) && result != Type::i64 && !wraps && !range.fits(result)) {
    fail("a sum of {} {} {} may overflow {}; choose i64, or wrap=true", terms, name_of(input),
         squares ? "squares" : "elements", name_of(result));
  }
  if (range.fits(Type::i32) || (is_integer(result) && size_of(result) == 4))
    return {result, {Accumulator::bits32, squares}};
  return {result, {wraps || range.fits(Type::i64) ? Accumulator::bits64 : Accumulator::bits128, squares}};
}

AnyExpr scanned(const AnyExpr& input, const Arguments& arguments, std::string_view algorithm, const ScanTypes& types,
                i64 border) {
  Draft draft(arguments.step(), Kind::opaque, input, nullptr);
  draft.node.algorithm = algorithm;
  draft.node.options.set(types.spec);
  Shape shape = input.shape();
  shape.type = types.result;
  shape.width += border;
  shape.height += border;
  return graph::make_opaque(std::move(draft.node), {shape})[0];
}

AnyExpr running_sum(const AnyExpr& input, const Arguments& arguments) {
  const Shape& shape = input.shape();
  const auto along = arguments.choice<Along>("along");
  if (along == Along::all && shape.height != 1) fail("expected along to be rows or columns for {}", to_string(shape));
  const bool columns = along == Along::columns;
  if (columns && shape.form != Form::image)
    fail("a vector is one row, so expected along=rows for {}", to_string(shape));
  const Type fallback = is_integer(shape.type) ? Type::i64 : shape.type == Type::f64 ? Type::f64 : Type::f32;
  ScanTypes types = choose_types(shape.type, columns ? shape.height : shape.width, false, arguments, "type", fallback);
  types.spec.exclusive = arguments.choice<bool>("exclusive");
  return scanned(input, arguments, columns ? "scan_columns" : "scan_rows", types, 0);
}

AnyExpr integral_of(const AnyExpr& input, const Arguments& arguments, bool squares) {
  const Shape& shape = input.shape();
  if (shape.form != Form::image) fail("expected an image, got {}", to_string(shape));
  require_image(shape);
  const Type fallback = (squares ? is_small_integer(shape.type) : is_integer(shape.type)) ? Type::i64 : Type::f64;
  const ScanTypes types = choose_types(shape.type, shape.width * shape.height, squares, arguments,
                                       squares ? "squares_type" : "type", fallback);
  return scanned(input, arguments, "integral", types, 1);
}

AnyExpr integral(const AnyExpr& input, const Arguments& arguments) { return integral_of(input, arguments, false); }

AnyExpr integral_squares(const AnyExpr& input, const Arguments& arguments) {
  return graph::make_bundle({{"sum", integral(input, arguments)}, {"squares", integral_of(input, arguments, true)}});
}

std::vector<Descriptor> steps() {
  const Parameter wrap{"wrap",
                       "whether integer sums may wrap around; otherwise a 32-bit type must be sure to hold them",
                       "false", flag_names};
  const Parameter type{"type", "of 32 or 64 bits; by default i64 for integers, else f64", "auto", type_names};
  return {
      {"running_sum",
       "Each element's sum with all before it, in its row or its column.",
       {{"along", "rows or columns; a vector is one row", "rows", along_names},
        {"exclusive", "whether each sum leaves out its own element", "false", flag_names},
        {"type", "of 32 or 64 bits; by default i64 for integers, f64 for f64, else f32", "auto", type_names},
        wrap},
       {"nppsIntegral"},
       running_sum,
       takes_complex},
      {"integral",
       "The summed-area table, one larger each way: the sum of all pixels above and to the left.",
       {type, wrap},
       {"nppiIntegral"},
       integral},
      {"integral_squares",
       "The summed-area tables of the values and of their squares: sum, squares.",
       {type, {"squares_type", "by default i64 for integers of up to 16 bits, else f64", "auto", type_names}, wrap},
       {"nppiSqrIntegral"},
       integral_squares},
  };
}

const Family family("Statistics", steps);

}  // namespace
}  // namespace onepass::ops

#include "ops/resample.hpp"

#include "base/cache.hpp"

namespace onepass::ops {
namespace {

struct AxisTables {
  graph::Table starts;
  graph::Table weights;

  AxisTables(const AxisWeights& axis, Type type)
      : starts(Type::i32, {std::ssize(axis.starts), 1}, axis.starts),
        weights(type, {std::ssize(axis.weights) / axis.taps, axis.taps}, axis.weights) {}
};

Pixel source_as_real(Scope& scope) {
  const auto spec = scope.options<ResampleSpec>();
  Pixel pixel = read_bordered(scope, spec.border, scope.x(), scope.y());
  for (Value& value : pixel) value = cast(value, spec.real);
  return pixel;
}

Pixel rounded_sums(Scope& scope) { return to_elements(resampled_sums(scope), scope.format().type); }

}  // namespace

void add_axis(Draft& draft, Scalar real, std::string key, const std::function<AxisWeights()>& make) {
  constexpr std::size_t max_bytes = 16 << 20;
  constexpr i64 entry_overhead = 4096;
  static auto& cache = *new Cache<const AxisTables>(max_bytes);
  append_to_key(key, real);
  const auto tables = cache.find(
      key, [&] { return std::make_shared<const AxisTables>(make(), real == Scalar::f32 ? Type::f32 : Type::f64); },
      [](const AxisTables& made) {
        return entry_overhead + made.starts.shape().bytes() + made.weights.shape().bytes();
      });
  draft.add_input(graph::make_expr(std::shared_ptr<const graph::Table>(tables, &tables->starts)));
  draft.add_input(graph::make_expr(std::shared_ptr<const graph::Table>(tables, &tables->weights)));
}

Draft draft_resample(std::string_view step, const AnyExpr& input) {
  Draft draft(step, Kind::resample, input, rounded_sums);
  draft.node.before = source_as_real;
  return draft;
}

Pixel resampled_sums(Scope& scope) {
  return per_channel(scope.format(0).channels,
                     [&](int c) { return scope.state(c, scope.options<ResampleSpec>().real); });
}

}  // namespace onepass::ops

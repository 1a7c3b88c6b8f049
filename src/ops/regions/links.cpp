#include "ops/regions/links.hpp"

#include "algorithms/forest.hpp"
#include "base/element.hpp"
#include "ops/filter/window.hpp"

namespace onepass::ops {

void require_indexable(const Shape& shape, i64 max_pixels) {
  require_image(shape);
  if (shape.width * shape.height > max_pixels) fail("expected at most {} pixels, got {}", max_pixels, to_string(shape));
}

void require_one_channel(const Shape& shape) {
  if (shape.channels != 1) fail("expected one channel, got {}", to_string(shape));
}

u8 connectivity_of(const Arguments& arguments) {
  const double connectivity = arguments.real("connectivity");
  if (connectivity != 4 && connectivity != 8) fail("expected a connectivity of 4 or 8, got {}", connectivity);
  return static_cast<u8>(connectivity);
}

Shape shape_for(const AnyExpr& input, Type type, Form form, Size size, int channels) {
  return {{.type = type, .channels = static_cast<u8>(channels), .form = form, .batched = input.shape().batched},
          size.width,
          size.height,
          input.shape().items};
}

std::vector<AnyExpr> run_algorithm(std::string_view step, std::string_view algorithm,
                                   const std::vector<AnyExpr>& inputs, std::vector<Number> numbers,
                                   const std::vector<Shape>& outputs) {
  graph::Node node{.shape = inputs[0].shape(), .step = step, .numbers = std::move(numbers), .algorithm = algorithm};
  for (const AnyExpr& input : inputs) node.inputs.push_back(input.node());
  return graph::make_opaque(std::move(node), outputs);
}

std::vector<AnyExpr> run_listing(std::string_view step, std::string_view algorithm, const std::vector<AnyExpr>& inputs,
                                 std::vector<Number> numbers, std::vector<Shape> lists) {
  lists.insert(lists.begin(), 2, shape_for(inputs[0], Type::i32, Form::constant, {1, 1}));
  return run_algorithm(step, algorithm, inputs, std::move(numbers), lists);
}

AnyExpr bundle_lists(const std::vector<AnyExpr>& results, const std::vector<std::string_view>& names) {
  std::vector<std::pair<std::string_view, AnyExpr>> parts{{"count", results[0]}, {"overflow", results[1]}};
  for (const std::string_view name : names) parts.emplace_back(name, results.at(parts.size()));
  return graph::make_bundle(parts);
}

AnyExpr as_labels(const AnyExpr& input) {
  const Shape& shape = input.shape();
  require_indexable(shape);
  require_one_channel(shape);
  if (!holds_range(Type::i32, shape.type)) fail("expected labels that an i32 holds, got {}", to_string(shape));
  return converted(input, Type::i32);
}

AnyExpr as_mask(const AnyExpr& input) {
  if (input.shape().type == Type::u8 && input.shape().channels == 1) return input;
  Draft draft({}, Kind::map, input, [](Scope& scope) { return Pixel{value_if(scope, !is_zero(scope.read(0)), 1)}; });
  draft.node.shape = image_for(input, Type::u8);
  return draft.finish();
}

Draft draft_neighbourhood(std::string_view step, const AnyExpr& input, Size size, graph::Formula formula) {
  Draft draft = draft_window(step, input, size, formula);
  draft.node.before = [](Scope& scope) { return read_bordered(scope, {}, scope.x(), scope.y()); };
  draft.node.replicates = true;
  return draft;
}

Draft draft_links(std::string_view step, const AnyExpr& input, graph::Formula formula) {
  Draft draft = draft_neighbourhood(step, input, {3, 2}, formula);
  draft.node.shape = image_for(input, Type::u8);
  return draft;
}

Pixel tapped_pixel(Scope& scope, int dx, int dy) {
  return per_channel(scope.format(0).channels, [&](int c) { return scope.tap(c, dx, dy); });
}

Value all_equal(const Pixel& first, const Pixel& second) {
  Value all = equal(first[0], second[0]);
  for (std::size_t c = 1; c < first.size(); ++c) all = all & equal(first[c], second[c]);
  return all;
}

Value is_zero(const Pixel& pixel) { return all_equal(pixel, Pixel(pixel.size(), 0)); }

Value value_if(Scope& scope, const Value& condition, int value) {
  return select(condition, scope.constant(Scalar::f32, value), 0);
}

Pixel encode_links(Scope& scope, int connectivity, const Value& member, const Value& marked,
                   const std::function<Value(int, int)>& linked) {
  const auto bit = [&](const Value& condition, algorithms::LinkBit index) {
    return value_if(scope, condition, 1 << index);
  };
  Value links = bit(linked(-1, 0), algorithms::left_bit) + (1 << algorithms::member_bit);
  if (!marked.is_literal()) links = links + bit(marked, algorithms::marked_bit);
  links = links + bit(linked(0, -1), algorithms::up_bit);
  if (connectivity == 8)
    links = links + bit(linked(-1, -1), algorithms::up_left_bit) + bit(linked(1, -1), algorithms::up_right_bit);
  return {member.is_literal() ? links : select(member, links, 0)};
}

Pixel adjacent_links(Scope& scope, int connectivity, const Value& member, const Value& marked) {
  using namespace algorithms;
  const int diagonals = connectivity == 8 ? 1 << up_left_bit | 1 << up_right_bit : 0;
  const int links = 1 << member_bit | 1 << left_bit | 1 << up_bit | diagonals;
  return {select(member, select(marked, scope.constant(Scalar::f32, links | 1 << marked_bit), links), 0)};
}

AnyExpr mask_marked(std::string_view step, const AnyExpr& links, Marks marks) {
  return run_algorithm(step, "mask_marked_components", {links}, {marks == Marks::few ? 0.L : 1.L}, {links.shape()})[0];
}

}  // namespace onepass::ops

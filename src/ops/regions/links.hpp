// What the region and feature steps share. Formulas say which pixels belong together, for any format, and the
// algorithms see only a byte of links per pixel.
#pragma once

#include <functional>

#include "ops/draft.hpp"

namespace onepass::ops {

/// Raster indices are i32.
inline constexpr i64 max_indexed_pixels = 2'000'000'000;
/// `label` gives out no indices, and keeps its own as u32.
inline constexpr i64 max_labelled_pixels = 4'000'000'000;
inline constexpr i64 max_capacity = i64{1} << 28;
inline constexpr Parameter connectivity_parameter{"connectivity", "4 or 8 neighbours", "8"};

void require_indexable(const Shape& shape, i64 max_pixels = max_indexed_pixels);
void require_one_channel(const Shape& shape);
u8 connectivity_of(const Arguments& arguments);

/// A plain array that has an item for each of the input's.
Shape shape_for(const AnyExpr& input, Type type, Form form, Size size, int channels = 1);
inline Shape image_for(const AnyExpr& input, Type type, int channels = 1) {
  return shape_for(input, type, Form::image, input.shape().size(), channels);
}
inline Shape list_for(const AnyExpr& input, Type type, i64 length, int channels = 1) {
  return shape_for(input, type, Form::vector, {length, 1}, channels);
}

/// The outputs of an opaque node.
std::vector<AnyExpr> run_algorithm(std::string_view step, std::string_view algorithm,
                                   const std::vector<AnyExpr>& inputs, std::vector<Number> numbers,
                                   const std::vector<Shape>& outputs);
/// Likewise, with the constants `count` and `overflow` before the lists.
std::vector<AnyExpr> run_listing(std::string_view step, std::string_view algorithm, const std::vector<AnyExpr>& inputs,
                                 std::vector<Number> numbers, std::vector<Shape> lists);
/// Names the results of `run_listing`.
AnyExpr bundle_lists(const std::vector<AnyExpr>& results, const std::vector<std::string_view>& names);

/// Refuses what is not one channel of integers that an i32 holds.
AnyExpr as_labels(const AnyExpr& input);
/// A u8 image that is 0 where all channels are.
AnyExpr as_mask(const AnyExpr& input);

/// A window with a replicated border, whose options are the step's own.
Draft draft_neighbourhood(std::string_view step, const AnyExpr& input, Size size, graph::Formula formula);
/// Its formula ends with `encode_links`.
Draft draft_links(std::string_view step, const AnyExpr& input, graph::Formula formula);

Pixel tapped_pixel(Scope& scope, int dx, int dy);
Value all_equal(const Pixel& first, const Pixel& second);
Value is_zero(const Pixel& pixel);
/// `value` where the condition holds and else 0, in the carrier of the small integers.
Value value_if(Scope& scope, const Value& condition, int value);

/// `linked(dx, dy)` says whether a member is linked to that neighbour, if that is a member too. `member` may be the
/// literal true, and `marked` the literal false.
Pixel encode_links(Scope& scope, int connectivity, const Value& member, const Value& marked,
                   const std::function<Value(int dx, int dy)>& linked);

/// Likewise, where all neighbours that are members are linked. Any kind of node can give these.
Pixel adjacent_links(Scope& scope, int connectivity, const Value& member, const Value& marked);

/// With many marks, and `adjacent_links` to 8 neighbours, it pays to settle the marks' surroundings first.
enum class Marks : u8 { few, many_adjacent };

/// A 0/255 mask of the components that have a marked pixel.
AnyExpr mask_marked(std::string_view step, const AnyExpr& links, Marks marks = Marks::few);

}  // namespace onepass::ops

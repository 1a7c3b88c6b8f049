// Labels, and what can be read from them.
#include "ops/families.hpp"
#include "ops/filter/window.hpp"
#include "ops/regions/links.hpp"

namespace onepass::ops {
namespace {

constexpr Parameter background_parameter{"background", "whether zero pixels belong to no region", "true", flag_names};

template <bool background>
Pixel equal_links(Scope& scope) {
  const Pixel own = tapped_pixel(scope, 0, 0);
  return encode_links(scope, scope.options<u8>(), background ? !is_zero(own) : Value(true), false,
                      [&](int dx, int dy) { return all_equal(own, tapped_pixel(scope, dx, dy)); });
}

AnyExpr label(const AnyExpr& input, const Arguments& arguments) {
  require_indexable(input.shape(), max_labelled_pixels);
  Draft links = draft_links(arguments.step(), input,
                            arguments.choice<bool>("background") ? equal_links<true> : equal_links<false>);
  return run_algorithm(arguments.step(), "label_components", {links.finish(connectivity_of(arguments))}, {},
                       {image_for(input, Type::i32)})[0];
}

AnyExpr region_properties(const AnyExpr& input, const Arguments& arguments) {
  const i64 capacity = arguments.integer("capacity", 1, max_capacity);
  return bundle_lists(
      run_listing(arguments.step(), "measure_regions", {as_labels(input)}, {static_cast<Number>(capacity)},
                  {list_for(input, Type::i64, capacity), shape_for(input, Type::i32, Form::image, {4, capacity}),
                   list_for(input, Type::f64, capacity, 2)}),
      {"areas", "boxes", "centroids"});
}

template <bool background>
Pixel boundaries_formula(Scope& scope) {
  const Pixel own = tapped_pixel(scope, 0, 0);
  const auto same = [&](int dx, int dy) { return all_equal(own, tapped_pixel(scope, dx, dy)); };
  Value inner = same(-1, 0) & same(1, 0) & same(0, -1);
  if (scope.options<WindowSpec>().mode == 8) inner = inner & same(-1, -1) & same(1, -1) & same(-1, 1) & same(1, 1);
  if (background) return {value_if(scope, !((inner & same(0, 1)) | is_zero(own)), 255)};
  return {value_if(scope, !(inner & same(0, 1)), 255)};
}

AnyExpr boundaries(const AnyExpr& input, const Arguments& arguments) {
  Draft draft =
      draft_window(arguments.step(), input, {3, 3},
                   arguments.choice<bool>("background") ? boundaries_formula<true> : boundaries_formula<false>);
  draft.node.shape = image_for(input, Type::u8);
  return finish_window(draft, arguments, connectivity_of(arguments));
}

std::vector<Descriptor> steps() {
  return {
      {"label",
       "Connected regions of equal pixels, as i32 labels 1 to n in raster order. Zero pixels get 0.",
       {connectivity_parameter, background_parameter},
       {"nppiLabelMarkersUF", "nppiCompressMarkerLabelsUF"},
       label},
      {"region_properties",
       "From labels: count, overflow, and for label k in entry k - 1, areas, boxes and centroids.",
       {{"capacity", "the most labels that are measured"}},
       {"nppiCompressedMarkerLabelsUFInfo", "nppiCompressedMarkerLabelsUFGetInfoListSize"},
       region_properties},
      {"boundaries",
       "A u8 mask: 255 at each region's pixels that have a different neighbour.",
       with_border({{"connectivity", "4 or 8 neighbours", "4"}, background_parameter}),
       {},
       boundaries},
  };
}

const Family family("Regions", steps);

}  // namespace
}  // namespace onepass::ops

#include "cases/case.hpp"
#include "cases/region_patterns.hpp"

namespace onepass::bench {
namespace {

#ifdef ONEPASS_WITH_NPP
/// Each run starts from the input again.
template <class Call>
NppStatus on_a_copy(NppCall& c, const Call& call) {
  return unless_capturing(c, [&] {
    check_npp(nppiCopy_8u_C1R_Ctx(c.in(), c.step, c.out(), c.out_step(), c.size, c.cx));
    return call();
  });
}

NppStatus npp_label(NppCall& c) {
  return unless_capturing(c, [&] {
    check_npp(nppiLabelMarkersUF_8u32u_C1R_Ctx(c.in(), c.step, c.out<u32>(), c.out_step(), c.size, nppiNormInf,
                                               c.scratch(), c.cx));
    int count = 0;
    return nppiCompressMarkerLabelsUF_32u_C1IR_Ctx(c.out<u32>(), c.out_step(), c.size, static_cast<int>(c.length),
                                                   &count, c.scratch(), c.cx);
  });
}

NppStatus npp_distance(NppCall& c) {
  return nppiDistanceTransformPBA_8u32f_C1R_Ctx(c.in(), c.step, 0, 0, nullptr, 0, nullptr, 0, nullptr, 0, c.out<f32>(),
                                                c.out_step(), c.size, c.scratch(), c.cx);
}
#endif

Input gray_photo() { return {.pattern = photo}; }
Input bright_parts(const std::string& more = "") {
  return {.pattern = photo, .made_by = "compare value=100 when=greater" + more};
}

std::vector<Case> labels() {
  const std::string unordered = "it has no background, and promises no order";
  return {
      {.name = "label",
       .steps = "label",
       .input = bright_parts(),
       .npp = NPP(return npp_label(c)),
       .npp_differs = unordered},
      {.name = "label_photo",
       .steps = "label background=false",
       .input = gray_photo(),
       .npp = NPP(return npp_label(c)),
       .npp_differs = unordered},
      {.name = "label_noise",
       .steps = "label",
       .input = {.range = {{0, 1}}},
       .npp = NPP(return npp_label(c)),
       .npp_differs = unordered},
      {.name = "label_spiral", .steps = "label", .input = {.pattern = spiral}},
      {.name = "region_properties", .steps = "region_properties capacity=65536", .input = bright_parts(" | label")},
      {.name = "boundaries", .steps = "boundaries", .input = bright_parts(" | label")},
      {.name = "contours", .steps = "contours capacity=1000000", .input = bright_parts(" | label")},
      {.name = "subpixel_contours", .steps = "subpixel_contours level=100.5 capacity=1500000", .input = gray_photo()},
  };
}

std::vector<Case> distances() {
  return {
      {.name = "distance_transform",
       .steps = "distance_transform",
       .input = bright_parts(),
       .npp = NPP(return npp_distance(c))},
      {.name = "distance_transform_sparse",
       .steps = "distance_transform",
       .input = {.pattern = [](i64 x, i64 y, int, Size) { return (x * x + 31 * y) % 40009 == 700 ? 0.0 : 1.0; }},
       .npp = NPP(return npp_distance(c))},
      {.name = "distance_transform_spiral",
       .steps = "distance_transform",
       .input = {.pattern = spiral},
       .npp = NPP(return npp_distance(c))},
      {.name = "voronoi",
       .steps = "voronoi",
       .input = bright_parts(),
       .npp = NPP(return nppiDistanceTransformPBA_8u32f_C1R_Ctx(c.in(), c.step, 0, 0, nullptr, 0, c.out<i16>(1),
                                                                c.out_step(1), c.out<i16>(2), c.out_step(2),
                                                                c.out<f32>(), c.out_step(), c.size, c.scratch(), c.cx)),
       .npp_types = {Type::f32, Type::i16, Type::i16},
       .npp_differs = "it takes another of two equally near sites"},
      {.name = "signed_distance",
       .steps = "signed_distance",
       .input = bright_parts(" | divide value=255 | convert type=f32"),
       .npp = NPP(return nppiSignedDistanceTransformPBA_32f_C1R_Ctx(c.in<f32>(), c.step, 0.5F, 0, 0, nullptr, 0,
                                                                    nullptr, 0, nullptr, 0, c.out<f32>(), c.out_step(),
                                                                    c.size, c.scratch(), c.cx)),
       .npp_differs = "beside an edge it gives 29.5, not 0.5"},
  };
}

std::vector<Case> floods() {
  return {
      {.name = "flood_fill",
       .steps = "flood_fill x=3 y=2 value=7",
       .input = bright_parts(),
       .npp = NPP(return on_a_copy(c,
                                   [&] {
                                     return nppiFloodFill_8u_C1IR_Ctx(c.out(), c.out_step(), {3, 2}, 7, nppiNormInf,
                                                                      c.size, nullptr, c.scratch(), c.cx);
                                   }))},
      {.name = "flood_fill_range",
       .steps = "flood_fill x=3 y=2 value=255 low=5 high=110 range=absolute connectivity=4 boundary=1",
       .input = gray_photo(),
       .npp = NPP(return on_a_copy(c,
                                   [&] {
                                     return nppiFloodFillRangeBoundary_8u_C1IR_Ctx(c.out(), c.out_step(), {3, 2}, 5,
                                                                                   110, 255, 1, nppiNormL1, c.size,
                                                                                   nullptr, c.scratch(), c.cx);
                                   }))},
      {.name = "flood_fill_gradient",
       .steps = "flood_fill x=3 y=2 value=255 low=15 high=40",
       .input = gray_photo(),
       .npp = NPP(return on_a_copy(c,
                                   [&] {
                                     return nppiFloodFillGradient_8u_C1IR_Ctx(c.out(), c.out_step(), {3, 2}, 15, 40,
                                                                              255, nppiNormInf, c.size, nullptr,
                                                                              c.scratch(), c.cx);
                                   })),
       // NPP misses the pixel at 31, 0, which is in range and touches others that it fills.
       .outliers = 2e-5},
      {.name = "flood_fill_spiral", .steps = "flood_fill x=0 y=0 value=7", .input = {.pattern = spiral}},
      {.name = "flood_mask",
       .steps = "flood_mask x=3 y=2 low=20 high=20 range=neighbour",
       .input = {.channels = 3, .pattern = photo}},
      {.name = "watershed", .steps = "watershed", .input = gray_photo()},
      {.name = "watershed_spiral", .steps = "watershed", .input = {.pattern = spiral}},
      {.name = "watershed_segments",
       .steps = "watershed_segments",
       .input = gray_photo(),
       .npp = NPP(return on_a_copy(c,
                                   [&] {
                                     return nppiSegmentWatershed_8u_C1IR_Ctx(
                                         c.out(), c.out_step(), nullptr, 0, nppiNormInf,
                                         NPP_WATERSHED_SEGMENT_BOUNDARIES_NONE, c.size, c.scratch(), c.cx);
                                   })),
       .npp_differs = "it breaks ties and divides plateaus in another way"},
  };
}

const Cases label_cases(labels);
const Cases distance_cases(distances);
const Cases flood_cases(floods);

}  // namespace
}  // namespace onepass::bench

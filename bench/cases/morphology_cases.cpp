#include "cases/npp_border.hpp"

namespace onepass::bench {
namespace {

/// No symmetry hides a flipped element.
double uneven(i64 x, i64 y, int /*channel*/, Size /*size*/) { return static_cast<double>((x * x + 2 * y + 1) % 3); }

template <class T>
std::vector<T> uneven_matrix(int side, int factor = 1) {
  std::vector<T> values;
  values.reserve(std::size_t{1} * side * side);
  for (int k = 0; k < side * side; ++k) values.push_back(static_cast<T>(factor * uneven(k % side, k / side, 0, {})));
  return values;
}

#define NPP_COMPOUND(function) \
  NPP_BORDERED(function, u8, u8, c.upload(std::vector<u8>(9, 1)), {3, 3}, {1, 1}, c.scratch())

std::vector<Case> list() {
  const Input five{.size = {{5, 5}}, .pattern = uneven};
  return {
      {.name = "dilate", .steps = "dilate size=3", .npp = NPP_BORDERED(nppiDilate3x3Border_8u_C1R_Ctx, u8, u8)},
      {.name = "dilate_15",
       .steps = "dilate size=15",
       .npp = NPP_BORDERED(nppiFilterMaxBorder_8u_C1R_Ctx, u8, u8, {15, 15}, {7, 7})},
      // NPP takes milliseconds a frame for these.
      {.name = "dilate_31", .steps = "dilate size=31"},
      {.name = "dilate_101", .steps = "dilate size=101"},
      {.name = "dilate_31_rgb", .steps = "dilate size=31", .input = {.channels = 3}},
      {.name = "dilate_mask",
       .steps = "dilate mask=@element border=replicate anchor=[1,3]",
       .operands = {{"element", five}},
       .npp = NPP_BORDERED(nppiDilateBorder_8u_C1R_Ctx, u8, u8, c.upload(uneven_matrix<u8>(5)), {5, 5}, {1, 3})},
      {.name = "dilate_mask_11",
       .steps = "dilate mask=@element border=replicate",
       .operands = {{"element", {.size = {{11, 11}}, .pattern = uneven}}},
       .npp = NPP_BORDERED(nppiDilateBorder_8u_C1R_Ctx, u8, u8, c.upload(uneven_matrix<u8>(11)), {11, 11}, {5, 5})},
      {.name = "dilate_weights",
       .steps = "dilate weights=@element border=replicate",
       .operands = {{"element", five}},
       .npp = NPP_BORDERED(nppiGrayDilateBorder_8u_C1R_Ctx, u8, u8, c.upload(uneven_matrix<i32>(5)), {5, 5}, {2, 2})},
      {.name = "erode",
       .steps = "erode size=[5,3] anchor=[1,0]",
       .input = {Type::f32},
       .npp = NPP_BORDERED(nppiFilterMinBorder_32f_C1R_Ctx, f32, f32, {5, 3}, {1, 0})},
      {.name = "erode_cross",
       .steps = "erode size=3 shape=cross",
       .input = {.channels = 3},
       .npp = NPP_BORDERED(nppiErodeBorder_8u_C3R_Ctx, u8, u8, c.upload(std::vector<u8>{0, 1, 0, 1, 1, 1, 0, 1, 0}),
                           {3, 3}, {1, 1})},
      {.name = "erode_weights",
       .steps = "erode weights=@element border=replicate",
       .operands = {{"element", five}},
       .npp =
           NPP_BORDERED(nppiGrayErodeBorder_8u_C1R_Ctx, u8, u8, c.upload(uneven_matrix<i32>(5, -1)), {5, 5}, {2, 2})},
      {.name = "opening", .steps = "opening size=3", .npp = NPP_COMPOUND(nppiMorphOpenBorder_8u_C1R_Ctx)},
      {.name = "closing", .steps = "closing size=3", .npp = NPP_COMPOUND(nppiMorphCloseBorder_8u_C1R_Ctx)},
      {.name = "top_hat", .steps = "top_hat size=3", .npp = NPP_COMPOUND(nppiMorphTopHatBorder_8u_C1R_Ctx)},
      {.name = "black_hat", .steps = "black_hat size=3", .npp = NPP_COMPOUND(nppiMorphBlackHatBorder_8u_C1R_Ctx)},
      {.name = "morph_gradient",
       .steps = "morph_gradient size=3",
       .npp = NPP_COMPOUND(nppiMorphGradientBorder_8u_C1R_Ctx),
       .npp_differs = "NPP gives the black hat"},
  };
}

const Cases cases(list);

}  // namespace
}  // namespace onepass::bench

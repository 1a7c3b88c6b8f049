#include "cases/pointwise_calls.hpp"

namespace onepass::bench {
namespace {

std::vector<Case> conversions() {
  return {
      {.name = "copy",
       .steps = "copy",
       .input = rgb_input(),
       .npp = NPP(return nppiCopy_8u_C3R_Ctx(ONE_IMAGE(u8), c.cx))},
      {.name = "fill",
       .steps = "fill value=[1,2,3]",
       .input = rgb_input(),
       .npp = NPP(const u8 value[]{1, 2, 3}; return nppiSet_8u_C3R_Ctx(value, RESULT(u8), c.cx))},
      {.name = "convert_away",
       .steps = "convert type=u8 rounding=away",
       .input = {Type::f32, 1, {{-20, 300}}},
       .npp = NPP(return nppiConvert_32f8u_C1R_Ctx(SOURCE(f32), RESULT(u8), NPP_RND_FINANCIAL, c.cx))},
      {.name = "convert_signal",
       .steps = "convert type=i16 scale=-14 rounding=zero",
       .input = signal_input(Type::f32, -4, 4),
       .npp = NPP(return nppsConvert_32f16s_Sfs_Ctx(c.in<f32>(), c.out<i16>(), c.length, NPP_RND_ZERO, -14, c.cx))},
      {.name = "scale_range_up",
       .steps = "scale_range type=i16",
       .npp = NPP(return nppiScale_8u16s_C1R_Ctx(SOURCE(u8), RESULT(i16), c.cx))},
      // NPP truncates, here and in the next case.
      {.name = "scale_range_down",
       .steps = "scale_range type=u8",
       .input = {Type::u16},
       .npp = NPP(return nppiScale_16u8u_C1R_Ctx(SOURCE(u16), RESULT(u8), NPP_ALG_HINT_NONE, c.cx)),
       .tolerance = 1},
      {.name = "scale_range_f32",
       .steps = "scale_range type=u8 source=[0.1,0.9]",
       .input = {Type::f32},
       .npp = NPP(return nppiScale_32f8u_C1R_Ctx(SOURCE(f32), RESULT(u8), 0.1F, 0.9F, c.cx)),
       .tolerance = 1},
      {.name = "normalize",
       .steps = "normalize mean=1 stddev=3",
       .input = signal_input(Type::f32, -4, 4),
       .npp = NPP(return nppsNormalize_32f_Ctx(ONE_SIGNAL(f32), 1, 3, c.cx)),
       .relative = 2e-7},
      {.name = "planar",
       .steps = "planar",
       .input = rgb_input(),
       .npp = NPP(const auto plane = static_cast<i64>(c.length);
                  u8* const planes[]{c.out(), c.out() + plane, c.out() + 2 * plane};
                  return nppiCopy_8u_C3P3R_Ctx(SOURCE(u8), planes, c.out_step(), c.size, c.cx))},
      {.name = "packed",
       .steps = "packed",
       .input = {.channels = 3, .planar = true},
       .npp = NPP(const auto plane = static_cast<i64>(c.length);
                  const u8* planes[]{c.in(), c.in() + plane, c.in() + 2 * plane};
                  return nppiCopy_8u_P3C3R_Ctx(planes, c.step, RESULT(u8), c.cx))},
  };
}

std::vector<Case> channels() {
  return {
      {.name = "swap_channels",
       .steps = "swap_channels sources=[2,1,0]",
       .input = rgb_input(),
       .npp = NPP(const int order[]{2, 1, 0}; return nppiSwapChannels_8u_C3R_Ctx(ONE_IMAGE(u8), order, c.cx))},
      {.name = "swap_channels_add",
       .steps = "swap_channels sources=[2,1,0,-1] value=255",
       .input = rgb_input(),
       .npp =
           NPP(const int order[]{2, 1, 0, 3}; return nppiSwapChannels_8u_C3C4R_Ctx(ONE_IMAGE(u8), order, 255, c.cx))},
      {.name = "extract_channel",
       .steps = "extract_channel index=1",
       .input = rgb_input(),
       .npp = NPP(return nppiCopy_8u_C3C1R_Ctx(c.in() + 1, c.step, RESULT(u8), c.cx))},
      {.name = "insert_channel",
       .steps = "insert_channel index=1 value=@other",
       .input = rgb_input(),
       .operands = {{"other", {}}},
       .npp = NPP(return nppiCopy_8u_C1C3R_Ctx(OTHER(u8), c.out() + 1, c.out_step(), c.size, c.cx)),
       .npp_starts_as = "input"},
      {.name = "duplicate_channel",
       .steps = "duplicate_channel",
       .npp = NPP(return nppiDup_8u_C1C3R_Ctx(ONE_IMAGE(u8), c.cx))},
      {.name = "split",
       .steps = "split",
       .input = rgb_input(),
       .npp = NPP(u8* const planes[]{c.out(0), c.out(1), c.out(2)};
                  return nppiCopy_8u_C3P3R_Ctx(SOURCE(u8), planes, c.out_step(), c.size, c.cx))},
      {.name = "merge",
       .steps = "merge second=@other third=@third",
       .operands = {{"third", {}}},
       .npp = NPP(const u8* planes[]{c.in(), c.in("other"), c.in("third")};
                  return nppiCopy_8u_P3C3R_Ctx(planes, c.step, RESULT(u8), c.cx))},
  };
}

std::vector<Case> comparisons() {
  return {
      {.name = "threshold",
       .steps = "threshold value=100 when=greater",
       .npp = NPP(return nppiThreshold_GT_8u_C1R_Ctx(ONE_IMAGE(u8), 100, c.cx))},
      {.name = "threshold_signal",
       .steps = "threshold value=1 when=less replacement=-7",
       .input = signal_input(Type::f32, -4, 4),
       .npp = NPP(return nppsThreshold_LTVal_32f_Ctx(ONE_SIGNAL(f32), 1, -7, c.cx))},
      {.name = "threshold_complex",
       .steps = "threshold value=2 when=less",
       .input = complex_input(Type::f32, 4, Form::vector),
       .npp = NPP(return nppsThreshold_LT_32fc_Ctx(ONE_SIGNAL(Npp32fc), 2, c.cx)),
       .relative = 5e-7},
      {.name = "threshold_abs_diff",
       .steps = "abs_diff value=@other | threshold value=50 when=greater replacement=255",
       .npp = NPP(const u8 level = 50; const u8 value = 255;
                  return nppiFusedAbsDiff_Threshold_GTVal_Ctx(NPP_8U, NPP_CH_1, TWO_IMAGES(u8), &level, &value, c.cx))},
      {.name = "clamp",
       .steps = "clamp low=24 high=235 below=0 above=255",
       .npp = NPP(return nppiThreshold_LTValGTVal_8u_C1R_Ctx(ONE_IMAGE(u8), 24, 0, 235, 255, c.cx))},
      {.name = "compare",
       .steps = "compare value=100 when=greater",
       .npp = NPP(return nppiCompareC_8u_C1R_Ctx(SOURCE(u8), 100, RESULT(u8), NPP_CMP_GREATER, c.cx))},
      {.name = "compare_tolerance",
       .steps = "compare value=@other when=equal tolerance=0.25",
       .input = {Type::f32},
       .npp = NPP(return nppiCompareEqualEps_32f_C1R_Ctx(OTHER(f32), SOURCE(f32), RESULT(u8), 0.25F, c.cx))},
      {.name = "binarize", .steps = "binarize value=1", .input = signal_input(Type::f32, -4, 4)},
      {.name = "minimum",
       .steps = "minimum value=@other",
       .npp = NPP(return nppiMinEvery_8u_C1IR_Ctx(OTHER(u8), RESULT(u8), c.cx)),
       .npp_starts_as = "input"},
      {.name = "maximum",
       .steps = "maximum value=@other",
       .input = signal_input(Type::f32, -4, 4),
       .npp = NPP(return nppsMaxEvery_32f_I_Ctx(c.in<f32>("other"), c.out<f32>(), c.length, c.cx)),
       .npp_starts_as = "input"},
      {.name = "where",
       .steps = "where mask=@mask otherwise=@other",
       .input = rgb_input(),
       .npp = NPP(return nppiCopy_8u_C3MR_Ctx(ONE_IMAGE(u8), MASK, c.cx)),
       .npp_starts_as = "other"},
      {.name = "color_key",
       .steps = "color_key key=[1,0,1] replacement=@other",
       .input = {Type::u8, 3, {{0, 1}}},
       .operands = {{"other", rgb_input()}},
       .npp = NPP(u8 key[]{1, 0, 1}; return nppiCompColorKey_8u_C3R_Ctx(SOURCE(u8), OTHER(u8), RESULT(u8), key, c.cx))},
  };
}

std::vector<Case> alpha() {
  return {
      {.name = "keep_alpha",
       .steps = "keep_alpha | add value=[10,20,30]",
       .input = rgba_input(),
       .npp = NPP(const u8 value[]{10, 20, 30}; return nppiAddC_8u_AC4RSfs_Ctx(SOURCE(u8), value, RESULT(u8), 0, c.cx)),
       .npp_starts_as = "input"},
      // NPP divides each product of bytes by 256 rather than 255. It also turns an alpha of 255 into 0.
      {.name = "premultiply",
       .steps = "premultiply",
       .input = {Type::u8, 4, {{0, 254}}},
       .npp = NPP(return nppiAlphaPremul_8u_AC4R_Ctx(ONE_IMAGE(u8), c.cx)),
       .tolerance = 1},
      {.name = "premultiply_constant",
       .steps = "premultiply alpha=100",
       .input = rgb_input(),
       .npp = NPP(return nppiAlphaPremulC_8u_C3R_Ctx(SOURCE(u8), 100, RESULT(u8), c.cx)),
       .tolerance = 1},
      {.name = "unpremultiply", .steps = "unpremultiply", .input = rgba_input()},
      {.name = "composite",
       .steps = "composite background=@other colours=to_premultiplied",
       .input = rgba_input(),
       .npp = NPP(return nppiAlphaComp_8u_AC4R_Ctx(SOURCE(u8), OTHER(u8), RESULT(u8), NPPI_OP_ALPHA_OVER, c.cx)),
       .tolerance = 2},
      {.name = "composite_straight", .steps = "composite background=@other", .input = rgba_input()},
      {.name = "composite_f32",
       .steps = "composite background=@other mode=atop colours=premultiplied",
       .input = {Type::f32, 4},
       .npp = NPP(
           return nppiAlphaComp_32f_AC4R_Ctx(SOURCE(f32), OTHER(f32), RESULT(f32), NPPI_OP_ALPHA_ATOP_PREMUL, c.cx)),
       .relative = 5e-7},
      {.name = "composite_constant",
       .steps = "composite background=@other mode=xor alpha=100 background_alpha=200",
       .input = rgb_input(),
       .npp =
           NPP(return nppiAlphaCompC_8u_C3R_Ctx(SOURCE(u8), 100, OTHER(u8), 200, RESULT(u8), NPPI_OP_ALPHA_XOR, c.cx)),
       .tolerance = 1},
      // NPP gives blended pixels no alpha, so neither layer has any.
      {.name = "composite_key",
       .steps = "composite background=@other alpha=100 background_alpha=200 key=[128,0,128,0]",
       .input = {.channels = 4, .made_by = "bit_and value=[128,128,128,0]"},
       .operands = {{"other", {.channels = 4, .made_by = "insert_channel index=3 value=0"}}},
       .npp = NPP(u8 key[]{128, 0, 128, 0}; return nppiAlphaCompColorKey_8u_AC4R_Ctx(
                      SOURCE(u8), 100, OTHER(u8), 200, RESULT(u8), key, NPPI_OP_ALPHA_OVER, c.cx)),
       .tolerance = 1},
  };
}

const std::array cases{Cases(conversions), Cases(channels), Cases(comparisons), Cases(alpha)};

}  // namespace
}  // namespace onepass::bench

#include "cases/pointwise_calls.hpp"

namespace onepass::bench {
namespace {

/// For f32 results that are each within a few ulp of the exact one.
constexpr double few_ulp = 5e-7;

std::vector<Case> exact() {
  return {
      {.name = "add_rgb",
       .steps = "add value=@other scale=1",
       .input = rgb_input(),
       .npp = NPP(return nppiAdd_8u_C3RSfs_Ctx(TWO_IMAGES(u8), 1, c.cx))},
      {.name = "add_signal",
       .steps = "add value=@other",
       .input = signal_input(Type::f32, -4, 4),
       .npp = NPP(return nppsAdd_32f_Ctx(TWO_SIGNALS(f32), c.cx))},
      {.name = "subtract",
       .steps = "subtract value=@other",
       .npp = NPP(return nppiSub_8u_C1RSfs_Ctx(TWO_IMAGES(u8), 0, c.cx))},
      {.name = "subtract_from",
       .steps = "subtract_from value=2",
       .input = signal_input(Type::f32, -4, 4),
       .npp = NPP(return nppsSubCRev_32f_Ctx(c.in<f32>(), 2, c.out<f32>(), c.length, c.cx))},
      {.name = "multiply",
       .steps = "multiply value=@other scale=8",
       .npp = NPP(return nppiMul_8u_C1RSfs_Ctx(TWO_IMAGES(u8), 8, c.cx))},
      {.name = "multiply_low",
       .steps = "multiply value=@other scale=4",
       .input = signal_input(Type::i32, -30000, 30000),
       .npp = NPP(return nppsMul_Low_32s_Sfs_Ctx(TWO_SIGNALS(i32), 4, c.cx))},
      // They differ where the product, once rounded to f32, is a tie.
      {.name = "multiply_to_i16",
       .steps = "multiply value=1000 | convert type=i16",
       .input = signal_input(Type::f32, -4, 4),
       .npp = NPP(return nppsMulC_Low_32f16s_Ctx(c.in<f32>(), 1000, c.out<i16>(), c.length, c.cx)),
       .tolerance = 1},
      {.name = "multiply_scale",
       .steps = "multiply_scale value=@other",
       .npp = NPP(return nppiMulScale_8u_C1R_Ctx(TWO_IMAGES(u8), c.cx))},
      {.name = "divide",
       .steps = "divide value=@other scale=-4",
       .npp = NPP(return nppiDiv_8u_C1RSfs_Ctx(TWO_IMAGES(u8), -4, c.cx))},
      {.name = "divide_away",
       .steps = "divide value=@other rounding=away",
       .npp = NPP(return nppiDiv_Round_8u_C1RSfs_Ctx(TWO_IMAGES(u8), NPP_RND_FINANCIAL, 0, c.cx))},
      {.name = "divide_zero_signal",
       .steps = "divide value=@other scale=-4 rounding=zero",
       .input = signal_input(Type::i16, -32768, 32767),
       .npp = NPP(return nppsDiv_Round_16s_Sfs_Ctx(TWO_SIGNALS(i16), NPP_RND_ZERO, -4, c.cx))},
      {.name = "divide_into",
       .steps = "divide_into value=3",
       .input = signal_input(Type::f32, -4, 4),
       .npp = NPP(return nppsDivCRev_32f_Ctx(c.in<f32>(), 3, c.out<f32>(), c.length, c.cx))},
      {.name = "abs_diff",
       .steps = "abs_diff value=@other",
       .input = rgb_input(),
       .npp = NPP(return nppiAbsDiff_8u_C3R_Ctx(TWO_IMAGES(u8), c.cx))},
      {.name = "square", .steps = "square scale=8", .npp = NPP(return nppiSqr_8u_C1RSfs_Ctx(ONE_IMAGE(u8), 8, c.cx))},
      {.name = "abs",
       .steps = "abs",
       .input = {Type::i16},
       .npp = NPP(return nppiAbs_16s_C1R_Ctx(ONE_IMAGE(i16), c.cx))},
      {.name = "negate", .steps = "negate", .input = signal_input(Type::f32, -4, 4)},
      {.name = "round", .steps = "round rounding=away", .input = signal_input(Type::f32, -4, 4)},
  };
}

std::vector<Case> accumulations() {
  return {
      {.name = "add_product",
       .steps = "add_product value=@other factor=@third",
       .input = {Type::f32},
       .operands = {{"other", {}}, {"third", {}}},
       .npp =
           NPP(return nppiAddProduct_8u32f_C1IR_Ctx(OTHER(u8), c.in("third"), c.step_of("third"), RESULT(f32), c.cx)),
       .npp_starts_as = "input"},
      {.name = "add_product_masked",
       .steps = "add_product value=@other | where mask=@mask otherwise=@input",
       .input = {Type::f32},
       .operands = {{"other", {}}},
       .npp = NPP(return nppiAddSquare_8u32f_C1IMR_Ctx(OTHER(u8), MASK, RESULT(f32), c.cx)),
       .npp_starts_as = "input"},
      {.name = "add_product_signal",
       .steps = "add_product value=@other scale=2",
       .input = signal_input(Type::i16, -300, 300),
       .npp = NPP(
           return nppsAddProduct_16s_Sfs_Ctx(c.in<i16>("other"), c.in<i16>("other"), c.out<i16>(), c.length, 2, c.cx)),
       .npp_starts_as = "input"},
      {.name = "add_weighted",
       .steps = "add_weighted value=@other weight=0.1",
       .input = {Type::f32},
       .operands = {{"other", {}}},
       .npp = NPP(return nppiAddWeighted_8u32f_C1IR_Ctx(OTHER(u8), RESULT(f32), 0.1F, c.cx)),
       .npp_starts_as = "input",
       .relative = few_ulp},
  };
}

std::vector<Case> bits() {
  return {
      {.name = "bit_and", .steps = "bit_and value=@other", .npp = NPP(return nppiAnd_8u_C1R_Ctx(TWO_IMAGES(u8), c.cx))},
      {.name = "bit_or",
       .steps = "bit_or value=@other",
       .input = signal_input(Type::u16, 0, 65535),
       .npp = NPP(return nppsOr_16u_Ctx(TWO_SIGNALS(u16), c.cx))},
      {.name = "bit_xor",
       .steps = "bit_xor value=[1,85,255]",
       .input = rgb_input(),
       .npp = NPP(const u8 value[]{1, 85, 255}; return nppiXorC_8u_C3R_Ctx(SOURCE(u8), value, RESULT(u8), c.cx))},
      {.name = "bit_not", .steps = "bit_not", .npp = NPP(return nppiNot_8u_C1R_Ctx(ONE_IMAGE(u8), c.cx))},
      {.name = "shift_left",
       .steps = "shift_left value=3",
       .npp = NPP(return nppiLShiftC_8u_C1R_Ctx(SOURCE(u8), 3, RESULT(u8), c.cx))},
      {.name = "shift_right",
       .steps = "shift_right value=3",
       .input = {Type::i16},
       .npp = NPP(return nppiRShiftC_16s_C1R_Ctx(SOURCE(i16), 3, RESULT(i16), c.cx))},
  };
}

std::vector<Case> functions() {
  return {
      {.name = "sqrt", .steps = "sqrt scale=-4", .npp = NPP(return nppiSqrt_8u_C1RSfs_Ctx(ONE_IMAGE(u8), -4, c.cx))},
      {.name = "sqrt_f32",
       .steps = "sqrt",
       .input = {Type::f32},
       .npp = NPP(return nppiSqrt_32f_C1R_Ctx(ONE_IMAGE(f32), c.cx))},
      {.name = "cbrt",
       .steps = "cbrt",
       .input = signal_input(Type::f32, -4, 4),
       .npp = NPP(return nppsCubrt_32f_Ctx(ONE_SIGNAL(f32), c.cx)),
       .relative = few_ulp},
      {.name = "exp",
       .steps = "exp",
       .input = {Type::f32},
       .npp = NPP(return nppiExp_32f_C1R_Ctx(ONE_IMAGE(f32), c.cx)),
       .relative = few_ulp},
      {.name = "exp_f64",
       .steps = "exp",
       .input = signal_input(Type::f64, -4, 4),
       .npp = NPP(return nppsExp_64f_Ctx(ONE_SIGNAL(f64), c.cx)),
       .relative = 1e-15},
      {.name = "log",
       .steps = "log",
       .input = signal_input(Type::f32, 0, 100),
       .npp = NPP(return nppsLn_32f_Ctx(ONE_SIGNAL(f32), c.cx)),
       .relative = few_ulp},
      {.name = "log_u8", .steps = "log scale=-5", .npp = NPP(return nppiLn_8u_C1RSfs_Ctx(ONE_IMAGE(u8), -5, c.cx))},
      // Each has its own f32 logarithm, which shows close to ties.
      {.name = "decibels",
       .steps = "decibels scale=-4",
       .input = signal_input(Type::i32, 1, 1e6),
       .npp = NPP(return npps10Log10_32s_Sfs_Ctx(ONE_SIGNAL(i32), -4, c.cx)),
       .tolerance = 1},
      {.name = "atan",
       .steps = "atan",
       .input = signal_input(Type::f32, -4, 4),
       .npp = NPP(return nppsArctan_32f_Ctx(ONE_SIGNAL(f32), c.cx)),
       .relative = few_ulp},
      {.name = "atan2", .steps = "atan2 value=@other", .input = signal_input(Type::f32, -4, 4)},
      {.name = "sin", .steps = "sin", .input = signal_input(Type::f32, -4, 4)},
      {.name = "cos", .steps = "cos", .input = signal_input(Type::f32, -4, 4)},
      {.name = "pow", .steps = "pow value=2.2", .input = {Type::f32}},
      {.name = "cauchy",
       .steps = "cauchy width=2",
       .input = signal_input(Type::f32, -4, 4),
       .npp = NPP(return nppsCauchy_32f_I_Ctx(c.out<f32>(), c.length, 2, c.cx)),
       .npp_starts_as = "input",
       .tolerance = few_ulp},
      {.name = "cauchy_slope",
       .steps = "cauchy width=2 derivative=1",
       .input = signal_input(Type::f32, -4, 4),
       .npp = NPP(return nppsCauchyD_32f_I_Ctx(c.out<f32>(), c.length, 2, c.cx)),
       .npp_starts_as = "input",
       .relative = few_ulp},
      {.name = "formula", .steps = R"steps(formula expression="sqrt(a*a+b*b)" b=@other)steps", .input = {Type::f32}},
      {.name = "formula_rgb",
       .steps = R"steps(formula expression="top=max(max(a[0],a[1]),a[2]); 255*(a/top)**2.2")steps",
       .input = rgb_input()},
  };
}

std::vector<Case> activations() {
  std::vector<Case> cases;
  for (const char* step : {"relu", "leaky_relu", "elu", "sigmoid", "tanh", "softsign", "softplus", "silu", "gelu"}) {
    cases.push_back({step, step, signal_input(Type::f32, -4, 4)});
  }
  return cases;
}

std::vector<Case> complex() {
  return {
      {.name = "add_complex",
       .steps = "add value=@other",
       .input = complex_input(Type::f32, 4, Form::vector),
       .npp = NPP(return nppsAdd_32fc_Ctx(TWO_SIGNALS(Npp32fc), c.cx))},
      // NPP's products are not exact, which shows close to ties.
      {.name = "multiply_complex",
       .steps = "multiply value=@other scale=10",
       .input = complex_input(Type::i16, 8000),
       .npp = NPP(return nppiMul_16sc_C1RSfs_Ctx(TWO_IMAGES(Npp16sc), 10, c.cx)),
       .tolerance = 1},
      {.name = "divide_complex",
       .steps = "divide value=@other",
       .input = complex_input(Type::f32, 4),
       .operands = {{"other", {Type::f32, 2, {{1, 4}}, Form::image, true}}},
       .npp = NPP(return nppiDiv_32fc_C1R_Ctx(TWO_IMAGES(Npp32fc), c.cx)),
       .tolerance = 4 * few_ulp},
      // Near the real axis, NPP loses half the digits of the smaller part.
      {.name = "sqrt_complex",
       .steps = "sqrt",
       .input = complex_input(Type::f32, 4, Form::vector),
       .npp = NPP(return nppsSqrt_32fc_Ctx(ONE_SIGNAL(Npp32fc), c.cx)),
       .tolerance = 2e-4},
      {.name = "magnitude",
       .steps = "magnitude",
       .input = complex_input(Type::f32, 4),
       .npp = NPP(return nppiMagnitude_32fc32f_C1R_Ctx(SOURCE(Npp32fc), RESULT(f32), c.cx)),
       .relative = few_ulp},
      {.name = "magnitude_squared",
       .steps = "magnitude squared=true",
       .input = complex_input(Type::f32, 4),
       .npp = NPP(return nppiMagnitudeSqr_32fc32f_C1R_Ctx(SOURCE(Npp32fc), RESULT(f32), c.cx)),
       .relative = few_ulp},
      {.name = "phase", .steps = "phase", .input = complex_input(Type::f32, 4)},
      {.name = "conjugate", .steps = "conjugate", .input = complex_input(Type::f32, 4)},
      {.name = "real_part", .steps = "real_part", .input = complex_input(Type::f32, 4)},
      {.name = "imaginary_part", .steps = "imaginary_part", .input = complex_input(Type::f32, 4)},
      {.name = "as_real", .steps = "as_real", .input = complex_input(Type::f32, 4)},
      {.name = "to_complex", .steps = "to_complex imaginary=@other", .input = {Type::f32}},
      {.name = "as_complex", .steps = "as_complex", .input = {Type::f32, 2}},
  };
}

const std::array cases{Cases(exact),     Cases(accumulations), Cases(bits),
                       Cases(functions), Cases(activations),   Cases(complex)};

}  // namespace
}  // namespace onepass::bench

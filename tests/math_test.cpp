// Functions of one element, rounding modes, bits and complex numbers.
#include <cmath>
#include <complex>
#include <numbers>
#include <onepass/steps/complex.hpp>
#include <onepass/steps/math.hpp>
#include <onepass/update.hpp>

#include "exact_arithmetic.hpp"

namespace onepass::test {
namespace {
using testing::ElementsAre;
using Exact = Number (*)(Number, Number);
using Z = std::complex<Number>;

ON_EACH_DEVICE(Math);

/// Each special value against each, and then values of every size.
std::pair<Host, Host> float_pairs(Type type) {
  const bool wide = type == Type::f64;
  std::vector<Number> special{
      0, 0.5, 1, 2, 3, infinity, not_a_number, wide ? 0x1p-1074L : 0x1p-149L, wide ? 1e308L : 3e38L};
  for (int k = 0; k < 9; ++k) special.push_back(-special[k]);
  std::mt19937 random(5);
  const auto draw = [&] {
    const int reach = std::array{2, 7, 40, wide ? 1020 : 126}[random() % 4];
    return std::ldexp(0x1p-31L * random() - 1 + 0x1p-60L * random(),
                      static_cast<int>(random() % (2L * reach)) - reach + 1);
  };
  const Shape shape = image_shape(type, 1, {18, 400});
  return {make_host(shape, [&](i64 x, i64 y, int) { return stored(type, y < 18 ? special[x] : draw()); }),
          make_host(shape, [&](i64, i64 y, int) { return stored(type, y < 18 ? special[y] : draw()); })};
}

testing::AssertionResult within_ulp(const Host& actual, const Host& a, const Host& b, Exact exact, Number ulps) {
  const Type type = actual.shape.type;
  const int digits = type == Type::f64 ? 52 : 23;
  for (std::size_t k = 0; k < actual.values.size(); ++k) {
    const Number got = actual.values[k];
    const Number want = exact(a.values[k], b.values[k]);
    if (std::isnan(got) && std::isnan(want)) continue;
    const Number ulp = std::ldexp(1.0L, std::max(std::ilogb(want), type == Type::f64 ? -1022 : -126) - digits);
    if (std::signbit(got) == std::signbit(want) && (got == stored(type, want) || std::abs(got - want) <= ulps * ulp))
      continue;
    return testing::AssertionFailure() << fmt::format("{} at {}, {}: got {}, expected {}", name_of(type), a.values[k],
                                                      b.values[k], got, want);
  }
  return testing::AssertionSuccess();
}

TEST_P(Math, FunctionsAreWithinAFewUlp) {
  skip_gpu_compiles();
  const std::vector<std::tuple<std::string, Exact, Number>> functions{
      {"exp", [](Number a, Number) { return std::exp(a); }, 1.5},
      {"log", [](Number a, Number) { return std::log(a); }, 1.5},
      {"cbrt", [](Number a, Number) { return std::cbrt(a); }, 1},
      {"sqrt", [](Number a, Number) { return std::sqrt(a); }, 0.5},
      {"decibels", [](Number a, Number) { return 10 * std::log10(a); }, 3},
      {"sin", [](Number a, Number) { return std::sin(a); }, 2},
      {"cos", [](Number a, Number) { return std::cos(a); }, 2},
      {"atan", [](Number a, Number) { return std::atan(a); }, 3},
      {"tanh", [](Number a, Number) { return std::tanh(a); }, 3},
      {"atan2 value=@b", [](Number a, Number b) { return std::atan2(a, b); }, 3},
      {"pow value=@b", [](Number a, Number b) { return std::pow(a, b); }, 16},
      {"formula expression=expm1(a)", [](Number a, Number) { return std::expm1(a); }, 2},
      {"formula expression=log1p(a)", [](Number a, Number) { return std::log1p(a); }, 2},
      {"formula expression=erf(a)", [](Number a, Number) { return std::erf(a); }, 2},
      {"formula expression=erfc(a)", [](Number a, Number) { return std::erfc(a); }, 5},
      {"formula expression=hypot(a,b) b=@b", [](Number a, Number b) { return std::hypot(a, b); }, 2},
      {"round rounding=away", [](Number a, Number) { return std::round(a); }, 0},
      {"round rounding=up", [](Number a, Number) { return std::ceil(a); }, 0},
      {"negate", [](Number a, Number) { return -a; }, 0},
  };
  for (const Type type : {Type::f32, Type::f64}) {
    const auto [a, b] = float_pairs(type);
    for (const auto& [steps, exact, ulps] : functions) {
      Host input = a;
      if (type == Type::f64 && (steps == "sin" || steps == "cos")) {
        for (Number& angle : input.values) angle = std::fmod(angle, 0x1p48L);
      }
      EXPECT_TRUE(within_ulp(apply(input, steps, {{"b", b}}), input, b, exact, ulps)) << steps;
    }
  }
  EXPECT_TRUE(std::isnan(apply(row_of(Type::f64, {1e15}), "sin").values[0]));
}

TEST_P(Math, IntegersRoundOnceAfterScaling) {
  skip_gpu_compiles();
  EXPECT_THAT(apply(row_of(Type::u8, {0, 2, 255}), "sqrt scale=-4").values, ElementsAre(0, 23, 255));
  EXPECT_THAT(apply(row_of(Type::i16, {-4, 0, 1, 100}), "log scale=-8").values, ElementsAre(0, -32768, 0, 1179));
  EXPECT_THAT(apply(row_of(Type::i32, {0, 2, 1000000}), "decibels scale=-8").values, ElementsAre(-0x1p31, 771, 15360));
  EXPECT_THAT(apply(row_of(Type::i32, {2}), "log scale=-30").values, ElementsAre(744261118));
  for (const Type type : {Type::u8, Type::i8, Type::u16, Type::i16}) {
    const auto [a, b] = operand_pairs(type);
    EXPECT_TRUE(same(apply(a, "multiply_scale value=@b", {{"b", b}}), exact_arithmetic("multiply_scale", a, b, 0)));
  }
  EXPECT_THAT(apply(row_of(Type::i32, {-27, 1000000}), "cbrt").values, ElementsAre(-3, 100));
  EXPECT_THAT(apply(row_of(Type::u8, {0, 3, 6}), "exp").values, ElementsAre(1, 20, 255));
  for (const Type type : {Type::i8, Type::i32, Type::i64}) {
    const Host host = row_of(type, {lowest_of(type), -3, 0, highest_of(type)});
    EXPECT_THAT(apply(host, "abs").values, ElementsAre(highest_of(type), 3, 0, highest_of(type)));
    EXPECT_THAT(apply(host, "negate").values, ElementsAre(highest_of(type), 3, 0, -highest_of(type)));
  }
}

TEST_P(Math, ActivationsAndTheirDerivativesFollowTheirDefinitions) {
  skip_gpu_compiles();
  const std::vector<std::pair<std::string, Number (*)(Number)>> functions{
      {"relu", [](Number x) { return std::max<Number>(x, 0); }},
      {"leaky_relu alpha=0.25", [](Number x) { return x > 0 ? x : x / 4; }},
      {"elu alpha=2", [](Number x) { return x > 0 ? x : 2 * std::expm1(x); }},
      {"sigmoid", [](Number x) { return 1 / (1 + std::exp(-x)); }},
      {"tanh", [](Number x) { return std::tanh(x); }},
      {"softsign", [](Number x) { return x / (1 + std::abs(x)); }},
      {"softplus", [](Number x) { return std::log1p(std::exp(x)); }},
      {"silu", [](Number x) { return x / (1 + std::exp(-x)); }},
      {"gelu", [](Number x) { return x * (1 + std::erf(x / std::numbers::sqrt2_v<Number>)) / 2; }},
      {"cauchy width=2", [](Number x) { return std::log1p(x * x / 4) / 2; }},
  };
  for (const Type type : {Type::f16, Type::f32, Type::f64}) {
    const Host host = make_host(image_shape(type, 1, {160, 1}), [](i64 x, i64, int) { return (x - 79.5) / 8; });
    const auto each = [&](const auto& f) {
      return make_host(host.shape, [&](i64 x, i64, int) { return f(host.at(x, 0)); });
    };
    const auto slope = [](auto f) { return [=](Number x) { return (f(x + 1e-5L) - f(x - 1e-5L)) / 2e-5L; }; };
    for (const auto& [step, exact] : functions) {
      const std::string derivative = step + (step.starts_with("cauchy") ? " derivative=1" : " derivative=true");
      EXPECT_TRUE(close_to(apply(host, step), each(exact))) << step;
      EXPECT_TRUE(close_to(apply(host, derivative), each(slope(exact)), 1e-9)) << derivative;
      for (const std::string& steps : {step, derivative}) {
        const Host ends = apply(row_of(type, {-infinity, infinity, not_a_number}), steps);
        EXPECT_TRUE(!std::isnan(ends.values[0]) && !std::isnan(ends.values[1]) && std::isnan(ends.values[2])) << steps;
      }
    }
    EXPECT_TRUE(
        close_to(apply(host, "cauchy width=2 derivative=2"), each(slope(slope(functions.back().second))), 1e-8));
  }
  EXPECT_THAT(apply(row_of(Type::i32, {-5, 0, 7}), "relu derivative=true").values, ElementsAre(0, 0, 1));
}

const std::vector<std::pair<std::string, Number (*)(Number)>> rounding_modes{
    {"even", [](Number x) { return std::rint(x); }},
    {"away", [](Number x) { return std::round(x); }},
    {"zero", [](Number x) { return std::trunc(x); }},
    {"down", [](Number x) { return std::floor(x); }},
    {"up", [](Number x) { return std::ceil(x); }}};

TEST_P(Math, EveryRoundingModeIsExact) {
  skip_gpu_compiles();
  for (const Type type : {Type::u8, Type::i16, Type::i32, Type::i64}) {
    const Shape shape = image_shape(type, 1, {64, 16});
    const Host a = make_host(shape, [&](i64 x, i64, int) { return stored(type, (x - 20) * (x % 3 == 0 ? 501 : 1)); });
    const Host b = make_host(shape, [&](i64, i64 y, int) { return type == Type::u8 || y % 3 != 0 ? y + 1 : -y - 1; });
    for (const auto& mode : rounding_modes) {
      const auto check = [&](const std::string& steps, Exact exact, Type result) {
        EXPECT_TRUE(same(
            apply(a, steps + " rounding=" + mode.first, {{"b", b}}),
            make_host(image_shape(result, 1, shape.size()),
                      [&](i64 x, i64 y, int) { return stored(result, mode.second(exact(a.at(x, y), b.at(x, y)))); })))
            << steps << " " << mode.first;
      };
      check(
          "divide value=@b", [](Number x, Number y) { return x / y; }, type);
      check(
          "subtract value=@b scale=2", [](Number x, Number y) { return (x - y) / 4; }, type);
      check(
          "add_product value=@b scale=2", [](Number x, Number y) { return (x + y * y) / 4; }, type);
      check(
          "convert type=i8 scale=2", [](Number x, Number) { return x / 4; }, Type::i8);
      check(
          "convert type=f32 scale=1 | convert type=i16 scale=1", [](Number x, Number) { return x / 4; }, Type::i16);
    }
  }
}

TEST_P(Math, ShortQuotientsNearATieOrAWholeNumberRoundExactly) {
  skip_gpu_compiles();
  for (const Type type : {Type::u16, Type::i16}) {
    const Host a = random_host(image_shape(type, 1, {256, 64}), 1);
    Host b = random_host(a.shape, 2);
    std::ranges::replace(b.values, 0, 1);
    for (const auto& mode : rounding_modes) {
      const Host expected = make_host(
          a.shape, [&](i64 x, i64 y, int) { return stored(type, mode.second(a.at(x, y) * 0x1p15L / b.at(x, y))); });
      EXPECT_TRUE(same(apply(a, "divide value=@b scale=-15 rounding=" + mode.first, {{"b", b}}), expected));
    }
  }
}

// A GPU takes a shorter course where it knows the operands' ranges.
TEST_P(Math, FloatQuotientsOfIntegersAreCorrectlyRounded) {
  const Host a = random_host(image_shape(Type::u16, 1, {256, 256}), 1);
  const auto of = [&](f32 (*exact)(f32)) {
    return make_host(image_shape(Type::f32, 1, a.shape.size()), [&](i64 x, i64 y, int) { return exact(a.at(x, y)); });
  };
  EXPECT_TRUE(same(apply(a, "formula expression=1/(a+0.3) type=f32"), of([](f32 x) { return 1 / (x + 0.3F); })));
  EXPECT_TRUE(
      same(apply(a, "formula expression=(a-999)/(a+7.7) type=f32"), of([](f32 x) { return (x - 999) / (x + 7.7F); })));
}

TEST_P(Math, ReversedOperationsSwapTheirOperands) {
  skip_gpu_compiles();
  for (const Type type : {Type::u8, Type::i32}) {
    const auto [a, b] = operand_pairs(type);
    EXPECT_TRUE(same(apply(a, "subtract_from value=@b scale=1", {{"b", b}}), exact_arithmetic("subtract", b, a, 1)));
    EXPECT_TRUE(same(apply(a, "divide_into value=@b scale=-2", {{"b", b}}), exact_arithmetic("divide", b, a, -2)));
  }
}

TEST_P(Math, BitOperationsActOnTheElementsOwnBits) {
  skip_gpu_compiles();
  for (const Type type : std::span(all_types).first(7)) {
    const Host a = random_host(image_shape(type, 2, {70, 3}), 1);
    const Host b = random_host(a.shape, 2);
    const Host counts = make_host(a.shape, [](i64 x, i64, int) { return x; });
    const auto check = [&](const std::string& steps, const Host& operand, i128 (*exact)(i128, i128)) {
      EXPECT_TRUE(same(apply(a, steps, {{"b", operand}}), make_host(a.shape,
                                                                    [&](i64 x, i64 y, int c) {
                                                                      const i128 bits =
                                                                          exact(static_cast<i128>(a.at(x, y, c)),
                                                                                static_cast<i128>(operand.at(x, y, c)));
                                                                      return read_element(type, &bits);
                                                                    })))
          << steps;
    };
    check("bit_and value=@b", b, [](i128 x, i128 y) { return x & y; });
    check("bit_or value=@b", b, [](i128 x, i128 y) { return x | y; });
    check("bit_xor value=@b | bit_not", b, [](i128 x, i128 y) { return ~(x ^ y); });
    check("shift_left value=@b", counts, [](i128 x, i128 y) { return x << y; });
    check("shift_right value=@b", counts, [](i128 x, i128 y) { return x >> y; });
  }
}

Host complex_host(Type type, int channels, unsigned seed) {
  Host host = random_host(image_shape(type, 2 * channels, {21, 3}), seed);
  host.shape.complex = true;
  return host;
}

TEST_P(Math, ComplexArithmeticMatchesTheStandardLibrary) {
  skip_gpu_compiles();
  const std::vector<std::pair<const char*, Z (*)(Z, Z)>> operations{
      {"add value=@b", [](Z a, Z b) { return a + b; }},
      {"subtract_from value=3", [](Z a, Z) { return 3.0L - a; }},
      {"multiply value=@b scale=20", [](Z a, Z b) { return a * b / 0x1p20L; }},
      {"multiply value=[0,-1] scale=1", [](Z a, Z) { return a * Z(0, -0.5); }},
      {"divide value=@b scale=-6", [](Z a, Z b) { return a / b * 64.0L; }},
      {"add_product value=@b scale=20", [](Z a, Z b) { return (a + b * b) / 0x1p20L; }},
      {"conjugate", [](Z a, Z) { return std::conj(a); }},
      {"sqrt", [](Z a, Z) { return std::sqrt(a); }},
      {"threshold value=50 when=greater", [](Z a, Z) { return std::abs(a) > 50 ? std::polar(50.0L, std::arg(a)) : a; }},
  };
  int channels = 0;
  for (const Type type : {Type::i16, Type::i32, Type::f32, Type::f64}) {
    const Host a = complex_host(type, ++channels, 1);
    const Host b = complex_host(type, channels, 2);
    for (const auto& operation : operations) {
      EXPECT_TRUE(close_to(apply(a, operation.first, {{"b", b}}),
                           make_host(a.shape,
                                     [&](i64 x, i64 y, int c) {
                                       const Z z = operation.second({a.at(x, y, c & ~1), a.at(x, y, c | 1)},
                                                                    {b.at(x, y, c & ~1), b.at(x, y, c | 1)});
                                       return c % 2 == 0 ? z.real() : z.imag();
                                     })))
          << operation.first;
    }
  }
  Host huge{image_shape(Type::f32, 2, {1, 1}), {0x3p100, 0x4p100}};
  huge.shape.complex = true;
  EXPECT_THAT(apply(huge, "divide value=@b", {{"b", huge}}).values, ElementsAre(1, 0));
  EXPECT_THAT(apply(huge, "divide value=0").values, ElementsAre(infinity, infinity));
  EXPECT_THAT(apply(huge, "magnitude").values, ElementsAre(0x5p100));
}

TEST_P(Math, TypedComplexStepsKeepTheirTypes) {
  skip_gpu_compiles();
  const Vector<std::complex<f32>> z({{3, 4}, {0, -2}}, stream());
  const Vector<f32> gain({2, 3}, stream());
  const auto get = [&](const auto& expr) { return run(stream(), expr).to_host(stream()); };
  EXPECT_THAT(get(z * gain + 1), ElementsAre(std::complex<f32>(7, 8), std::complex<f32>(1, -6)));
  EXPECT_THAT(get(z | convert<i16>() | conjugate()), ElementsAre(Complex<i16>{3, -4}, Complex<i16>{0, 2}));
  EXPECT_THAT(get(z | convert<i16>() | magnitude()), ElementsAre(5.0F, 2.0F));
  EXPECT_THAT(get(z | squared_magnitude()), ElementsAre(25, 4));
  EXPECT_THAT(get(z | phase()), ElementsAre(testing::FloatEq(0.9272952F), testing::FloatEq(-1.5707964F)));
  EXPECT_THAT(get(z | normalize({1, 2}, 2) | as_real()), ElementsAre(1, 1, -0.5, -2));
  EXPECT_EQ(get(z | as_real() | as_complex<std::complex>()), z.to_host(stream()));
  EXPECT_EQ(get(z | real_part() | to_complex<std::complex>(z | imaginary_part())), z.to_host(stream()));
}

TEST_P(Math, OperatorsBuildOneKernel) {
  const Vector<f32> x({1, 2, 4}, stream());
  const Vector<f32> v({3, 0, -1}, stream());
  const Vector<f32> y({10, 20, 30}, stream());
  const Constant<f32> a({2}, stream());
  const auto update = (y += x * (a * v + 1));
  EXPECT_EQ(explain(update.value).kernels, 1);
  EXPECT_THAT(y.to_host(stream()), ElementsAre(10, 20, 30));
  run(stream(), update);
  EXPECT_THAT(y.to_host(stream()), ElementsAre(17, 22, 26));

  const auto both = prepare(stream(), y -= x, x *= y);
  both(stream());
  EXPECT_THAT(y.to_host(stream()), ElementsAre(16, 20, 22));
  EXPECT_THAT(x.to_host(stream()), ElementsAre(17, 44, 104));

  auto expr = 2 - v;
  expr /= 8 / (-v + 1);
  EXPECT_THAT(run(stream(), expr | abs()).to_host(stream()), ElementsAre(0.25, 0.25, 0.75));
  EXPECT_EQ(to_string(sqrt({.scale = 1}) | bit_not() | elu() | gelu({.derivative = true}) | add_square(2) | round()),
            "sqrt scale=1 | bit_not | elu | gelu derivative=true | add_product value=2 | round");
}

TEST_P(Math, MistakesAreNamed) {
  const auto refused = [&](const Host& host, const std::string& steps, const std::string& words) {
    EXPECT_THAT([&] { apply(host, steps, {{"z", complex_host(Type::f32, 1, 1)}}); }, fails_with(words)) << steps;
  };
  const Host bytes = row_of(Type::u8, {1});
  refused(row_of(Type::f32, {1}), "bit_and value=1", "expected integers");
  refused(bytes, "bit_or value=256", "from 0 to 255");
  refused(row_of(Type::i16, {1}), "shift_left value=-1", "from 0 to");
  refused(bytes, "sigmoid", "expected floats");
  refused(bytes, "magnitude", "expected complex");
  refused(bytes, "as_complex", "2 or 4 channels");
  refused(bytes, "add_product value=@z", "a type that u8 holds");
  refused(row_of(Type::f32, {1}), "cauchy width=0", "above 0");
  refused(random_host(image_shape(Type::f32, 2, {21, 3})), "add value=@z", "match the input");
  refused(complex_host(Type::f32, 1, 1), "exp", "expected real");
  refused(complex_host(Type::f32, 1, 1), "add value=[1,2,3]", "[real,imaginary]");
  refused(complex_host(Type::i64, 1, 1), "square", "at most 32 bits");
}

}  // namespace
}  // namespace onepass::test

#include <cmath>

#include "graph/graph.hpp"
#include "support.hpp"

namespace onepass::test {
namespace {
using testing::ElementsAre;

ON_EACH_DEVICE(Formula);

std::string step_for(const std::string& expression) { return "formula expression=\"" + expression + "\""; }

std::string repeated(const std::string& text, int times) {
  std::string all;
  for (int k = 0; k < times; ++k) all += text;
  return all;
}

TEST_P(Formula, TextFollowsTheGrammar) {
  skip_gpu_compiles();
  const std::vector<std::pair<std::string, Number>> answers{
      {"1 + 2 * a - 8 / 4 / 2", 6},
      {"-a**2 + -2**2 + 2**3**2 + 4**-.5", -9 - 4 + 512 + 0.5},
      {"a - -1 - (1 - a)", 6},
      {"(a > 2) + (a >= 4) * 10 + (a != 3 || a == 3 && !(a < 0)) * 100 + (a <= 3) * 1e3", 1101},
      {"t = 2; u = -t; t = t * u; a = a + t; a * t", 4},
      {"a == 3", 1},
      {"select(a - 3, 1, 2) + clamp(a, 0, 1) + min(a, 5) + max(a, nan) + abs(-a) + isnan(nan)", 13},
      {"floor(-1.5) + ceil(1.2) * 10 + trunc(-1.7) * 100 + round(2.5) * 1000 + mod(-7, a)", 1920},
      {"fma(a, a, 1) + copysign(a, -0) + log2(8) + log10(1000) + pow(a, 3) + cbrt(8) + sqrt(16) + exp(log(2))", 48},
      {"(asin(0.5) + acos(0.5) + atan(1) + atan2(1, -1)) / pi + tan(pi / 4) + sin(pi / 6) + cos(0) + 1 / inf", 4},
  };
  for (const auto& [text, answer] : answers) {
    EXPECT_TRUE(close_to(apply(row_of(Type::f64, {3}), step_for(text)), row_of(Type::f64, {answer}))) << text;
  }
}

TEST_P(Formula, OperandsOfAnyTypeMeetEveryInput) {
  skip_gpu_compiles();
  for (const Host& a : hosts_of_all_types({23, 5})) {
    const Host b = random_host(image_shape(Type::i8, 1, a.shape.size()), 9);
    EXPECT_TRUE(close_to(
        apply(a, step_for("a / c + b + x - y * channel + width * height") + " b=@b c=4", {{"b", b}}),
        make_host(a.shape, [&](i64 x, i64 y, int c) { return a.at(x, y, c) / 4 + b.at(x, y) + x - y * c + 115; })));
  }
}

TEST_P(Formula, IndexedChannelsShapeTheResult) {
  skip_gpu_compiles();
  const Host rgb{image_shape(Type::u8, 3, {1, 1}), {10, 20, 50}};
  const Operands pair{{"b", {image_shape(Type::f32, 2, {1, 1}), {0.5, 2}}}};
  EXPECT_THAT(apply(rgb, step_for("a[0] + a[2] * b") + " b=2").values, ElementsAre(110));
  EXPECT_THAT(apply(rgb, step_for("a / (a[0] + a[1] + a[2])") + " type=f16").values, ElementsAre(0.125, 0.25, 0.625));
  EXPECT_THAT(apply(rgb, step_for("a[2] * b[0], a[0] * b[1] + c[1]") + " b=@b c=[1,2,3]", pair).values,
              ElementsAre(25, 22));
  EXPECT_THAT(apply(rgb, step_for("a[1] * c") + " c=[1,2,30] per_channel=true").values, ElementsAre(20, 40, 255));
  EXPECT_THAT(apply(rgb, "merge second=7 | keep_alpha | " + step_for("a[2], a[1], a[0]")).values,
              ElementsAre(50, 20, 10, 7));
}

TEST_P(Formula, LambdasFuseAndPrint) {
  const Image<u8, Rgb> photo({2, 1}, std::vector<u8>{3, 6, 9, 5, 0, 8}, stream());
  const Image<f32> other({2, 1}, std::vector<f32>{4, 12}, stream());
  const auto get = [&](const auto& expr) { return run(stream(), expr).to_host(stream()); };
  const auto length = formula<f32>([](const Value& a, const Value& b) { return floor(sqrt(a * a + b * b)); }, other);
  EXPECT_EQ(to_string(length), "formula expression=\"floor(sqrt((a*a)+(b*b)))\" b=@b type=f32 per_channel=true");
  EXPECT_THAT(get(photo | length), ElementsAre(5.0F, 7.0F, 9.0F, 13.0F, 12.0F, 14.0F));
  EXPECT_EQ(explain(photo | add(1) | length | sum()).kernels, 1);

  const auto spread = pixel_formula([](const Value& p) {
    const Value top = max(p[0], p[2]);
    return std::array{top - min(p[0], p[1]), select(top > 8 && !(p[1] == 0), -top * -2, Value::x())};
  });
  const Image<u8, Channels<2>> result = run(stream(), photo | spread);
  EXPECT_THAT(result.to_host(stream()), ElementsAre(6, 18, 8, 1));
  EXPECT_EQ(to_string(parse(to_string(spread))), to_string(spread));
  EXPECT_THAT(get(photo | pixel_formula<i16>([](const auto& p) { return p[1] - p[2]; })), ElementsAre(-3, -8));
  EXPECT_THAT(get(other | formula("a / b", other | sum())), ElementsAre(0.25, 0.75));
}

TEST_P(Formula, SharedAndDeepTermsStayShort) {
  skip_gpu_compiles();
  const Vector<f64> one({1}, stream());
  const auto doubling = formula([](Value a) {
    for (int k = 0; k < 200; ++k) a += a;
    for (int k = 0; k < 200; ++k) a = -a / 2;
    return a;
  });
  EXPECT_LT(to_string(doubling).size(), 5000);
  EXPECT_THAT(run(stream(), one | doubling).to_host(stream()), ElementsAre(1));
}

TEST(FormulaPlans, CapturedNumbersShareOnePlan) {
  const Stream stream(Device::cpu());
  const Vector<f32> input({2}, stream);
  std::string key;
  for (const double gain : {1.0, 0.0, -0.25, 2.0, 1e30, HUGE_VAL}) {
    const auto expr = input | formula([&](const Value& a) { return a * gain + 1; });
    const std::string own = graph::Graph(std::array{expr.erased()}).key();
    EXPECT_TRUE(key.empty() || own == key) << gain;
    key = own;
    EXPECT_THAT(run(stream, expr).to_host(stream), ElementsAre(2 * static_cast<f32>(gain) + 1));
  }
}

TEST(FormulaPlans, MistakesAreNamed) {
  const Stream stream(Device::cpu());
  const Image<u8, Rgb> photo({2, 2}, stream);
  const auto refused = [&](const std::string& expression, const std::string& words) {
    EXPECT_THAT([&] { photo | parse(step_for(expression)); }, fails_with(words)) << expression.substr(0, 40);
  };
  refused("", "is missing");
  refused("a +", "expected a number, a name or '(' at character 4");
  refused("a b", "expected an operator at character 3");
  refused("(a", "expected ')'");
  refused("t = a", "expected ';'");
  refused("a; exit(1)", "expected an operator");
  refused("system(a)", "unknown function 'system'");
  refused("gain * a", "unknown name 'gain'");
  refused("min(a)", "expected 2 argument");
  refused("a + b", "the argument b is missing");
  refused("a[3]", "a has 3 channel");
  refused("a[99999]", "within range");
  refused("1e999", "within range");
  refused("a, a[0]", "must pick one");
  refused("1, 2, 3, 4, 5", "at most 4 results");
  refused(repeated("(", 1000), "64 levels");
  refused(repeated("-", 1000) + "a", "64 levels");
  refused(repeated("1+", 300) + "a", "256 numbers");
  refused(repeated("a+", 3000) + "a", "2048 operations");
  refused(repeated("exp(a)+", 20) + "a", "over all channels");
  refused(repeated(" ", 40000) + "a", "32000 characters");
  EXPECT_THAT([] { parse("formula expression=\"a+"); }, fails_with<SyntaxError>("JSON string"));
  EXPECT_THAT([] { formula([](const Value& a) { return (a + 1)[0]; }); }, fails_with("own arguments"));
  EXPECT_THAT(
      [] {
        for (Value value;;) value += 1;
      },
      fails_with("2048 operations"));
}

}  // namespace
}  // namespace onepass::test

#include <cmath>

#include "exact_arithmetic.hpp"

namespace onepass::test {
namespace {
using testing::ElementsAre;

ON_EACH_DEVICE(Arithmetic);

TEST_P(Arithmetic, IntegersAreExactAtEveryScale) {
  for (const Type type : std::span(all_types).first(7)) {
    const auto [a, b] = operand_pairs(type);
    for (const std::string step : {"add", "subtract", "multiply", "divide"}) {
      for (const int scale : {-31, -2, 0, 1, 4, 15, 31}) {
        const std::string steps = fmt::format("{} value=@b scale={}", step, scale);
        EXPECT_TRUE(same(apply(a, steps, {{"b", b}}), exact_arithmetic(step, a, b, scale))) << steps;
      }
    }
    for (const std::string step : {"multiply_scale", "abs_diff"}) {
      EXPECT_TRUE(same(apply(a, step + " value=@b", {{"b", b}}), exact_arithmetic(step, a, b, 0))) << step;
    }
    EXPECT_TRUE(same(apply(a, "square scale=3"), exact_arithmetic("multiply", a, a, 3)));
  }
}

TEST_P(Arithmetic, FloatsRoundOncePerStep) {
  for (const Type type : std::span(all_types).last(4)) {
    const Host a = random_host(image_shape(type, 3, {37, 5}), 1);
    const Host b = random_host(a.shape, 2);
    const Host expected = make_host(a.shape, [&](i64 x, i64 y, int c) {
      const auto once = [&](double value) { return static_cast<double>(stored(type, value)); };
      const auto left = static_cast<double>(a.at(x, y, c));
      const auto right = static_cast<double>(b.at(x, y, c));
      return once(std::abs(once(once(once(once(left * right) + left) / right) - 3) / 2 - right));
    });
    EXPECT_TRUE(same(
        apply(a, "multiply value=@b | add value=@a | divide value=@b | subtract value=3 scale=1 | abs_diff value=@b",
              {{"a", a}, {"b", b}}),
        expected));
  }
}

TEST_P(Arithmetic, DeviceConstantsWorkPerChannelAndInPlace) {
  for (const Host& host : hosts_of_all_types({67, 9}, 3)) {
    if (!is_integer(host.shape.type)) continue;
    Shape one_pixel = image_shape(host.shape.type, host.shape.channels, {1, 1});
    one_pixel.form = Form::constant;
    Array constant = upload(make_host(one_pixel, [](i64, i64, int c) { return 3 * c; }), stream());
    const Host spread = make_host(host.shape, [](i64, i64, int c) { return 3 * c; });
    for (const std::string step : {"add", "subtract", "multiply", "divide", "multiply_scale"}) {
      const Array image = upload(host, stream());
      const int scale = step == "multiply_scale" ? 0 : 1;
      const AnyChain chain =
          parse(step + " value=@k" + (scale != 0 ? " scale=1" : ""), [&](auto&) { return constant; });
      run_into(stream(), std::array{image}, std::array{AnyExpr(image) | chain});
      EXPECT_TRUE(same(download(image, stream()), exact_arithmetic(step, host, spread, scale))) << step;
    }
  }
}

TEST_P(Arithmetic, ATableGivesWhatTheStepsGive) {
  const Host host = make_host(image_shape(Type::u8, 3, {256, 3}), [](i64 x, i64, int) { return x; });
  const Host expected = make_host(host.shape, [](i64 x, i64, int c) {
    const Number scaled =
        exact_arithmetic("multiply", Type::u8, std::max<Number>(x - 10.0L * (c + 1), 0), 3 + 2 * c, 2);
    return exact_arithmetic("divide", Type::u8, std::min<Number>(scaled + 9 - c, 255), 2 + c, 0);
  });
  EXPECT_TRUE(same(
      apply(host,
            "subtract value=[10,20,30] | multiply value=[3,5,7] scale=2 | add value=[9,8,7] | divide value=[2,3,4]"),
      expected));
}

TEST_P(Arithmetic, ConstantsBeyondTheTypeAreNotRoundedFirst) {
  const Host host = row_of(Type::u8, {0, 1, 3, 200});
  EXPECT_THAT(apply(host, "multiply value=0.5").values, ElementsAre(0, 0, 2, 100));
  EXPECT_THAT(apply(host, "add value=-2").values, ElementsAre(0, 0, 1, 198));
  EXPECT_THAT(apply(host, "add value=300 scale=1").values, ElementsAre(150, 150, 152, 250));
  EXPECT_THAT(apply(host, "divide value=-0.0").values, ElementsAre(255, 255, 255, 255));
  EXPECT_THAT(apply(row_of(Type::i64, {1}), "add value=9007199254740993").values, ElementsAre(9007199254740994.0L));
}

TEST_P(Arithmetic, AVectorIsAConstantPerChannel) {
  Host list = row_of(Type::f32, {1, 2.5, -3});
  list.shape.form = Form::vector;
  EXPECT_THAT(apply({image_shape(Type::u8, 3, {1, 1}), {10, 10, 10}}, "add value=@k", {{"k", list}}).values,
              ElementsAre(11, 12, 7));
}

TEST_P(Arithmetic, AnIntegerZeroHasNoSign) {
  EXPECT_TRUE(same(apply(row_of(Type::i16, {0, -1}), "multiply value=-5 | divide value=-100 | convert type=f32"),
                   row_of(Type::f32, {0, 0})));
}

TEST_P(Arithmetic, ThresholdAndCompareFollowTheirDefinitions) {
  const std::array<std::pair<std::string, std::function<bool(Number, Number)>>, 6> tests{
      {{"less", std::less()},
       {"less_equal", std::less_equal()},
       {"greater", std::greater()},
       {"greater_equal", std::greater_equal()},
       {"equal", std::equal_to()},
       {"not_equal", std::not_equal_to()}}};
  std::size_t turn = 0;
  for (Host host : hosts_of_all_types({45, 7})) {
    std::fill_n(host.values.begin(), 8, 40);
    const auto& test = tests.at(turn++ % tests.size());
    const Host mask = make_host(image_shape(Type::u8, 1, host.shape.size()), [&](i64 x, i64 y, int) {
      bool all = true;
      for (int c = 0; c < host.shape.channels; ++c) all = all && test.second(host.at(x, y, c), 40);
      return all ? 255 : 0;
    });
    EXPECT_TRUE(same(apply(host, "compare value=40 when=" + test.first), mask)) << test.first;
    EXPECT_TRUE(
        same(apply(host, "threshold value=40 when=less | threshold value=90 when=greater"),
             make_host(host.shape, [&](i64 x, i64 y, int c) { return std::clamp<Number>(host.at(x, y, c), 40, 90); })));
  }
  EXPECT_THAT(apply(row_of(Type::u8, {100, 101}), "compare value=100.5 when=greater").values, ElementsAre(0, 255));
}

}  // namespace
}  // namespace onepass::test

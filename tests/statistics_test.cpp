#include <cmath>

#include "support.hpp"

namespace onepass::test {
namespace {
using testing::ElementsAre;

std::vector<Number> channel_of(const Host& host, int c) {
  return make_host(image_shape(Type::f64, 1, host.shape.size()), [&](i64 x, i64 y, int) { return host.at(x, y, c); })
      .values;
}

std::vector<Number> firsts(const std::vector<Host>& parts) {
  std::vector<Number> values(parts.size());
  std::ranges::transform(parts, values.begin(), [](const Host& part) { return part.values.at(0); });
  return values;
}

ON_EACH_DEVICE(Statistics);

TEST_P(Statistics, ExtremesAreTheFirstInRowMajorOrder) {
  for (const Host& host : hosts_of_all_types({613, 171}, 3)) {
    const std::vector<Host> found = parts(host, "min_max_index");
    for (int c = 0; c < host.shape.channels; ++c) {
      const std::vector<Number> values = channel_of(host, c);
      for (const int part : {0, 3}) {
        const i64 at =
            (part == 0 ? std::ranges::min_element(values) : std::ranges::max_element(values)) - values.begin();
        EXPECT_THAT((std::array{found[part].values[c], found[part + 1].values[c], found[part + 2].values[c]}),
                    ElementsAre(values[at], at % 613, at / 613))
            << to_string(host.shape);
      }
    }
  }
}

TEST_P(Statistics, ExtremesSkipNaNAndFindTheLimits) {
  EXPECT_THAT(firsts(parts(row_of(Type::f32, {not_a_number, 3, 1, not_a_number, 1}), "min_index")),
              ElementsAre(1, 2, 0));
  EXPECT_THAT(firsts(parts(row_of(Type::f32, {not_a_number, infinity, infinity}), "min_index")),
              ElementsAre(infinity, 1, 0));
  EXPECT_THAT(firsts(parts(row_of(Type::i32, {-0x1p31, -0x1p31}), "max_index")), ElementsAre(-0x1p31, 0, 0));
  const std::vector<Number> nothing = firsts(parts(row_of(Type::f16, {not_a_number, not_a_number}), "max_index"));
  EXPECT_TRUE(std::isnan(nothing[0]));
  EXPECT_THAT(nothing, ElementsAre(testing::_, 0, 0));
}

TEST_P(Statistics, SumsAndMoments) {
  for (const Host& host : hosts_of_all_types({613, 171}, 2)) {
    const Host sums = apply(host, "sum");
    const std::vector<Host> moments = parts(host, "mean_stddev");
    for (int c = 0; c < host.shape.channels; ++c) {
      const std::vector<Number> values = channel_of(host, c);
      Number sum = 0;
      Number squares = 0;
      for (const Number value : values) sum += value;
      for (const Number value : values) squares += std::pow(value - sum / values.size(), 2);
      const Number deviation = std::sqrt(squares / values.size());
      EXPECT_LE(std::abs(sums.values[c] - sum), is_integer(host.shape.type) ? 0 : 1e-8) << to_string(host.shape);
      EXPECT_LE(std::abs(moments[0].values[c] - sum / values.size()), 1e-12 * deviation) << to_string(host.shape);
      EXPECT_LE(std::abs(moments[1].values[c] - deviation), 1e-12 * deviation) << to_string(host.shape);
    }
  }
}

TEST_P(Statistics, LargeValuesLoseNothing) {
  EXPECT_THAT(apply(row_of(Type::i64, {0x1p62, 0x1p62, 0x1p62, 1, -0x1p63}), "sum").values, ElementsAre(0x1p62L + 1));
  EXPECT_THAT(apply(row_of(Type::i64, {0x1p62, 0x1p62, 0x1p62}), "sum").values, ElementsAre(0x1p63L - 1));
  EXPECT_THAT(firsts(parts(row_of(Type::f64, {1e15 - 1, 1e15 + 1}), "mean_stddev")), ElementsAre(1e15, 1));
  const Vector<f32> zeros((1 << 24) + 3, stream());
  EXPECT_THAT(run(stream(), (zeros + 1) | sum()).to_host(stream()), ElementsAre((1 << 24) + 3));
}

TEST_P(Statistics, HistogramBinsAreHalfOpen) {
  for (const Host& host : hosts_of_all_types({301, 57})) {
    const Number top = std::floor(std::ranges::max(host.values));
    for (const auto& [bins, low, high] : {std::array<Number, 3>{7, -20, 85}, {256, 0, top}, {20000, 0.5, top}}) {
      Host expected = make_host(image_shape(Type::i64, 1, {static_cast<i64>(bins), host.shape.channels}),
                                [](i64, i64, int) { return 0; });
      for (std::size_t k = 0; k < host.values.size(); ++k) {
        const Number bin = std::floor((host.values[k] - low) * bins / (high - low));
        if (bin >= 0 && bin < bins) ++expected.values[static_cast<std::size_t>(k % host.shape.channels * bins + bin)];
      }
      EXPECT_TRUE(same(apply(host, fmt::format("histogram bins={:.0f} low={} high={:.0f}", bins, low, high)), expected))
          << to_string(host.shape);
    }
  }
  EXPECT_THAT(apply(row_of(Type::f32, {not_a_number, infinity, 0, 1, 2}), "histogram bins=2 low=0 high=2").values,
              ElementsAre(1, 1));
}

TEST_P(Statistics, EachItemOfABatchHasItsOwn) {
  const Batch<u8> batch(2, {2, 2}, std::vector<u8>{4, 3, 2, 5, 9, 7, 8, 7}, stream());
  const auto [least, total, counts] = run(stream(), batch | min_index(), batch | sum(), batch | histogram(2, 0, 10));
  EXPECT_THAT(least.value.to_host(stream()), ElementsAre(2, 7));
  EXPECT_THAT(least.x.to_host(stream()), ElementsAre(0, 1));
  EXPECT_THAT(least.y.to_host(stream()), ElementsAre(1, 0));
  EXPECT_THAT(total.to_host(stream()), ElementsAre(14, 31));
  EXPECT_THAT(counts.to_host(stream()), ElementsAre(3, 1, 0, 4));
  EXPECT_THAT(run(stream(), batch - least.value).to_host(stream()), ElementsAre(2, 1, 0, 3, 2, 0, 1, 0));
}

TEST_P(Statistics, ResultsGoToTheCallersMemory) {
  const Image<i16> image({3, 2}, std::vector<i16>{5, 4, 3, 2, -1, 0}, stream());
  const Vector<i16> values(2, stream());
  const Vector<i64> places(3, stream());
  const Device device = stream().device();
  const Extreme<Constant<i16>> where{Constant<i16>::borrow(values.data() + 1, device),
                                     Constant<i64>::borrow(places.data(), device),
                                     Constant<i64>::borrow(places.data() + 2, device)};
  run_into(stream(), where, image | min_index());
  EXPECT_THAT(values.to_host(stream()), ElementsAre(0, -1));
  EXPECT_THAT(places.to_host(stream()), ElementsAre(1, 0, 1));
}

TEST_P(Statistics, AnEmptyVectorSumsToZero) {
  const Vector<f32> empty(0, stream());
  EXPECT_THAT(run(stream(), (empty * 2) | sum()).to_host(stream()), ElementsAre(0));
  EXPECT_THAT(run(stream(), empty | histogram(2, 0, 1)).to_host(stream()), ElementsAre(0, 0));
  EXPECT_EQ(run(stream(), empty + 1).length(), 0);
  EXPECT_THAT([&] { empty | min_index(); }, fails_with("min_index: expected at least one element"));
}

}  // namespace
}  // namespace onepass::test

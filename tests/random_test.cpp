#include <cmath>

#include "plan/curand.hpp"
#include "support.hpp"

namespace onepass::test {
namespace {
using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::Ge;
using testing::Lt;
using u64 = std::uint64_t;
using Block = std::array<u32, 4>;

Block plain_philox(Block counter, u64 seed) {
  for (u32 round = 0; round < 10; ++round) {
    const u64 first = u64{0xd2511f53} * counter[0];
    const u64 second = u64{0xcd9e8d57} * counter[2];
    counter = {u32(second >> 32) ^ counter[1] ^ (u32(seed) + round * 0x9e3779b9), u32(second),
               u32(first >> 32) ^ counter[3] ^ (u32(seed >> 32) + round * 0xbb67ae85), u32(first)};
  }
  return counter;
}

u64 plain_bits(u64 seed, u64 index) {
  const Block block = plain_philox({u32(index), u32(index >> 32), 0, 0}, seed);
  return u64{block[0]} << 32 | block[1];
}

Number normal_share(Number x) { return std::erfc(-x / std::sqrt(2.L)) / 2; }

/// The Kolmogorov-Smirnov statistic times the root of the count. Chance takes it past 2 less than once in a thousand.
Number misfit(std::vector<Number> values, const std::function<Number(Number)>& share_below) {
  std::ranges::sort(values);
  const Number count = values.size();
  Number worst = 0;
  for (std::size_t k = 0; k < values.size(); ++k)
    worst = std::max(worst, std::abs(share_below(values[k]) - (k + 0.5) / count));
  return worst * std::sqrt(count);
}

class Random : public OnDevice {
 protected:
  void SetUp() override {
    OnDevice::SetUp();
    skip_gpu_compiles();
  }
  std::vector<Number> drawn(const Shape& shape, const std::string& step) const {
    return apply({shape, std::vector<Number>(shape.elements())}, step).values;
  }
  std::vector<Number> drawn(Type type, i64 count, const std::string& step) const {
    return drawn({{type, 1, Form::vector}, count}, step);
  }
};
INSTANTIATE_ON_EACH_DEVICE(Random);

TEST_P(Random, TheBitsArePhiloxs) {
  EXPECT_THAT(plain_philox({}, 0), ElementsAre(0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8));
  EXPECT_THAT(plain_philox({~0U, ~0U, ~0U, ~0U}, ~u64{0}), ElementsAre(0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd));
  EXPECT_THAT(plain_philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0x299f31d0a4093822),
              ElementsAre(0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1));
  for (const auto& [seed, offset] :
       {std::pair<u64, u64>{0, 0}, {0x7fffffffffffffff, 0xfffffff0}, {0x299f31d0a4093822, 1UL << 62}}) {
    Shape shape = image_shape(Type::u32, 3, {37, 5});
    shape.batched = true;
    shape.items = 2;
    const std::string step = fmt::format("random_uniform seed={} offset={}", seed, offset);
    const std::vector<Number> words = drawn(shape, step);
    const std::vector<Number> fractions = drawn(Type::f64, shape.elements(), step);
    for (std::size_t k = 0; k < words.size(); ++k) {
      ASSERT_EQ(words[k], plain_bits(seed, offset + k) >> 32) << k;
      ASSERT_EQ(fractions[k], (plain_bits(seed, offset + k) >> 11) * 0x1p-53) << k;
    }
  }
}

TEST_P(Random, UniformNumbersFillTheirRangeAndNeverReachItsEnd) {
  for (const Type type : all_types) {
    const std::vector<Number> values = drawn(type, 20000, "random_uniform seed=1 low=3 high=10");
    EXPECT_THAT(values, Each(AllOf(Ge(3), Lt(10)))) << name_of(type);
    for (int whole = 3; whole < 10; ++whole) {
      // bf16 rounds to sixteenths here, which moves that much between the counts.
      EXPECT_NEAR(std::ranges::count(values, whole, [](Number x) { return std::floor(x); }), 20000.0 / 7,
                  type == Type::bf16 ? 300 : 200)
          << name_of(type);
    }
  }
  EXPECT_LT(misfit(drawn(Type::f32, 50000, "random_uniform seed=2"), std::identity()), 2);
}

TEST_P(Random, NormalNumbersAreTheQuantilesOfTheirBits) {
  const std::vector<Number> wide = drawn(Type::f64, 50000, "random_normal seed=3");
  const std::vector<Number> narrow = drawn(Type::f32, 50000, "random_normal seed=3 mean=5 stddev=2");
  const std::vector<Number> grown = drawn(Type::f64, 50000, "random_lognormal seed=3 mean=1 stddev=0.5");
  for (std::size_t k = 0; k < wide.size(); ++k) {
    const Number share = (plain_bits(3, k) + 0.5L) * 0x1p-64;
    ASSERT_NEAR(normal_share(-std::abs(wide[k])) / std::min(share, 1 - share), 1, 1e-13) << k;
    ASSERT_EQ(wide[k] > 0, share > 0.5) << k;
    ASSERT_NEAR(narrow[k], 5 + 2 * wide[k], 1e-5) << k;
    ASSERT_NEAR(std::log(grown[k]), 1 + wide[k] / 2, 1e-14) << k;
  }
  EXPECT_LT(misfit(wide, normal_share), 2);
}

TEST_P(Random, PoissonCountsHaveTheirChances) {
  EXPECT_THAT(drawn(Type::u32, 100, "random_poisson seed=1 rate=0"), Each(0));
  constexpr int count = 40000;
  for (const Number rate : {0.01L, 3.5L, 250.L, 1e9L}) {
    std::vector<Number> values = drawn(Type::u32, count, fmt::format("random_poisson seed=4 rate={}", rate));
    std::ranges::sort(values);
    Number chance = 0;
    Number worst = 0;
    for (auto k = static_cast<i64>(std::max(0.L, rate - 7 * std::sqrt(rate))); k <= values.back(); ++k) {
      chance += std::exp(k * std::log(rate) - rate - std::lgamma(k + 1.L));
      worst = std::max(worst, std::abs(Number(std::ranges::upper_bound(values, k) - values.begin()) / count - chance));
    }
    EXPECT_LT(worst * std::sqrt(count), 2) << rate;
    EXPECT_NEAR(chance, 1, 1e-3) << rate;
  }
}

TEST_P(Random, TheyFuseAndAPreparedCallFollowsASeedOnTheDevice) {
  const Constant<i64> seed({7}, stream());
  const auto noisy = Vector<f32>({1, 2, 3}, stream()) + (zeros<f32>(3) | random_normal(seed, {.stddev = 0.5}));
  EXPECT_EQ(explain(noisy).kernels, 1);
  const auto call = prepare(stream(), zeros<u32>(2, 2) | random_uniform(seed, {.offset = 5}));
  for (const int value : {7, 8}) {
    EXPECT_EQ(call(stream()).row(1).to_host(stream())[0], plain_bits(value, 7) >> 32);
    run_into(stream(), seed, seed + 1);
  }
  EXPECT_EQ(to_string(random_uniform(1) | random_lognormal(2) | random_poisson(3, {.engine = RandomEngine::sobol64})),
            "random_uniform seed=1 | random_lognormal seed=2 | random_poisson seed=3 engine=sobol64");
}

TEST_P(Random, MistakesAreNamed) {
  const auto refused = [&](Type type, const std::string& step, const std::string& words) {
    EXPECT_THAT([&] { zeros(image_shape(type, 1, {4, 30000})) | parse(step); }, fails_with(words));
  };
  refused(Type::f32, "random_uniform", "the argument seed");
  refused(Type::f32, "random_uniform seed=-1", "seed to be an integer from 0");
  refused(Type::f32, "random_uniform seed=1 low=2", "expected low below high");
  refused(Type::f32, "random_uniform seed=1 low=-3e38 high=3e38", "a finite distance apart");
  refused(Type::u8, "random_uniform seed=1 high=257", "from 0 to 256");
  refused(Type::f32, "random_normal seed=1 stddev=-1", "stddev of at least 0");
  refused(Type::u32, "random_poisson seed=1 rate=2e9", "expected a rate from 0");
  refused(Type::f32, "random_normal seed=1 engine=mt19937 offset=1", "takes no offset");
  refused(Type::f32, "random_normal seed=1 engine=sobol32", "has no seed");
  refused(Type::f32, "random_normal seed=0 engine=sobol32", "at most 20000 rows");
  EXPECT_THAT([&] { zeros<f32>(1) | random_normal(zeros<i32>(2)); }, fails_with("seed to be one integer"));
}

class RandomEngines : public Random {
  void SetUp() override try {
    Random::SetUp();
    plan::Generator::require_library();
  } catch (const Error& error) {
    GTEST_SKIP() << error.what();
  }
};
INSTANTIATE_ON_EACH_DEVICE(RandomEngines);

TEST_P(RandomEngines, EachIsSeededAndFitsTheDistribution) {
  for (const std::string engine : {"xorwow", "mrg32k3a", "mtgp32"}) {
    const auto normal = [&](int seed, int offset = 0) {
      return drawn(Type::f32, 20001 - offset,
                   fmt::format("random_normal seed={} offset={} engine={}", seed, offset, engine));
    };
    const std::vector<Number> first = normal(5);
    EXPECT_LT(misfit(first, normal_share), 2) << engine;
    EXPECT_FALSE(normal(6) == first) << engine;
    EXPECT_TRUE(normal(5) == first) << engine;
    EXPECT_TRUE(engine == "mtgp32" || normal(5, 77) == std::vector(first.begin() + 77, first.end())) << engine;
  }
}

TEST_P(RandomEngines, SobolPointsAreEvenlySpread) {
  for (const std::string engine : {"sobol32", "sobol64", "scrambled_sobol32", "scrambled_sobol64"}) {
    const std::string step = "random_uniform seed=0 engine=" + engine;
    const std::vector<Number> points = drawn(image_shape(Type::f64, 1, {256, 2}), step);
    std::vector<int> cells(256);
    for (int k = 0; k < 256; ++k)
      ++cells.at(16 * static_cast<int>(16 * points[k]) + static_cast<int>(16 * points[256 + k]));
    EXPECT_THAT(cells, Each(1)) << engine;
    EXPECT_THAT(drawn(Type::f64, 2, step + " offset=9"), ElementsAre(points[9], points[10])) << engine;
  }
  EXPECT_THAT(drawn(image_shape(Type::f32, 1, {4, 2}), "random_uniform seed=0 engine=sobol32"),
              ElementsAre(0, 0.5, 0.75, 0.25, 0, 0.5, 0.25, 0.75));
  // The first point lies in the far tail, which no test of random points would reach.
  EXPECT_NEAR(normal_share(drawn(Type::f64, 1, "random_normal seed=0 engine=sobol64")[0]) * 0x1p65, 1, 1e-13);
}

TEST_P(RandomEngines, SingleNormalsAreAccurateThroughTheTail) {
  const auto expect_close = [&](i64 count, u64 offset) {
    const std::string step = fmt::format("random_normal seed=0 engine=sobol32 offset={}", offset);
    const std::vector<Number> narrow = drawn(Type::f32, count, step);
    const std::vector<Number> wide = drawn(Type::f64, count, step);
    for (i64 k = 0; k < count; ++k) ASSERT_NEAR(narrow[k], wide[k], 1e-7 + 5e-7 * std::abs(wide[k])) << offset + k;
  };
  expect_close(1 << 16, 0);
  // Point 2^n - 1 is 2^-n.
  for (int n = 17; n < 32; n += 2) expect_close(1, (u64{1} << n) - 1);
}

}  // namespace
}  // namespace onepass::test

#include <cmath>
#include <complex>

#include "support.hpp"

namespace onepass::test {
namespace {
using testing::DoubleNear;
using testing::ElementsAre;
using Pair = std::complex<Number>;

/// Each step's result for the last channel, by plain loops.
std::map<std::string, Pair> measured(const Host& first, const Host& second) {
  const Shape& shape = first.shape;
  const Number n = shape.width * shape.height;
  std::map<std::string, Pair> sums;
  const auto raise = [&](const std::string& step, Number value) { sums[step] = std::max(sums[step].real(), value); };
  Number other_l1 = 0;
  for (i64 k = shape.channels - 1; k < shape.elements(); k += shape.channels) {
    const auto element = [&](const Host& host) {
      return shape.complex ? Pair(host.values[k - 1], host.values[k]) : host.values[k];
    };
    const Pair a = element(first);
    const Pair b = element(second);
    const Number error = std::abs(a - b);
    const Number relative = error == 0 ? 0 : error / std::max(std::abs(a), std::abs(b));
    other_l1 += std::abs(b);
    sums["mean"] += a / n;
    sums["norm kind=l1"] += std::abs(a);
    sums["norm kind=l2_squared"] += std::norm(a);
    raise("norm kind=inf", std::abs(a));
    sums["dot other=@b"] += a * b;
    sums["dot other=@b conjugate=true"] += std::conj(a) * b;
    sums["mean_error other=@b"] += error / n;
    sums["mean_error other=@b relative=true"] += relative / n;
    raise("max_error other=@b", error);
    raise("max_error other=@b relative=true", relative);
    sums["mse other=@b"] += error * error / n;
  }
  sums["norm_diff other=@b"] = std::sqrt(sums["mse other=@b"] * n);
  sums["norm_diff other=@b kind=l1 relative=true"] = sums["mean_error other=@b"] * n / other_l1;
  if (!shape.complex) sums["psnr other=@b peak=300"] = 10 * std::log10(9e4L / sums["mse other=@b"].real());
  return sums;
}

ON_EACH_DEVICE(Measures);

TEST_P(Measures, NormsProductsAndErrors) {
  skip_gpu_compiles();
  allow_between_devices(1e-11);
  int turn = 0;
  for (Host host : hosts_of_all_types({61, 17})) {
    host.shape.complex = host.shape.channels % 2 == 0 && host.shape.type != Type::i32;
    // Products of whole i32 values would saturate their sum.
    for (Number& value : host.values) value = host.shape.type == Type::i32 ? std::trunc(value / 256) : value;
    const Host other = random_host(host.shape, 99);
    for (const auto& [step, expected] : measured(host, other)) {
      // A GPU compiles each pair, so it takes a sample.
      if (++turn % 5 != 0 && GetParam() != Device::cpu()) continue;
      const Host result = apply(host, step, {{"b", other}});
      const Pair found =
          result.shape.complex ? Pair(result.values.end()[-2], result.values.back()) : result.values.back();
      // Small integers divide in f32.
      const Number tolerance = is_integer(result.shape.type) ? 0 : step.ends_with("relative=true") ? 1e-7 : 1e-11;
      EXPECT_LE(std::abs(found - expected), tolerance * std::abs(expected)) << step << " of " << to_string(host.shape);
    }
  }
}

TEST_P(Measures, NaNIsNotHiddenAndEmptyVectorsHaveNorms) {
  skip_gpu_compiles();
  for (const Type type : {Type::f32, Type::f64}) {
    const Host values = row_of(type, {1, -not_a_number, infinity});
    EXPECT_TRUE(std::isnan(apply(values, "norm kind=inf").values[0]));
    EXPECT_TRUE(std::isnan(apply(values, "max_error other=@b", {{"b", row_of(type, {1, 2, 3})}}).values[0]));
  }
  const Vector<f32> empty(0, stream());
  const auto [largest, product, count] =
      run(stream(), empty | norm(NormKind::inf), empty | dot(empty), empty | zero_crossings());
  for (const Constant<f64>& result : {largest, product, count}) EXPECT_THAT(result.to_host(stream()), ElementsAre(0));
  EXPECT_THAT([&] { empty | mse(empty); }, fails_with("mse: expected at least one element"));
  EXPECT_THAT([&] { empty | dot(Vector<f32>(2, stream())); }, fails_with("dot: expected other to match the input"));
}

TEST_P(Measures, TypedConstructors) {
  const auto of = [&](const auto& expr) { return run(stream(), expr).to_host(stream()); };
  const Vector<f32> a({1, 2, 4, 1}, stream());
  const Vector<f32> b({2, 4, 8, 2}, stream());
  const Vector<std::complex<f32>> z({{1, 2}, {0, 1}, {0, 0}, {3, 0}}, stream());
  EXPECT_THAT(of(z | dot(a, {.conjugate = true})), ElementsAre(std::complex<f64>(4, -4)));
  EXPECT_THAT(of(z | sum<Along::rows>()), ElementsAre(std::complex<f64>(4, 3)));
  EXPECT_THAT(of(a | norm_diff(b, NormKind::inf, {.relative = true})), ElementsAre(0.5));
  EXPECT_THAT(of(a | sum_log()), ElementsAre(DoubleNear(std::log(8), 1e-6)));
  EXPECT_THAT(of(a | count_in_range(1, 2)), ElementsAre(3));
  EXPECT_THAT(of(a | mean_error(b)), ElementsAre(2));
  EXPECT_THAT(of(a | max_error(b)), ElementsAre(4));
  EXPECT_THAT(of(a | psnr(a)), ElementsAre(infinity));
  EXPECT_THAT(of(a | quality_index(b)), ElementsAre(DoubleNear(0.64, 1e-15)));
  EXPECT_THAT(of((a * 0) | quality_index(a * 0)), ElementsAre(1));
}

TEST_P(Measures, CountsAndCrossings) {
  skip_gpu_compiles();
  const Host values = row_of(Type::f32, {-1e-30, 1e-30, 0, -0.0, 2, 0, -3, -3, 4});
  EXPECT_THAT(apply(values, "zero_crossings").values, ElementsAre(2));
  EXPECT_THAT(apply(values, "zero_crossings rule=sign_bit").values, ElementsAre(5));
  EXPECT_THAT(apply(values, "zero_crossings rule=halves").values, ElementsAre(4));
  EXPECT_THAT(apply(row_of(Type::u8, {0, 1, 2, 3, 255}), "count_in_range low=0.5 high=300").values, ElementsAre(4));
}

struct Similarity {
  Number structure = 0;
  Number whole = 0;
};

Similarity similarity_of(const Host& a, const Host& b, int c) {
  std::array<Number, 11> weights{};
  Number total = 0;
  for (int k = 0; k < 11; ++k) total += weights[k] = std::exp(-(k - 5) * (k - 5) / 4.5L);
  const Size inner{a.shape.width - 10, a.shape.height - 10};
  Similarity means;
  for (i64 k = 0; k < inner.width * inner.height; ++k) {
    Number p = 0, q = 0, pp = 0, qq = 0, pq = 0;
    for (int tap = 0; tap < 121; ++tap) {
      const Number weight = weights[tap % 11] * weights[tap / 11] / (total * total);
      const Number first = a.at(k % inner.width + tap % 11, k / inner.width + tap / 11, c);
      const Number second = b.at(k % inner.width + tap % 11, k / inner.width + tap / 11, c);
      p += weight * first, q += weight * second;
      pp += weight * first * first, qq += weight * second * second, pq += weight * first * second;
    }
    const Number structure =
        (2 * (pq - p * q) + 58.5225) / (pp - p * p + qq - q * q + 58.5225) / (inner.width * inner.height);
    means.structure += structure;
    means.whole += structure * (2 * p * q + 6.5025) / (p * p + q * q + 6.5025);
  }
  return means;
}

Host halved(const Host& host) {
  return make_host(
      image_shape(Type::f64, host.shape.channels, {(host.shape.width + 1) / 2, (host.shape.height + 1) / 2}),
      [&](i64 x, i64 y, int c) {
        Number sum = 0;
        for (int k = 0; k < 4; ++k) sum += host.bordered(2 * x + k % 2, 2 * y + k / 2, c, Border::replicate, 0);
        return sum / 4;
      });
}

TEST_P(Measures, StructuralSimilarity) {
  skip_gpu_compiles();
  allow_between_devices(1e-12);
  const Host a = random_host(image_shape(Type::u8, 2, {53, 41}));
  const Host noise = random_host(a.shape, 2);
  const Host b = make_host(
      a.shape, [&](i64 x, i64 y, int c) { return std::floor(a.at(x, y, c) / 2 + noise.at(x, y, c) / (3 + c)); });
  const Host plain = apply(a, "ssim other=@b", {{"b", b}});
  const Host scaled = apply(a, "ms_ssim other=@b weights=[0.2,0.5,0.3]", {{"b", b}});
  for (int c = 0; c < 2; ++c) {
    EXPECT_NEAR(plain.values[c], similarity_of(a, b, c).whole, 2e-6);
    EXPECT_NEAR(scaled.values[c],
                std::pow(similarity_of(a, b, c).structure, 0.2) *
                    std::pow(similarity_of(halved(a), halved(b), c).structure, 0.5) *
                    std::pow(similarity_of(halved(halved(a)), halved(halved(b)), c).whole, 0.3),
                1e-5);
  }
  const Host left = make_host(image_shape(Type::u8, 1, a.shape.size()), [](i64 x, i64, int) { return x < 20; });
  const Host half_equal = make_host(a.shape, [&](i64 x, i64 y, int c) { return (x < 25 ? a : b).at(x, y, c); });
  EXPECT_THAT(apply(a, "ssim other=@b mask=@left", {{"b", half_equal}, {"left", left}}).values, ElementsAre(1, 1));
  const Image<f32> small({160, 200}, stream());
  EXPECT_THAT(run(stream(), small | ssim(small)).to_host(stream()), ElementsAre(1));
  EXPECT_THAT([&] { small | ms_ssim(small); }, fails_with("at least 161x161"));
}

TEST_P(Measures, ShrunkSimilarityIsThatOfBlockMeans) {
  skip_gpu_compiles();
  allow_between_devices(1e-12);
  const Host a = random_host(image_shape(Type::u8, 1, {386, 384}));
  const Host noise = random_host(a.shape, 2);
  const Host b = make_host(a.shape, [&](i64 x, i64 y, int) { return x < 100 ? a.at(x, y) : noise.at(x, y); });
  const Host left = make_host(a.shape, [](i64 x, i64, int) { return x < 90; });
  EXPECT_NEAR(apply(a, "shrunk_ssim other=@b", {{"b", b}}).values[0], similarity_of(halved(a), halved(b), 0).whole,
              2e-6);
  EXPECT_THAT(apply(a, "shrunk_ssim other=@b mask=@left", {{"b", b}, {"left", left}}).values, ElementsAre(1));
  const Image<f16, Rgb> odd({700, 641}, stream());
  EXPECT_THAT(run(stream(), odd | shrunk_ssim(odd)).to_host(stream()), ElementsAre(1, 1, 1));
}

TEST_P(Measures, RadialProfiles) {
  skip_gpu_compiles();
  constexpr int rings = 50;
  for (const Host& host : hosts_of_all_types({71, 45})) {
    const Host mask =
        make_host(image_shape(Type::u8, 1, host.shape.size()), [](i64 x, i64 y, int) { return (x + y) % 5; });
    const std::vector<Host> found =
        parts(host, "radial_profile rings=50 center=[20.3,-2.1] ratio=1.5 angle=0.4 mask=@mask", {{"mask", mask}});
    const int c = host.shape.channels - 1;
    std::array<std::array<Number, 3>, rings> totals{};
    for (i64 k = 0; k < std::ssize(mask.values); ++k) {
      const auto [y, x] = std::div(k, host.shape.width);
      const Pair turned = Pair(x - 20.3L, y + 2.1L) * std::polar(1.0L, -0.4L);
      const auto ring = std::lround(std::hypot(turned.real(), turned.imag() / 1.5));
      for (int power = 0; power < 3 && ring < rings && mask.values[k] != 0; ++power)
        totals[ring][power] += std::pow(host.at(x, y, c), power);
    }
    for (int ring = 0; ring < rings; ++ring) {
      const auto [count, sum, squares] = totals[ring];
      ASSERT_EQ(found[0].at(ring, 0, c), count) << ring;
      if (count == 0) continue;
      EXPECT_NEAR(found[1].at(ring, 0, c), sum / count, 1e-13 * largest_in(host));
      EXPECT_NEAR(found[2].at(ring, 0, c), std::sqrt(std::abs(squares / count - std::pow(sum / count, 2))),
                  1e-9 * largest_in(host));
    }
  }
  const Image<u8> image({3, 3}, std::vector<u8>{1, 3, 1, 3, 9, 3, 1, 3, 1}, stream());
  const auto [count, mean, stddev] = run(stream(), image | radial_profile(3));
  EXPECT_THAT(count.to_host(stream()), ElementsAre(1, 8, 0));
  EXPECT_THAT(mean.to_host(stream()), ElementsAre(9, 2, testing::IsNan()));
  EXPECT_THAT(stddev.to_host(stream()), ElementsAre(0, 1, testing::IsNan()));
  EXPECT_THAT([&] { image | radial_profile(3, {.ratio = 0}); }, fails_with("expected a ratio"));
}

}  // namespace
}  // namespace onepass::test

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

Host random_mask(Size size) {
  Host mask = random_host(image_shape(Type::u8, 1, size), 7);
  for (Number& value : mask.values) value = value < 100 ? 0 : value;
  return mask;
}

std::vector<Number> selected(const std::vector<Number>& values, const Host& mask) {
  std::vector<Number> kept;
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (mask.values[k] != 0) kept.push_back(values[k]);
  }
  return kept;
}

const std::vector<std::string> every_statistic{"sum",
                                               "mean",
                                               "mean_stddev",
                                               "min_value",
                                               "min_max_index",
                                               "max_index magnitude=true",
                                               "norm kind=inf",
                                               "norm",
                                               "dot other=@other",
                                               "norm_diff other=@other kind=l1 relative=true",
                                               "mean_error other=@other relative=true",
                                               "psnr other=@other",
                                               "quality_index other=@other",
                                               "count_in_range low=0 high=99",
                                               "zero_crossings rule=halves",
                                               "dot other=@other conjugate=true",
                                               "max_error other=@other"};

ON_EACH_DEVICE(Statistics);

TEST_P(Statistics, ExtremesAreTheFirstInRowMajorOrder) {
  skip_gpu_compiles();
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
  skip_gpu_compiles();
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
  skip_gpu_compiles();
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

TEST_P(Statistics, HistogramEdgesAreHalfOpen) {
  skip_gpu_compiles();
  const std::vector<Number> edges{-90.1, -3, 0, 0, 17, 99.9, 200, 30000};
  for (const Host& host : hosts_of_all_types({101, 37})) {
    const Host mask = random_mask(host.shape.size());
    const Host expected = make_host(image_shape(Type::i64, 1, {7, host.shape.channels}), [&](i64 bin, i64 c, int) {
      return std::ranges::count_if(selected(channel_of(host, static_cast<int>(c)), mask),
                                   [&](Number value) { return value >= edges[bin] && value < edges[bin + 1]; });
    });
    const std::string steps = "histogram_edges mask=@mask edges=";
    EXPECT_TRUE(same(apply(host, steps + "[-90.1,-3,0,0,17,99.9,200,30000]", {{"mask", mask}}), expected));
    EXPECT_TRUE(same(apply(host, steps + "@edges", {{"mask", mask}, {"edges", row_of(Type::f64, edges)}}), expected));
  }
  const Host pairs{image_shape(Type::u8, 2, {3, 1}), {1, 1, 5, 5, 9, 9}};
  EXPECT_THAT(apply(pairs, "histogram_edges edges=[[0,2,9],[5,6,10]]").values, ElementsAre(1, 1, 1, 1));
  // The f32 nearest to 0.7 is below it.
  EXPECT_THAT(apply(row_of(Type::f32, {0.7F, not_a_number, 1}), "histogram_edges edges=[0,0.7,1]").values,
              ElementsAre(1, 0));
  EXPECT_THAT([&] { apply(pairs, "histogram_edges edges=[0,2,1]"); }, fails_with("rising order, got 1 after 2"));
  EXPECT_THAT([&] { apply(pairs, "histogram_edges edges=3"); }, fails_with("expected 2 to"));
}

TEST_P(Statistics, AMaskIsLikeRemovingThePixels) {
  skip_gpu_compiles();
  allow_between_devices(1e-12);
  const Host mask = random_mask({67, 45});
  int turn = 0;
  for (const Type type : all_types) {
    const Host host = random_host(image_shape(type, 1, mask.shape.size()));
    const Host other = random_host(host.shape, 2);
    for (const std::string& step : every_statistic) {
      // A GPU compiles each pair, so it takes a sample.
      if (step.starts_with("zero_crossings") || (++turn % 9 != 0 && GetParam() != Device::cpu())) continue;
      const std::vector<Host> masked = parts(host, step + " mask=@mask", {{"mask", mask}, {"other", other}});
      const std::vector<Host> kept = parts(row_of(type, selected(host.values, mask)), step,
                                           {{"other", row_of(type, selected(other.values, mask))}});
      EXPECT_TRUE(close_to(masked[0], kept[0], 1e-12 * largest_in(kept[0]))) << step;
      if (step == "mean_stddev") {
        EXPECT_TRUE(close_to(masked[1], kept[1], 1e-12 * largest_in(kept[1])));
      }
    }
  }
}

TEST_P(Statistics, MaskedOutValuesLeaveNoTrace) {
  const Operands mask{{"mask", row_of(Type::u8, {0, 1, 0, 9})}, {"none", row_of(Type::u8, {0, 0, 0, 0})}};
  const auto results = [&](Type type, const std::vector<Number>& values, const std::string& steps) {
    return firsts(parts(row_of(type, values), steps, mask));
  };
  for (const std::string along : {" along=all", " along=rows"}) {
    EXPECT_THAT(results(Type::f64, {1e300, 1e15 - 1, not_a_number, 1e15 + 1}, "mean_stddev mask=@mask" + along),
                ElementsAre(1e15, 1));
    const std::vector<Number> lowest =
        results(Type::i64, {-0x1p63, -0x1p63, 5, -0x1p63}, "max_index mask=@mask" + along);
    EXPECT_THAT((std::array{lowest[0], lowest[1]}), ElementsAre(-0x1p63, 1));
    skip_gpu_compiles();
    EXPECT_THAT(results(Type::i32, {4, 3, 2, 1}, "min_index mask=@none" + along), testing::Each(0));
    EXPECT_TRUE(std::isnan(results(Type::u8, {4, 3, 2, 1}, "mean mask=@none" + along)[0]));
  }
  EXPECT_THAT(apply(row_of(Type::u8, {0, 1, 1, 1}), "histogram bins=2 low=0 high=2 mask=@mask", mask).values,
              ElementsAre(0, 2));
  EXPECT_THAT([&] { apply(row_of(Type::u8, {1}), "sum mask=@mask", mask); },
              fails_with("mask to be one channel of u8, 1x1"));
}

TEST_P(Statistics, ExtremesByMagnitude) {
  skip_gpu_compiles();
  const Host values = row_of(Type::f32, {-1, 2, 1, -2, 7, 5.5, -7, 1.125, -0.75});
  EXPECT_THAT(firsts(parts(values, "min_max_index magnitude=true")), ElementsAre(0.75, 8, 0, 7, 4, 0));
  EXPECT_THAT(firsts(parts(row_of(Type::i32, {0x1p31 - 1, -0x1p31}), "max_index magnitude=true")),
              ElementsAre(0x1p31 - 1, 1, 0));
  const Vector<Complex<i16>> pairs({{1, 1}, {3, -4}, {0, 4}}, stream());
  const auto [value, x, y] = run(stream(), pairs | max_index({.magnitude = true}));
  EXPECT_THAT(value.to_host(stream()), ElementsAre(5));
  EXPECT_THAT(x.to_host(stream()), ElementsAre(1));
  EXPECT_THAT([&] { pairs | max_value(); }, fails_with("complex elements have no order"));
}

/// Each line's result must be that of the line alone.
class Lines : public OnDevice {
 protected:
  void check(Type type, Size size, const std::string& step, bool masked) {
    const Host host = random_host(image_shape(type, 1, size));
    const Operands operands{{"other", random_host(host.shape, 2)}, {"mask", random_mask(size)}};
    const std::string steps = masked ? step + " mask=@mask" : step;
    for (const bool rows : {true, false}) {
      const std::vector<Host> found = parts(host, steps + (rows ? " along=rows" : " along=columns"), operands);
      const i64 lines = rows ? size.height : size.width;
      ASSERT_EQ(found[0].shape.size(), (Size{lines, 1}));
      for (const i64 line : {i64{0}, lines / 2, lines - 1}) {
        const auto alone = [&](const Host& whole) {
          return make_host(image_shape(whole.shape.type, 1, {rows ? size.width : size.height, 1}),
                           [&](i64 k, i64, int) { return rows ? whole.at(k, line) : whole.at(line, k); });
        };
        std::vector<Host> expected =
            parts(alone(host), steps, {{"other", alone(operands.at("other"))}, {"mask", alone(operands.at("mask"))}});
        if (step == "min_max_index") expected = {expected[0], expected[1], expected[3], expected[4]};
        for (std::size_t k = 0; k < found.size(); ++k) {
          EXPECT_TRUE(close_to(row_of(found[k].shape.type, {found[k].values[line]}), expected[k],
                               1e-11 * largest_in(expected[k])))
              << steps << " of " << to_string(host.shape) << (rows ? ", row " : ", column ") << line;
        }
      }
    }
  }
  void check_statistics(std::size_t first, std::size_t end) {
    for (std::size_t k = first; k < end; ++k)
      check(all_types[k % all_types.size()], {70, 9}, every_statistic[k], k % 2 == 0);
  }
  void check_shapes(Type type, const std::string& step, bool masked) {
    for (const Size size : {Size{1, 1}, {3, 4500}, {17, 300}, {600, 65}, {9000, 2}}) check(type, size, step, masked);
  }
  void SetUp() override {
    OnDevice::SetUp();
    skip_gpu_compiles();
    allow_between_devices(1e-11);
  }
};
INSTANTIATE_ON_EACH_DEVICE(Lines);

TEST_P(Lines, SumsAndExtremes) { check_statistics(0, 6); }
TEST_P(Lines, Norms) { check_statistics(6, 11); }
TEST_P(Lines, OtherMeasures) { check_statistics(11, every_statistic.size()); }
TEST_P(Lines, ExtremesOfEveryShape) { check_shapes(Type::u8, "min_max_index", false); }
TEST_P(Lines, ExactSumsOfEveryShape) { check_shapes(Type::i64, "sum", true); }
TEST_P(Lines, MomentsOfEveryShape) { check_shapes(Type::f32, "mean_stddev", true); }

TEST_P(Lines, TypedResultsAreVectors) {
  const Batch<f32> batch(2, {3, 2}, std::vector<f32>{1, 5, 3, 4, 2, 6, 0, 0, 1, 9, 9, 2}, stream());
  const auto [sums, best] = run(stream(), batch | sum<Along::columns>(), batch | max_index<Along::rows>());
  EXPECT_THAT(sums.to_host(stream()), ElementsAre(5, 7, 9, 9, 9, 3));
  EXPECT_THAT(best.value.to_host(stream()), ElementsAre(5, 6, 1, 9));
  EXPECT_THAT(best.index.to_host(stream()), ElementsAre(1, 2, 2, 0));
  const Image<f32> flat({3, 0}, stream());
  EXPECT_THAT(run(stream(), flat | sum<Along::columns>()).to_host(stream()), ElementsAre(0, 0, 0));
  EXPECT_EQ(run(stream(), flat | mean<Along::rows>()).length(), 0);
  EXPECT_THAT([&] { flat | mean<Along::columns>(); }, fails_with("at least one element"));
  EXPECT_THAT(
      [&] {
        apply(random_host(image_shape(Type::u8, 3, {4, 4})), "sum along=rows");
      },
      fails_with("one-channel"));
}

TEST_P(Statistics, ManyOnesAddUpExactly) {
  const Vector<u8> zeros(1 << 28, stream());
  EXPECT_THAT(run(stream(), ((zeros | convert<f32>()) + 1) | sum()).to_host(stream()), ElementsAre(1 << 28));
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

// Filters on a window's sums and ranks, and sliding windows of any size.
#include <algorithm>
#include <cmath>
#include <onepass/steps/local.hpp>

#include "windows.hpp"

namespace onepass::test {
namespace {

Number mean_of(const Window& window) { return sum_of(window) / window.size(); }

Number variance_of(Window window) {
  const Number mean = mean_of(window);
  for (Number& value : window) value = (value - mean) * (value - mean);
  return mean_of(window);
}

Number median_of(Window& window) {
  std::ranges::nth_element(window, window.begin() + std::ssize(window) / 2);
  return window[window.size() / 2];
}

Number own_pixel(const Window& window, const Placement& at) { return window[at.above * at.size.width + at.left]; }

Type sum_type(Type type) { return type == Type::f32 || size_of(type) <= 2 ? Type::f32 : Type::f64; }

class LocalFilters : public OverWindows {
 protected:
  using Reference = std::function<Number(Window&, const Placement&)>;

  /// `slack` is relative to the largest input.
  void agrees(const std::string& step, Size size, bool anchored, Number slack, const Reference& reference,
              Type (*result_type)(Type) = nullptr) {
    sweep(sized(step, size), size, anchored, [&](const Host& host, const auto& results, const Placement& at) {
      const Host exact = over_windows(host, at, [&](Window& window) { return reference(window, at); });
      const Type type = result_type != nullptr ? result_type(host.shape.type) : host.shape.type;
      EXPECT_TRUE(close_to(results[0], typed_as(type, exact), slack * largest_in(host)));
    });
  }

  void box_rounds_ties_to_even(Size size) {
    sweep(sized("box", size), size, true, [&](const Host& host, const auto& results, const Placement& at) {
      const Host means = over_windows(host, at, mean_of);
      const Type type = host.shape.type;
      EXPECT_TRUE(is_integer(type) ? same(results[0], rounded(type, means)) : close_to(results[0], means, 1e-5));
    });
  }

  void has_stddev(Size size) {
    agrees(
        "window_stddev", size, true, 0, [](Window& window, const auto&) { return std::sqrt(variance_of(window)); },
        sum_type);
  }

  void is_wiener(Size size) {
    agrees("wiener noise=2500", size, true, 0, [](Window& window, const Placement& at) {
      const Number kept = std::max<Number>(1 - 2500 / variance_of(window), 0);
      return mean_of(window) + kept * (own_pixel(window, at) - mean_of(window));
    });
  }

  void thresholds(Size size) {
    agrees(
        "adaptive_threshold delta=2.3 above=9 below=1", size, true, 0,
        [](Window& window, const Placement& at) { return own_pixel(window, at) > mean_of(window) - 2.3 ? 9 : 1; },
        [](Type) { return Type::u8; });
  }

  void is_bilateral(Size size, i64 step) {
    agrees(fmt::format("bilateral sigma_value=60 sigma_space=2 step={}", step), size, false, 1e-6,
           [&](Window& window, const Placement& at) {
             Window weights;
             for (i64 k = 0; k < std::ssize(window); ++k) {
               const i64 dx = k % size.width - at.left;
               const i64 dy = k / size.width - at.above;
               const Number exponent =
                   std::pow((window[k] - own_pixel(window, at)) / 60, 2) + (dx * dx + dy * dy) / 4.0;
               weights.push_back(dx % step == 0 && dy % step == 0 ? std::exp(-exponent / 2) : 0);
             }
             return std::inner_product(window.begin(), window.end(), weights.begin(), 0.0L) / sum_of(weights);
           });
  }

  void has_median(Size size) {
    sweep(sized("median", size), size, true, [](const Host& host, const auto& results, const Placement& at) {
      EXPECT_TRUE(same(results[0], over_windows(host, at, median_of)));
    });
  }
};
INSTANTIATE_ON_EACH_DEVICE(LocalFilters);

TEST_P(LocalFilters, OddBox) { box_rounds_ties_to_even({3, 5}); }
TEST_P(LocalFilters, EvenBox) { box_rounds_ties_to_even({2, 2}); }
TEST_P(LocalFilters, LargeBox) { box_rounds_ties_to_even({26, 17}); }
TEST_P(LocalFilters, SmallStddev) { has_stddev({4, 3}); }
TEST_P(LocalFilters, LargeStddev) { has_stddev({17, 16}); }
TEST_P(LocalFilters, SmallWiener) { is_wiener({3, 3}); }
TEST_P(LocalFilters, LargeWiener) { is_wiener({2, 17}); }
TEST_P(LocalFilters, SmallAdaptiveThreshold) { thresholds({5, 3}); }
TEST_P(LocalFilters, LargeAdaptiveThreshold) { thresholds({21, 3}); }
TEST_P(LocalFilters, SmallBilateral) { is_bilateral({3, 3}, 1); }
TEST_P(LocalFilters, WideBilateral) { is_bilateral({17, 1}, 1); }
TEST_P(LocalFilters, SteppedBilateral) { is_bilateral({11, 5}, 2); }
TEST_P(LocalFilters, ABilateralOfBytesTakesAnySigma) {
  const Host host = random_host(image_shape(Type::u8, 1, {70, 20}));
  for (const i64 side : {5, 9}) {
    const std::string step = sized("bilateral", {side, side});
    EXPECT_TRUE(same(apply(host, step + " sigma_value=1e-15 sigma_space=1e30"), host));
    EXPECT_TRUE(same(apply(host, step + " sigma_value=1e30 sigma_space=1e-15"), host));
    EXPECT_TRUE(
        same(apply(host, step + " sigma_value=1e30 sigma_space=1e30"), apply(host, sized("box", {side, side}))));
  }
}

TEST_P(LocalFilters, OddMedian) { has_median({3, 3}); }
TEST_P(LocalFilters, EvenMedian) { has_median({5, 4}); }
TEST_P(LocalFilters, MedianOfAChannelAtATime) { has_median({13, 3}); }
TEST_P(LocalFilters, LargeMedian) { has_median({17, 3}); }

TEST_P(LocalFilters, MediansOfBytesCrossTiles) {
  const Host host = random_host(image_shape(Type::u8, 1, {290, 85}));
  EXPECT_TRUE(
      same(apply(host, "median size=7 border=mirror"), over_windows(host, {{7, 7}, Border::mirror}, median_of)));
  EXPECT_TRUE(
      same(apply(host, "median size=[8,7] border=mirror"), over_windows(host, {{8, 7}, Border::mirror}, median_of)));
}

TEST_P(LocalFilters, MediansOfBytesCountAnyArea) {
  skip_gpu_compiles();
  int turn = 0;
  for (const auto& [size, image] :
       {std::pair<Size, Size>{{9, 7}, {150, 70}}, {{16, 16}, {9, 70}}, {{300, 220}, {3, 2}}}) {
    Shape shape = image_shape(turn == 1 ? Type::i8 : Type::u8, 2, image);
    shape.planar = turn == 1;
    const Host host = random_host(shape);
    const std::string step = fmt::format("{} border={} value=5", sized("median", size), border_words.at(turn));
    EXPECT_TRUE(same(apply(host, step), over_windows(host, {size, Border(turn++)}, median_of)));
  }
}

TEST_P(LocalFilters, WindowSum) {
  agrees(
      "window_sum", {4, 2}, true, 0, [](Window& window, const auto&) { return sum_of(window); }, sum_type);
  const Host host = row_of(Type::u8, {1, 200, 7});
  EXPECT_TRUE(same(apply(host, "window_sum size=[2,1] type=u8"), row_of(Type::u8, {2, 201, 207})));
  EXPECT_TRUE(same(apply(host, "window_sum size=[1,40] type=u8"), row_of(Type::u8, {40, 255, 255})));
}

TEST_P(LocalFilters, NanSortsLastInAMedian) {
  const Host host = row_of(Type::f32, {1, -not_a_number, 2, not_a_number, not_a_number});
  EXPECT_TRUE(
      same(apply(host, "median size=[3,1]"), row_of(Type::f32, {1, 2, not_a_number, not_a_number, not_a_number})));
}

TEST_P(LocalFilters, Unsharp) {
  const Window bell = {std::exp(-0.5L), 1, std::exp(-0.5L)};
  // The blur's own rounding shows in the result, times the amount.
  agrees("unsharp sigma=1 amount=0.75", {3, 1}, false, 0x1p-22, [&](Window& window, const auto&) {
    return window[1] +
           0.75 * (window[1] - std::inner_product(bell.begin(), bell.end(), window.begin(), 0.0L) / sum_of(bell));
  });
  EXPECT_TRUE(same(apply(row_of(Type::u8, {50, 54, 50, 50, 150, 50}), "unsharp sigma=1 size=3 threshold=40"),
                   row_of(Type::u8, {50, 54, 50, 50, 205, 50})));
}

TEST_P(LocalFilters, AFlatWindowHasNoDeviationHoweverBright) {
  skip_gpu_compiles();
  for (const Type type : {Type::u8, Type::u16}) {
    const Host host = row_of(type, Window(20, type == Type::u8 ? 253 : 65533));
    for (const char* size : {"13", "41"}) {
      EXPECT_THAT(apply(host, fmt::format("window_stddev size={}", size)).values, testing::Each(0));
      EXPECT_TRUE(same(apply(host, fmt::format("wiener noise=0 size={}", size)), host));
    }
  }
}

TEST_P(LocalFilters, TypedConstructorsAndErrors) {
  EXPECT_EQ(
      to_string(window_sum<i32>({3, 1}) | window_stddev(5) | wiener(3, 2.5) | unsharp(1, {.amount = 2}) |
                bilateral(5, 10, 2, {.step = 2}) | adaptive_threshold(9, {.delta = 4})),
      "window_sum size=[3,1] type=i32 | window_stddev size=5 | wiener size=3 noise=2.5 | unsharp sigma=1 amount=2 | "
      "bilateral size=5 sigma_value=10 sigma_space=2 step=2 | adaptive_threshold size=9 delta=4");
  const Image<i16, Rgb> image({8, 6}, stream());
  const std::tuple<Image<f32, Rgb>, Image<u8, Rgb>> results =
      run(stream(), image | window_stddev(3), image | adaptive_threshold(3));
  EXPECT_EQ(std::get<0>(results).size(), image.size());
  refuses("wiener size=3 noise=-1", "at least 0");
  refuses("bilateral size=4 sigma_value=1 sigma_space=1", "odd size");
  refuses("bilateral size=3 sigma_value=0 sigma_space=1", "sigma_value");
  refuses("adaptive_threshold size=3 above=256", "from 0 to 255");
  refuses("box size=99 border=constant value=-1", "that u8 holds");
}

}  // namespace
}  // namespace onepass::test

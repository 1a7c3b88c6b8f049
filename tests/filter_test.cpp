#include <algorithm>
#include <cmath>
#include <numeric>

#include "support.hpp"

namespace onepass::test {
namespace {
using Window = std::vector<Number>;

constexpr Number outside = 5;

/// `pick` gets each window in row-major order.
Host over_windows(const Host& host, Size size, Border border, const std::function<Number(Window&)>& pick) {
  return make_host(host.shape, [&](i64 x, i64 y, int c) {
    Window window;
    for (i64 row = 0; row < size.height; ++row) {
      for (i64 column = 0; column < size.width; ++column) {
        window.push_back(host.bordered(x + column - size.width / 2, y + row - size.height / 2, c, border, outside));
      }
    }
    return pick(window);
  });
}

Host correlated(const Host& host, Size size, Border border, const Window& kernel) {
  return over_windows(host, size, border, [&](Window& window) {
    return std::inner_product(window.begin(), window.end(), kernel.begin(), 0.0L);
  });
}

class Filters : public OnDevice {
 protected:
  using Check = std::function<void(const Host& host, const Host& actual, Size size, Border border)>;

  /// Each size on every type, with the channel counts and borders taking turns. The images cross a warp's strip and
  /// are lower than the largest windows.
  void sweep(const std::function<std::string(Size)>& steps, const std::vector<Size>& sizes, const Check& check) const {
    int turn = 0;
    for (const Size size : sizes) {
      for (const Host& host : hosts_of_all_types({size.width * size.height > 50 ? 29 : 531, 11}, turn % 4 + 1)) {
        const std::string text = fmt::format("{} border={} value=5", steps(size), border_words.at(++turn % 5));
        SCOPED_TRACE(text.substr(0, 200));
        check(host, apply(host, text), size, Border(turn % 5));
      }
    }
  }

  static auto sized(const std::string& step) {
    return [=](Size size) { return fmt::format("{} size=[{},{}]", step, size.width, size.height); };
  }
};
INSTANTIATE_ON_EACH_DEVICE(Filters);

TEST_P(Filters, Gaussian) {
  sweep(sized("gaussian sigma=[1.3,2]"), {{5, 3}, {19, 25}},
        [](const Host& host, const Host& actual, Size size, Border border) {
          const Host bell = make_host(image_shape(Type::f64, 1, size), [&](i64 x, i64 y, int) {
            const i64 dx = x - size.width / 2;
            const i64 dy = y - size.height / 2;
            return std::exp(-dx * dx / (2 * 1.3L * 1.3L) - dy * dy / 8.0L);
          });
          Window kernel = bell.values;
          for (Number& weight : kernel) weight /= std::accumulate(bell.values.begin(), bell.values.end(), 0.0L);
          EXPECT_TRUE(close_to(actual, correlated(host, size, border, kernel)));
        });
  const Host host = random_host(image_shape(Type::u8, 1, {30, 30}));
  EXPECT_TRUE(same(apply(host, "gaussian sigma=1.1"), apply(host, "gaussian sigma=1.1 size=9 border=replicate")));
}

TEST_P(Filters, BoxRoundsItsTiesToEven) {
  sweep(sized("box"), {{3, 5}, {2, 2}, {14, 15}, {26, 17}},
        [](const Host& host, const Host& actual, Size size, Border border) {
          Host means = over_windows(host, size, border, [](Window& window) {
            return std::accumulate(window.begin(), window.end(), 0.0L) / window.size();
          });
          EXPECT_TRUE(close_to(actual, means, is_integer(host.shape.type) ? 0 : 1e-5));
          if (!is_integer(host.shape.type)) return;
          for (Number& mean : means.values) mean = std::rint(mean);
          EXPECT_TRUE(same(actual, means));
        });
}

TEST_P(Filters, FilterCorrelates) {
  const auto kernel_of = [](Size size) {
    return make_host(image_shape(Type::f32, 1, size),
                     [&](i64 x, i64 y, int) { return ((3 * x + 5 * y) % 7 - 2) / (size.width > 9 ? 128.0L : 16); });
  };
  const auto steps = [&](Size size) {
    Operand matrix(kernel_of(size).values);
    matrix.columns = size.width;
    return to_string(AnyChain("filter", {{"kernel", matrix}}));
  };
  sweep(steps, {{4, 3}, {17, 6}}, [&](const Host& host, const Host& actual, Size size, Border border) {
    EXPECT_TRUE(close_to(actual, correlated(host, size, border, kernel_of(size).values)));
  });
  const Host host = random_host(image_shape(Type::u8, 3, {20, 9}));
  EXPECT_TRUE(same(apply(host, "filter kernel=@k", {{"k", kernel_of({4, 3})}}), apply(host, steps({4, 3}))));
}

TEST_P(Filters, Sharpen) {
  sweep([](Size) { return "sharpen"; }, {{3, 3}},
        [](const Host& host, const Host& actual, Size size, Border border) {
          Window kernel(9, -0.125);
          kernel[4] = 2;
          EXPECT_TRUE(close_to(actual, correlated(host, size, border, kernel)));
        });
}

TEST_P(Filters, GradientMagnitude) {
  for (const bool l1 : {true, false}) {
    sweep([&](Size) { return l1 ? "gradient_magnitude norm=l1" : "gradient_magnitude"; }, {{3, 3}},
          [&](const Host& host, const Host& actual, Size size, Border border) {
            const Host across = correlated(host, size, border, {-1, 0, 1, -2, 0, 2, -1, 0, 1});
            const Host down = correlated(host, size, border, {-1, -2, -1, 0, 0, 0, 1, 2, 1});
            Shape shape = host.shape;
            if (is_integer(shape.type))
              shape.type = size_of(shape.type) == 1 ? Type::i16 : size_of(shape.type) == 2 ? Type::i32 : Type::i64;
            EXPECT_TRUE(close_to(actual, make_host(shape, [&](i64 x, i64 y, int c) {
                                   return l1 ? std::abs(across.at(x, y, c)) + std::abs(down.at(x, y, c))
                                             : std::hypot(across.at(x, y, c), down.at(x, y, c));
                                 })));
          });
  }
}

TEST_P(Filters, DilateAndErode) {
  sweep(sized("dilate"), {{3, 4}, {1, 40}}, [](const Host& host, const Host& actual, Size size, Border border) {
    EXPECT_TRUE(
        same(actual, over_windows(host, size, border, [](Window& window) { return std::ranges::max(window); })));
  });
  sweep(sized("erode"), {{15, 2}, {18, 16}}, [](const Host& host, const Host& actual, Size size, Border border) {
    EXPECT_TRUE(
        same(actual, over_windows(host, size, border, [](Window& window) { return std::ranges::min(window); })));
  });
  const Host host = row_of(Type::f32, {not_a_number, not_a_number, -0.0, 0, -3});
  EXPECT_TRUE(same(apply(host, "dilate size=3"), row_of(Type::f32, {not_a_number, -0.0, 0, 0, 0})));
  EXPECT_TRUE(same(apply(host, "erode size=3"), row_of(Type::f32, {not_a_number, -0.0, -0.0, -3, -3})));
}

TEST_P(Filters, Median) {
  sweep(sized("median"), {{3, 3}, {5, 4}, {9, 8}}, [](const Host& host, const Host& actual, Size size, Border border) {
    EXPECT_TRUE(same(actual, over_windows(host, size, border, [](Window& window) {
                       std::ranges::sort(window);
                       return window[window.size() / 2];
                     })));
  });
  const Host host = row_of(Type::f32, {1, -not_a_number, 2, not_a_number, not_a_number});
  EXPECT_TRUE(
      same(apply(host, "median size=[3,1]"), row_of(Type::f32, {1, 2, not_a_number, not_a_number, not_a_number})));
}

TEST_P(Filters, AOnePixelImageSurvivesEveryBorder) {
  for (const char* border : {"replicate", "reflect", "mirror", "wrap"}) {
    EXPECT_THAT(apply(row_of(Type::u8, {42}),
                      fmt::format("gaussian sigma=1 border={0} | median size=3 | box size=31 border={0}", border))
                    .values,
                testing::ElementsAre(42));
  }
}

}  // namespace
}  // namespace onepass::test

// Linear filters and derivatives.
#include <cmath>
#include <onepass/steps/kernels.hpp>

#include "windows.hpp"

namespace onepass::test {
namespace {

class Filters : public OverWindows {
 protected:
  static Type slope_type(Type type) {
    return !is_integer(type) ? type : size_of(type) == 1 ? Type::i16 : size_of(type) == 2 ? Type::i32 : Type::i64;
  }

  void has_kernel(const std::string& step, const Window& kernel, Size size) {
    sweep(step, size, true, [&](const Host& host, const auto& results, const Placement& at) {
      EXPECT_TRUE(close_to(results[0], correlated(host, at, kernel)));
    });
  }

  void is_gaussian(Size size) {
    const Host bell = make_host(image_shape(Type::f64, 1, size), [&](i64 x, i64 y, int) {
      const i64 dx = x - size.width / 2;
      const i64 dy = y - size.height / 2;
      return std::exp(-dx * dx / (2 * 1.3L * 1.3L) - dy * dy / 8.0L);
    });
    const Window kernel = rounded(Type::f64, bell, sum_of(bell.values)).values;
    sweep(sized("gaussian sigma=[1.3,2]", size), size, false,
          [&](const Host& host, const auto& results, const auto& at) {
            EXPECT_TRUE(close_to(results[0], correlated(host, at, kernel)));
          });
  }

  static Host uneven_kernel(Type type, Size size, Number unit) {
    return make_host(image_shape(type, 1, size), [&](i64 x, i64 y, int) { return ((3 * x + 5 * y) % 7 - 2) * unit; });
  }
};
INSTANTIATE_ON_EACH_DEVICE(Filters);

TEST_P(Filters, SmallGaussian) {
  is_gaussian({5, 3});
  const Host host = random_host(image_shape(Type::u8, 1, {30, 30}));
  EXPECT_TRUE(same(apply(host, "gaussian sigma=1.1"), apply(host, "gaussian sigma=1.1 size=9 border=replicate")));
}

TEST_P(Filters, LargeGaussian) { is_gaussian({19, 25}); }

TEST_P(Filters, GaussianThatOnlyOneChannelUnrolls) { is_gaussian({43, 35}); }
TEST_P(Filters, GaussianTooWideToUnroll) { is_gaussian({45, 9}); }

TEST_P(Filters, SmallKernel) {
  const Window kernel = uneven_kernel(Type::f32, {4, 3}, 0x1p-4).values;
  has_kernel("filter kernel=" + rows_text(kernel, 4), kernel, {4, 3});
}

TEST_P(Filters, LargeKernel) {
  const Window kernel = uneven_kernel(Type::f32, {17, 6}, 0x1p-7).values;
  has_kernel("filter kernel=" + rows_text(kernel, 17), kernel, {17, 6});
}

TEST_P(Filters, SmallSeparableKernel) {
  has_kernel("separable_filter x=[1,-2,4,1] y=[3,0.5] divisor=16", outer_product({1, -2, 4, 1}, {3.0 / 16, 0.5 / 16}),
             {4, 2});
}

TEST_P(Filters, LargeSeparableKernel) {
  const Window down = uneven_kernel(Type::f32, {1, 18}, 0x1p-5).values;
  has_kernel("separable_filter y=" + rows_text(down, 18), down, {1, 18});
}

TEST_P(Filters, IntegerKernelsAreExactWhereverTheyAre) {
  skip_gpu_compiles();
  const Host host = random_host(image_shape(Type::u16, 2, {40, 9}));
  for (const Size size : {Size{3, 2}, Size{17, 1}}) {
    const Host kernel = uneven_kernel(Type::i32, size, 1001);
    const Host expected = rounded(Type::i32, correlated(host, {size}, kernel.values), 6);
    for (const std::string& source : {std::string("@k"), rows_text(kernel.values, size.width)})
      EXPECT_TRUE(same(apply(host, "filter divisor=6 type=i32 kernel=" + source, {{"k", kernel}}), expected));
  }
}

TEST_P(Filters, ADivisorRoundsTiesToEven) {
  skip_gpu_compiles();
  const Host host = random_host(image_shape(Type::u8, 1, {300, 9}));
  for (const int divisor : {6, 14, -110, 3000, 3, -45, 2999}) {
    EXPECT_TRUE(same(apply(host, fmt::format("filter kernel=[1,375,-25] type=i16 divisor={}", divisor)),
                     rounded(Type::i16, correlated(host, {{3, 1}}, {1, 375, -25}), divisor)));
  }
}

TEST_P(Filters, AnOddDivisorRoundsEverySumToTheNearest) {
  skip_gpu_compiles();
  // Each pair of pixels holds the two bytes of its place.
  const Host host =
      make_host(image_shape(Type::u8, 1, {512, 256}), [](i64 x, i64 y, int) { return x % 2 == 0 ? y : x / 2; });
  for (const int divisor : {3, 45, 8191, 32767}) {
    EXPECT_TRUE(same(apply(host, fmt::format("filter kernel=[8190,1] type=i32 divisor={}", divisor)),
                     rounded(Type::i32, correlated(host, {{2, 1}}, {8190, 1}), divisor)));
  }
}

TEST_P(Filters, ALoopReadsNothingPastItsWindow) {
  skip_gpu_compiles();
  const Host host =
      make_host(image_shape(Type::f32, 1, {40, 1}), [](i64 x, i64, int) { return x == 20 ? not_a_number : 1; });
  const Host expected = make_host(host.shape, [](i64 x, i64, int) { return std::abs(x - 20) <= 8 ? not_a_number : 1; });
  EXPECT_TRUE(same(apply(host, "filter divisor=17 kernel=" + rows_text(Window(17, 1), 17)), expected));
  EXPECT_TRUE(same(apply(host, "bilateral size=[17,3] sigma_value=1 sigma_space=9"), expected));
}

TEST_P(Filters, Sharpen) {
  Window kernel(9, -0.125);
  kernel[4] = 2;
  has_kernel("sharpen", kernel, {3, 3});
}

TEST_P(Filters, Derivative) {
  sweep("derivative x=1 y=2 size=5", {5, 5}, true, [&](const Host& host, const auto& results, const Placement& at) {
    const Host exact = correlated(host, at, outer_product({-1, -2, 0, 2, 1}, {1, 0, -2, 0, 1}));
    EXPECT_TRUE(close_to(results[0], typed_as(slope_type(host.shape.type), exact)));
  });
}

TEST_P(Filters, FixedKernels) {
  skip_gpu_compiles();
  Window high_pass(25, -1);
  high_pass[12] = 24;
  const Host host = random_host(image_shape(Type::u16, 1, {23, 9}));
  for (const auto& [step, kernel] : std::map<std::string, Window>{
           {"derivative x=1", {-1, 0, 1, -2, 0, 2, -1, 0, 1}},
           {"derivative y=1 kernel=scharr", {-3, -10, -3, 0, 0, 0, 3, 10, 3}},
           {"derivative x=2 kernel=prewitt", {1, -2, 1, 1, -2, 1, 1, -2, 1}},
           {"derivative y=1 size=7", outer_product({1, 6, 15, 20, 15, 6, 1}, {-1, -4, -5, 0, 5, 4, 1})},
           {"roberts diagonal=down", {-1, 0, 0, 0, 1, 0, 0, 0, 0}},
           {"roberts diagonal=up", {0, 0, -1, 0, 1, 0, 0, 0, 0}},
           {"laplace", {-1, -1, -1, -1, 8, -1, -1, -1, -1}},
           {"laplace size=5",
            {-1, -3, -4, -3, -1, -3, 0, 6, 0, -3, -4, 6, 20, 6, -4, -3, 0, 6, 0, -3, -1, -3, -4, -3, -1}},
           {"high_pass size=5", high_pass}}) {
    const i64 side = std::llrint(std::sqrt(kernel.size()));
    EXPECT_TRUE(same(apply(host, step), rounded(Type::i32, correlated(host, {{side, side}}, kernel)))) << step;
  }
  EXPECT_TRUE(
      same(apply(row_of(Type::u8, {0, 9, 200, 0}), "derivative x=1 type=u8"), row_of(Type::u8, {36, 255, 0, 0})));
}

Host paired(const Host& dx, const Host& dy, Number (*formula)(Number dx, Number dy)) {
  return make_host(dx.shape, [&](i64 x, i64 y, int c) { return formula(dx.at(x, y, c), dy.at(x, y, c)); });
}
Number length_of(Number dx, Number dy) { return std::hypot(dx, dy); }

TEST_P(Filters, GradientMagnitude) {
  for (const bool l1 : {true, false}) {
    sweep(l1 ? "gradient_magnitude norm=l1" : "gradient_magnitude", {3, 3}, false,
          [&](const Host& host, const auto& results, const Placement& at) {
            const Host exact =
                paired(correlated(host, at, {-1, 0, 1, -2, 0, 2, -1, 0, 1}),
                       correlated(host, at, {-1, -2, -1, 0, 0, 0, 1, 2, 1}),
                       l1 ? [](Number dx, Number dy) { return std::abs(dx) + std::abs(dy); } : length_of);
            EXPECT_TRUE(close_to(results[0], typed_as(slope_type(host.shape.type), exact)));
          });
  }
}

TEST_P(Filters, GradientHasFourParts) {
  sweep("gradient kernel=scharr", {3, 3}, true, [&](const Host& host, const auto& results, const Placement& at) {
    const Type type = slope_type(host.shape.type);
    const Host dx = typed_as(type, correlated(host, at, outer_product({-1, 0, 1}, {3, 10, 3})));
    const Host dy = typed_as(type, correlated(host, at, outer_product({3, 10, 3}, {-1, 0, 1})));
    EXPECT_TRUE(close_to(results[0], dx));
    EXPECT_TRUE(close_to(results[1], dy));
    EXPECT_TRUE(close_to(results[2], paired(dx, dy, length_of)));
    const Host angle = paired(dx, dy, [](Number x, Number y) { return std::atan2(y, x); });
    // Float slopes are rounded sums, which turns a short gradient a little.
    EXPECT_TRUE(close_to(results[3], typed_as(Type::f32, angle), is_integer(type) ? 0 : 1e-3));
  });
}

TEST_P(Filters, TheStrongestChannelGivesTheGradient) {
  skip_gpu_compiles();
  const Host host = random_host(image_shape(Type::u8, 3, {20, 9}));
  const std::vector<Host> each = parts(host, "gradient norm=l1 size=5");
  const std::vector<Host> strongest = parts(host, "gradient norm=l1 size=5 strongest=true");
  for (std::size_t part = 0; part < each.size(); ++part) {
    EXPECT_TRUE(same(strongest[part], make_host(strongest[part].shape, [&](i64 x, i64 y, int) {
                       const auto strength = [&](int c) { return each[2].at(x, y, c); };
                       return each[part].at(x, y, std::ranges::max({0, 1, 2}, {}, strength));
                     })));
  }
}

TEST_P(Filters, ComplexPixelsAreFilteredPartByPart) {
  skip_gpu_compiles();
  Host host = random_host(image_shape(Type::f32, 6, {30, 9}));
  host.shape.complex = true;
  for (const i64 side : {3, 19}) {
    const Placement at{{side, side}};
    EXPECT_TRUE(close_to(apply(host, sized("window_sum", at.size)), over_windows(host, at, sum_of)));
  }
  EXPECT_TRUE(close_to(apply(host, "filter kernel=[1,2,3]"), correlated(host, {{3, 1}}, {1, 2, 3})));
  EXPECT_THAT([&] { apply(host, "gradient"); }, fails_with("real elements"));
}

TEST_P(Filters, AOnePixelImageSurvivesEveryBorder) {
  skip_gpu_compiles();
  for (const char* border : {"replicate", "reflect", "mirror", "wrap"}) {
    EXPECT_THAT(apply(row_of(Type::u8, {42}),
                      fmt::format("gaussian sigma=1 border={0} | median size=3 | box size=31 border={0}", border))
                    .values,
                testing::ElementsAre(42));
  }
}

TEST_P(Filters, TypedConstructors) {
  const Image<u8, Rgb> image({8, 6}, stream());
  const Image<i16> kernel({3, 3}, stream());
  EXPECT_EQ(to_string(filter<f32>(Kernel::of({{1, 2}}, 3), {.anchor = {1, 0}}) |
                      filter(Kernel::separable({1, 2}, {3})) | filter(Kernel::on_device(kernel)) |
                      derivative(1, 0, {Smoothing::prewitt}) | roberts(Diagonal::up) | laplace<u8>(5) | high_pass()),
            "filter kernel=[[1,2]] divisor=3 type=f32 anchor=[1,0] | separable_filter x=[1,2] y=3 | "
            "filter kernel=@kernel | derivative x=1 kernel=prewitt | roberts diagonal=up | laplace size=5 type=u8 | "
            "high_pass");
  const Gradient<Image<i16, Rgb>> each = run(stream(), image | gradient());
  const Gradient<Image<f32>> one = run(stream(), image | strongest_gradient<f32>({.norm = Norm::l1}));
  EXPECT_EQ(each.angle.size(), one.dx.size());
  EXPECT_EQ(explain(image | gradient()).kernels, 1);
}

TEST_P(Filters, BadArgumentsAreRefused) {
  refuses("filter kernel=[1,2] anchor=[2,0]", "anchor inside the 2x1 window");
  refuses("filter kernel=[1,2] divisor=0", "divisor other than 0");
  refuses("filter kernel=@k", "one kernel with one channel", {{"k", random_host(image_shape(Type::u8, 2, {3, 3}))}});
  refuses("separable_filter x=[[1],[2]]", "list of numbers");
  refuses("derivative", "order above 0");
  refuses("derivative x=3", "from 0 to 2");
  refuses("gradient kernel=scharr size=5", "size of 3");
  refuses("laplace size=4", "3 or 5");
}

}  // namespace
}  // namespace onepass::test

#include <onepass/steps/transform.hpp>

#include "sampling.hpp"

namespace onepass::test {
namespace {
using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

ON_EACH_DEVICE(Transform);

Host resized_like(const Host& host, Size size, const std::function<Number(i64, i64, int)>& value) {
  return make_host(image_shape(host.shape.type, host.shape.channels, size), value);
}

TEST_P(Transform, FlipsAndQuarterTurnsMovePixelsExactly) {
  skip_gpu_compiles();
  for (const Host& host : hosts_of_all_types({71, 6}, 3)) {
    for (const std::string direction : {"horizontal", "vertical", "both"}) {
      EXPECT_TRUE(same(apply(host, "flip direction=" + direction), make_host(host.shape, [&](i64 x, i64 y, int c) {
                         return host.at(direction == "vertical" ? x : 70 - x, direction == "horizontal" ? y : 5 - y, c);
                       })));
    }
    EXPECT_TRUE(same(apply(host, "rotate angle=-270 expand=true"),
                     resized_like(host, {6, 71}, [&](i64 x, i64 y, int c) { return host.at(70 - y, x, c); })));
  }
  EXPECT_THAT(run(stream(), Vector<i32>({1, 2, 3}, stream()) | flip()).to_host(stream()), ElementsAre(3, 2, 1));
}

TEST_P(Transform, EachInterpolationShiftsScalesAndRotates) {
  skip_gpu_compiles();
  const std::array names{"nearest", "linear", "cubic", "lanczos", "bspline", "catmull_rom", "b05c03", "lagrange"};
  std::size_t turn = 0;
  for (const Host& host : hosts_of_all_types({19, 11}, 3)) {
    const std::string name = names.at(turn++ % names.size());
    const auto expect = [&](const std::string& steps, Size size, Border border, const auto& source) {
      EXPECT_TRUE(close_to(apply(host, fmt::format("{} interpolation={}", steps, name)),
                           resized_like(host, size,
                                        [&](i64 x, i64 y, int c) {
                                          const auto [column, row] = source(x, y);
                                          return sample(host, column, row, c, name, border);
                                        }),
                           size_of(host.shape.type) == 1 ? 0.01 : 0))
          << steps << " " << name;
    };
    expect("copy_subpixel x=-1.3 y=0.625 width=40", {40, 11}, Border::replicate, [](i64 x, i64 y) {
      return std::array{x - 1.3L, y + 0.625L};
    });
    expect("resize_by factor=[1.75,0.625] shift=[5.3,-0.2]", {39, 7}, Border::replicate, [](i64 x, i64 y) {
      return std::array{(x + 0.5L - 5.3) / 1.75 - 0.5, (y + 0.5L + 0.2) / 0.625 - 0.5};
    });
    expect("rotate angle=30 center=[4,2] shift=[0.3,3.1]", {19, 11}, Border::constant, [](i64 x, i64 y) {
      const Number cosine = std::sqrt(0.75L);
      return std::array{4 + cosine * (x - 4.3L) - (y - 5.1L) / 2, 2 + (x - 4.3L) / 2 + cosine * (y - 5.1L)};
    });
  }
}

TEST_P(Transform, TilesOfAResizeEqualTheWhole) {
  skip_gpu_compiles();
  const Host host = random_host(image_shape(Type::f32, 1, {90, 70}));
  const Image<f32> image(upload(host, stream()));
  for (const Interpolation interpolation : {Interpolation::lanczos, Interpolation::area, Interpolation::linear}) {
    const ResizeByOptions options{.shift = {0.4, 3}, .interpolation = interpolation, .antialias = true};
    const auto whole = run(stream(), image | resize_by({0.3, 1.6}, options));
    EXPECT_EQ(whole.size(), (Size{27, 115}));
    for (const Rect& tile : {Rect{0, 0, 9, 8}, Rect{11, 50, 6, 30}, Rect{20, 100, 7, 15}}) {
      const TileSource source = tile_source({90, 70}, tile, {0.3, 1.6}, options.shift, interpolation, true);
      EXPECT_LT(source.crop.width * source.crop.height, 90 * 70 / 3);
      const auto part =
          run(stream(), image.view(source.crop) |
                            resize_by({0.3, 1.6}, {source.shift, {tile.width, tile.height}, interpolation, true}));
      EXPECT_TRUE(close_to(download(part.array(), stream()), download(whole.view(tile).array(), stream())));
    }
  }
  EXPECT_EQ(resized_rect({3, 5, 24, 20}, {1.7, 1.3}, {2.3, -1.6}), (Rect{7, 5, 41, 26}));
}

TEST(Coordinates, QuadsBoundsAndMatricesAgree) {
  const Quad from = corners_of({2, 3, 10, 20});
  const Quad turned = warped(from, rotation_matrix(90, {}, {100, 200}));
  EXPECT_EQ(turned, (Quad{{{103, 198}, {103, 189}, {122, 189}, {122, 198}}}));
  EXPECT_THAT(bounds_of(turned), testing::FieldsAre(Coordinates{103, 189}, Coordinates{122, 198}));
  const Quad to{{{1, 0}, {30, 4}, {22, 19}, {-3, 25}}};
  const WarpMatrix matrix = perspective_between(from, to);
  for (std::size_t k = 0; k < 4; ++k) {
    EXPECT_THAT(warped(from[k], matrix), Pointwise(DoubleNear(1e-12), to[k]));
    EXPECT_THAT(warped(to[k], inverse_of(matrix)), Pointwise(DoubleNear(1e-12), from[k]));
    EXPECT_THAT(warped(from[k], affine_between(from, to)),
                Pointwise(DoubleNear(1e-12), k < 3 ? to[k] : Coordinates{-7, 15}));
  }
  EXPECT_THAT([&] { perspective_between(from, {{{0, 0}, {2, 0}, {2, 2}, {1, 1}}}); }, fails_with("on a line"));
  EXPECT_THAT([] { inverse_of({{1, 2, 0}, {2, 4, 0}}); }, fails_with("singular"));
}

TEST_P(Transform, QuadsPickTheirPixels) {
  skip_gpu_compiles();
  const Host host = make_host(image_shape(Type::f32, 2, {30, 20}), [](i64 x, i64 y, int c) { return c == 0 ? x : y; });
  EXPECT_TRUE(close_to(apply(host, "warp_quad from=[[3,2],[25,1],[20,15],[6,18]] width=2 height=2"),
                       {image_shape(Type::f32, 2, {2, 2}), {3, 2, 25, 1, 6, 18, 20, 15}}));
  const Image<f32, Channels<2>> image(upload(host, stream()));
  const auto sheared = warp_quad({{{3, 2}, {25, 1}, {20, 8}}}, corners_of({0, 0, 2, 2}),
                                 {.affine = true, .size = {2, 2}, .border = Border::replicate});
  EXPECT_TRUE(close_to(download(run(stream(), image | sheared).array(), stream()),
                       {image_shape(Type::f32, 2, {2, 2}), {3, 2, 25, 1, 0, 9, 20, 8}}));
}

TEST_P(Transform, MatricesOnTheDeviceServeOneItemEach) {
  skip_gpu_compiles();
  const Host host = random_host(image_shape(Type::u16, 2, {19, 11}));
  const std::vector<f64> entries{0.9, 0.2, -1, -0.3, 1.1, 2, 0.01, 0, 1, 0, 1.5, 2.2, -1, 0, 9, 0, 0.02, 1};
  const Image<u16, Channels<2>> image(upload(host, stream()));
  const Batch<u16, Channels<2>> warps =
      run(stream(), image | warp_perspective(Batch<f64>(2, {3, 3}, entries, stream())));
  const Image<f64> rows({9, 2}, entries, stream());
  const Array again =
      run(stream(), std::array{warps | AnyChain("warp_affine", {{"matrix", rows.view({0, 0, 6, 2})}})})[0];
  for (i64 item = 0; item < 2; ++item) {
    const auto row = [&](i64 k) { return std::vector(&entries[9 * item + 3 * k], &entries[9 * item + 3 * k] + 3); };
    EXPECT_TRUE(close_to(download(warps[item].array(), stream()),
                         download(run(stream(), image | warp_perspective({row(0), row(1), row(2)})).array(), stream()),
                         1));
    EXPECT_TRUE(close_to(download(again.item(item), stream()),
                         download(run(stream(), warps[item] | warp_affine({row(0), row(1)})).array(), stream()), 1));
  }
  const Image<f32> singular({3, 2}, stream());
  EXPECT_THAT(run(stream(), image | warp_affine(singular, {.value = 7})).to_host(stream()), testing::Each(7));
  EXPECT_THAT([&] { warps | warp_affine(Batch<f32>(3, {3, 2}, stream())); }, fails_with("each of 2 items, got 3"));
  EXPECT_THAT([&] { image | warp_perspective(singular); }, fails_with("3 rows of 3"));
}

TEST_P(Transform, PyramidsBlurWithTheBinomial) {
  skip_gpu_compiles();
  const auto weight = [](i64 offset) {
    return std::abs(offset) > 2 ? 0 : std::array{6, 4, 1}.at(std::abs(offset)) / 16.0L;
  };
  for (const Host& host : hosts_of_all_types({13, 8})) {
    const auto level = [&](Size size, i64 own, i64 source) {
      return resized_like(host, size, [&](i64 x, i64 y, int c) {
        Number sum = 0;
        for (i64 row = -2; row < 10; ++row) {
          for (i64 column = -2; column < 15; ++column) {
            sum += weight(source * column - own * x) * weight(source * row - own * y) *
                   host.bordered(column, row, c, Border::mirror, 0);
          }
        }
        return sum * source * source;
      });
    };
    EXPECT_TRUE(close_to(apply(host, "pyramid_down"), level({7, 4}, 2, 1)));
    EXPECT_TRUE(close_to(apply(host, "pyramid_up height=15"), level({26, 15}, 1, 2)));
  }
  const Image<f32> ramp({6, 1}, std::vector<f32>{0, 4, 8, 12, 16, 20}, stream());
  EXPECT_THAT(run(stream(), ramp | pyramid_down({.rate = 1.5, .kernel = {0, 0.5, 0.5}})).to_host(stream()),
              ElementsAre(2, 8, 14, 18));
  const Host flat = make_host(image_shape(Type::u8, 1, {9, 9}), [](i64, i64, int) { return 77; });
  for (const double rate : {1.1, 2.7, 10.0}) {
    EXPECT_THAT(apply(flat, fmt::format("pyramid_up rate={0} | pyramid_down rate={0}", rate)).values,
                testing::Each(77));
  }
}

TEST_P(Transform, TypedStepsGiveTheirSizesAndRefuseBadArguments) {
  const Image<u8, Rgb> image({40, 30}, stream());
  EXPECT_EQ(run(stream(), image | rotate(45, {.expand = true}) | copy_subpixel(0.5, 0) | pyramid_up()).size(),
            (Size{100, 100}));
  for (const auto& refusal : std::map<std::string, std::string>{{"rotate angle=3 expand=true center=0", "no center"},
                                                                {"resize_by factor=0.01", "at least one of 40"},
                                                                {"resize_by factor=-1", "at least one of 40"},
                                                                {"resize_by factor=2 shift=1e9", "source positions"},
                                                                {"copy_subpixel x=1e12", "x to be within"},
                                                                {"warp_quad", "expected the corners"},
                                                                {"warp_quad from=[[0,0],[1,0]]", "3 or 4 rows"},
                                                                {"warp_quad to=[[0,0],[1,1],[2,2]]", "on a line"},
                                                                {"pyramid_down rate=1", "rate above 1"},
                                                                {"pyramid_down kernel=[1,1]", "odd count"},
                                                                {"pyramid_down width=22", "at most 21x16"},
                                                                {"pyramid_up rate=4 kernel=[1]", "wide enough"}}) {
    EXPECT_THAT([&] { image | parse(refusal.first); }, fails_with(refusal.second));
  }
}

}  // namespace
}  // namespace onepass::test

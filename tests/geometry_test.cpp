#include <cmath>

#include "sampling.hpp"

namespace onepass::test {
namespace {
using testing::ElementsAre;

constexpr std::array<std::string_view, 4> interpolations{"nearest", "linear", "cubic", "lanczos"};

/// `weight(axis, result index, source index)`, normalised over the image.
Host weighted_mean(const Host& host, Size size, const std::function<Number(int, i64, i64)>& weight) {
  return make_host(image_shape(host.shape.type, host.shape.channels, size), [&](i64 x, i64 y, int c) {
    Number sum = 0;
    Number total = 0;
    for (i64 row = 0; row < host.shape.height; ++row) {
      const Number down = weight(1, y, row);
      for (i64 column = 0; down != 0 && column < host.shape.width; ++column) {
        sum += down * weight(0, x, column) * host.at(column, row, c);
        total += down * weight(0, x, column);
      }
    }
    return sum / total;
  });
}

ON_EACH_DEVICE(Geometry);

TEST_P(Geometry, CropPadAndTransposeMovePixelsExactly) {
  std::size_t turn = 0;
  for (const Host& host : hosts_of_all_types({71, 9}, 3)) {
    const auto shape = [&](Size size) { return image_shape(host.shape.type, host.shape.channels, size); };
    EXPECT_TRUE(same(apply(host, "crop x=3 y=2 width=65 height=5"),
                     make_host(shape({65, 5}), [&](i64 x, i64 y, int c) { return host.at(x + 3, y + 2, c); })));
    EXPECT_TRUE(same(apply(host, "transpose"),
                     make_host(shape({9, 71}), [&](i64 x, i64 y, int c) { return host.at(y, x, c); })));
    for (const std::size_t border : {std::size_t{1}, turn++ % 5}) {
      EXPECT_TRUE(same(
          apply(host, fmt::format("pad left=150 top=21 right=3 bottom=1 value=7 border={}", border_words.at(border))),
          make_host(shape({224, 31}),
                    [&](i64 x, i64 y, int c) { return host.bordered(x - 150, y - 21, c, Border(border), 7); })));
    }
  }
}

TEST_P(Geometry, ResizeSamplesPixelCentres) {
  int channels = 0;
  for (const std::string_view interpolation : interpolations) {
    for (const Host& host : hosts_of_all_types({23, 13}, ++channels)) {
      for (const Size size : {Size{149, 31}, Size{7, 5}}) {
        const Host expected =
            make_host(image_shape(host.shape.type, host.shape.channels, size), [&](i64 x, i64 y, int c) {
              return sample(host, (x + 0.5L) * 23 / size.width - 0.5, (y + 0.5L) * 13 / size.height - 0.5, c,
                            interpolation, Border::replicate);
            });
        EXPECT_TRUE(close_to(apply(host, fmt::format("resize width={} height={} interpolation={}", size.width,
                                                     size.height, interpolation)),
                             expected))
            << interpolation;
      }
    }
  }
}

TEST_P(Geometry, AreaAndAntialiasCoverTheWholeFootprint) {
  for (const Size from : {Size{41, 23}, Size{5000, 3}, Size{5, 4}}) {
    const Size to{9, 7};
    const std::array<Number, 2> step{1.0L * from.width / to.width, 1.0L * from.height / to.height};
    for (const Type type : {Type::u8, Type::f64}) {
      const Host host = random_host(image_shape(type, 2, from));
      EXPECT_TRUE(close_to(apply(host, "resize width=9 height=7 interpolation=area"),
                           weighted_mean(host, to,
                                         [&](int axis, i64 k, i64 source) {
                                           return std::max<Number>(
                                               0, std::min<Number>((k + 1) * step.at(axis), source + 1) -
                                                      std::max<Number>(k * step.at(axis), source));
                                         }),
                           type == Type::u8 ? 1e-3 : 1e-10));
      for (const std::string_view interpolation : std::span(interpolations).last(3)) {
        EXPECT_TRUE(close_to(
            apply(host, fmt::format("resize width=9 height=7 antialias=true interpolation={}", interpolation)),
            weighted_mean(host, to,
                          [&](int axis, i64 k, i64 source) {
                            return kernel_at(
                                interpolation,
                                (source + 0.5 - (k + 0.5) * step.at(axis)) / std::max<Number>(step.at(axis), 1), -0.5);
                          }),
            type == Type::u8 ? 1e-3 : 1e-10))
            << interpolation;
      }
    }
  }
}

TEST_P(Geometry, AlignmentsPlaceARamp) {
  const Host ramp = row_of(Type::f32, {0, 1, 2, 3});
  EXPECT_THAT(apply(ramp, "resize width=7 height=1 align=corners").values, ElementsAre(0, 0.5, 1, 1.5, 2, 2.5, 3));
  // Pillow's choices where a centre falls on an edge.
  EXPECT_THAT(apply(ramp, "resize width=2 height=1 interpolation=nearest").values, ElementsAre(1, 3));
  EXPECT_THAT(apply(ramp, "resize width=6 height=1 interpolation=nearest").values, ElementsAre(0, 1, 1, 2, 2, 3));
  EXPECT_THAT(apply(ramp, "resize width=2 height=1 align=npp").values, ElementsAre(0, 2));
  EXPECT_THAT(apply(ramp, "resize width=8 height=1 align=npp").values,
              ElementsAre(0, 0.25, 0.75, 1.25, 1.75, 2.25, 2.75, 3));
}

TEST_P(Geometry, APixelWithoutWeightDoesNotSpreadItsNaN) {
  const Host host = row_of(Type::f32, {1, not_a_number, 3, infinity, 5, 6, 7});
  for (const std::string_view interpolation : interpolations) {
    EXPECT_TRUE(same(apply(host, fmt::format("resize width=7 height=1 interpolation={}", interpolation)), host))
        << interpolation;
    EXPECT_TRUE(close_to(
        apply(host, fmt::format("warp_affine matrix=[[1,0,0],[0,1,0]] interpolation={}", interpolation)), host))
        << interpolation;
  }
}

TEST_P(Geometry, LetterboxCentresThePictureAndMapsBoxesBack) {
  const Host host = random_host(image_shape(Type::u8, 3, {192, 108}));
  const Host picture = apply(host, "resize width=64 height=36");
  EXPECT_TRUE(same(apply(host, "letterbox width=64 height=65"),
                   make_host(image_shape(Type::u8, 3, {64, 65}), [&](i64 x, i64 y, int c) {
                     return picture.bordered(x, y - 14, c, Border::constant, 114);
                   })));
  const LetterboxTransform transform({192, 108}, {64, 65});
  EXPECT_EQ(transform.picture(), (Rect{0, 14, 64, 36}));
  EXPECT_THAT(transform.to_source({8, 24, 16, 10}), testing::FieldsAre(24, 30, 48, 30));
  EXPECT_THAT(transform.to_letterboxed({24, 30, 48, 30}), testing::FieldsAre(8, 24, 16, 10));
  EXPECT_EQ(LetterboxTransform({1, 5000}, {64, 64}).picture(), (Rect{31, 0, 1, 64}));
}

TEST_P(Geometry, WarpsAndRemapSampleWhereTheySay) {
  std::size_t turn = 0;
  for (const Host& host : hosts_of_all_types({19, 11}, 3)) {
    const std::string_view interpolation = interpolations.at(++turn % 4);
    const std::string options =
        fmt::format("interpolation={} border={} value=9", interpolation, border_words.at(turn % 5));
    const Shape shape = image_shape(host.shape.type, host.shape.channels, {40, 17});
    const auto expect = [&](const Host& actual, const std::function<std::array<Number, 2>(i64, i64)>& source) {
      EXPECT_TRUE(close_to(actual,
                           make_host(shape,
                                     [&](i64 x, i64 y, int c) {
                                       return sample(host, source(x, y)[0], source(x, y)[1], c, interpolation,
                                                     Border(turn % 5), 9);
                                     }),
                           size_of(shape.type) == 1 ? 0.01 : 0))
          << options;
    };
    expect(apply(host, "warp_affine matrix=[[0,2,3.3],[-1.25,0,14.1]] width=40 height=17 " + options),
           [](i64 x, i64 y) {
             return std::array{(14.1L - y) / 1.25, (x - 3.3L) / 2};
           });
    expect(apply(host,
                 "warp_perspective matrix=[[0.7,0.2,-3.13],[-0.1,0.9,1.07],[0.011,0.02,1]] inverse=true width=40 "
                 "height=17 " +
                     options),
           [](i64 x, i64 y) {
             const Number w = 0.011L * x + 0.02L * y + 1;
             return std::array{(0.7L * x + 0.2L * y - 3.13L) / w, (0.9L * y - 0.1L * x + 1.07L) / w};
           });
    const Host columns = random_host(image_shape(Type::f32, 1, shape.size()), 5);
    const Host rows = random_host(columns.shape, 6);
    expect(apply(host, "remap x=@x y=@y " + options, {{"x", columns}, {"y", rows}}), [&](i64 x, i64 y) {
      return std::array{columns.at(x, y), rows.at(x, y)};
    });
  }
}

TEST_P(Geometry, WildCoordinatesAreOutside) {
  const Host wild = row_of(Type::f32, {not_a_number, infinity, -infinity, 3e9, -3e9});
  const Host host = make_host(image_shape(Type::u8, 1, {3, 3}), [](i64, i64, int) { return 50; });
  EXPECT_THAT(apply(host, "remap x=@m y=@m value=9", {{"m", wild}}).values, testing::Each(9));
  EXPECT_THAT(apply(host, "remap x=@m y=@m border=mirror interpolation=cubic", {{"m", wild}}).values,
              testing::Each(50));
}

TEST_P(Geometry, CropResizeEqualsCropThenResize) {
  const std::vector<Rect> rects{{3, 2, 20, 9}, {0, 0, 40, 30}, {39, 29, 1, 1}, {10, 5, 3, 24}};
  const Host boxes = make_host(image_shape(Type::f32, 1, {4, 4}), [&](i64 x, i64 y, int) {
    return std::array{rects[y].x, rects[y].y, rects[y].width, rects[y].height}.at(x);
  });
  for (const Host& host : hosts_of_all_types({40, 30}, 3)) {
    const Host crops = apply(host, "crop_resize boxes=@boxes width=16 height=8", {{"boxes", boxes}});
    ASSERT_EQ(crops.shape.items, 4);
    for (i64 item = 0; item < 4; ++item) {
      const Rect& rect = rects[item];
      const Host cut = make_host(image_shape(host.shape.type, host.shape.channels, {rect.width, rect.height}),
                                 [&](i64 x, i64 y, int c) { return host.at(rect.x + x, rect.y + y, c); });
      const Shape shape = image_shape(host.shape.type, host.shape.channels, {16, 8});
      EXPECT_TRUE(close_to(make_host(shape, [&](i64 x, i64 y, int c) { return crops.at(x, y, c, item); }),
                           make_host(shape, [&](i64 x, i64 y, int c) {
                             return sample(cut, (x + 0.5L) * rect.width / 16 - 0.5, (y + 0.5L) * rect.height / 8 - 0.5,
                                           c, "linear", Border::replicate);
                           })));
    }
  }
}

TEST_P(Geometry, CropResizeTakesAnyBoxes) {
  Host frames{image_shape(Type::u8, 1, {2, 1}), {10, 20, 30, 40}};
  frames.shape.batched = true;
  frames.shape.items = 2;
  const Host boxes{image_shape(Type::f32, 1, {5, 3}),
                   {1, 0.5, 0, 1, 1, 0, -50, -50, 10, 10, 7, not_a_number, infinity, -4, 3e9}};
  EXPECT_THAT(apply(frames, "crop_resize boxes=@b width=1 height=1", {{"b", boxes}}).values, ElementsAre(35, 10, 30));
  const Image<u8, Rgb> image({8, 8}, stream());
  EXPECT_EQ(run(stream(), image | crop_resize(upload_boxes({}, stream()), {4, 4})).items(), 0);
}

}  // namespace
}  // namespace onepass::test

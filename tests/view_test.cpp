// Views with any strides, complex pixels and alpha that is kept.
#include <complex>

#include "support.hpp"

namespace onepass::test {
namespace {

using testing::ElementsAre;

ON_EACH_DEVICE(Views);

TEST_P(Views, EverySkeletonReadsAndWritesStridedViews) {
  const Host host = random_host(image_shape(Type::u8, 3, {45, 1100}));
  const Array view = upload(host, stream()).every(43, 15, -3).transposed();
  const Host seen =
      make_host(image_shape(Type::u8, 3, {1100, 15}), [&](i64 x, i64 y, int c) { return host.at(43 - 3 * y, x, c); });
  EXPECT_TRUE(same(download(view, stream()), seen));
  for (const char* steps : {"divide value=3", "sharpen", "resize width=300 height=9 interpolation=cubic",
                            "median size=9", "sum", "histogram bins=5 low=0 high=256"}) {
    const Host expected = apply(seen, steps);
    Shape wide = expected.shape;
    wide.width *= 2;
    if (wide.form == Form::constant) wide.form = Form::vector;
    const Array spread = Array::zeros(wide, stream()).every(wide.width - 1, expected.shape.width, -2);
    const Array destination = spread.alias(expected.shape, spread.strides(), spread.data());
    run_into(stream(), std::array{destination}, std::array{AnyExpr(view) | parse(steps)});
    EXPECT_TRUE(same(download(destination, stream()), expected)) << steps;
  }
}

TEST_P(Views, ArraysThatAllLieByColumnsKeepTheirPositions) {
  const Image<i16> stored({2, 3}, std::vector<i16>{1, 2, 3, 0, 0, 6}, stream());
  const Image<i16> view(stored.array().transposed());
  const Image<i16> result({2, 3}, stream());
  run_into(stream(), Image<i16>(result.array().transposed()), view + view);
  EXPECT_THAT(result.to_host(stream()), ElementsAre(2, 4, 6, 0, 0, 12));
  EXPECT_THAT(run(stream(), view | min_index()).x.to_host(stream()), ElementsAre(2));
  EXPECT_THAT(run(stream(), view | sum()).to_host(stream()), ElementsAre(12));
}

TEST_P(Views, AChannelIsWrittenAlone) {
  const Image<u8, Rgb> image({2, 1}, std::vector<u8>{1, 2, 3, 4, 5, 6}, stream());
  run_into(stream(), image.channel(1), image.channel(0) + image.channel(2));
  EXPECT_THAT(image.to_host(stream()), ElementsAre(1, 4, 3, 4, 10, 6));
  const auto planes = run(stream(), image | planar());
  fill(stream(), planes.channel(2), 0);
  EXPECT_THAT(planes.to_host(stream()), ElementsAre(1, 4, 4, 10, 0, 0));
  EXPECT_THAT([&] { image.channel(3); }, fails_with("a channel below 3"));
}

TEST_P(Views, SlicesStepReverseAndCrossDevices) {
  const Vector<f32> all({0, 1, 2, 3, 4, 5}, stream());
  EXPECT_THAT(all.slice(1, 3, 2).slice(1, 2).to_host(stream()), ElementsAre(3, 5));
  copy_into(stream(), all, all.slice(5, 6, -1));
  EXPECT_THAT(all.to_host(stream()), ElementsAre(5, 4, 3, 2, 1, 0));
  const Stream cpu(Device::cpu());
  const Vector<f32> far(4, cpu);
  copy_into(stream(), far.slice(3, 2, -2), all.slice(0, 2, 3));
  EXPECT_THAT(far.to_host(cpu), ElementsAre(0, 2, 0, 5));
  EXPECT_THAT([&] { all.slice(1, 4, 2); }, fails_with("a slice inside 6 elements"));
  EXPECT_THAT([&] { all.slice(1, 2, 0); }, fails_with("a step other than 0"));
}

TEST_P(Views, ABroadcastViewIsReadButNeverWritten) {
  const Vector<i32> row({1, 2}, stream());
  const Array repeated = row.array().alias({Image<i32>::format, 2, 3}, {0, 4, 0}, row.data());
  EXPECT_THAT(Image<i32>(repeated).to_host(stream()), ElementsAre(1, 2, 1, 2, 1, 2));
  EXPECT_THAT([&] { fill(stream(), repeated, 7); }, fails_with("overlaps itself"));
}

TEST_P(Views, ComplexPixelsMoveWhole) {
  using Pixel = std::complex<float>;
  const Vector<Pixel> signal({{1, 2}, {3, 4}}, stream());
  EXPECT_THAT(signal.slice(1, 2, -1).to_host(stream()), ElementsAre(Pixel(3, 4), Pixel(1, 2)));
  for (const auto& [type, parts] : {std::pair(Type::i16, 6), std::pair(Type::f64, 8)}) {
    Shape shape = image_shape(type, parts, {37, 5});
    shape.complex = true;
    const Host host = random_host(shape);
    std::swap(shape.width, shape.height);
    EXPECT_TRUE(
        same(apply(host, "transpose"), make_host(shape, [&](i64 x, i64 y, int c) { return host.at(y, x, c); })));
    EXPECT_TRUE(same(apply(host, "resize width=37 height=5 interpolation=cubic"), host));
    EXPECT_THAT([&] { apply(host, "median size=3"); }, fails_with("expected real elements, got 37x5 complex"));
  }
}

TEST_P(Views, KeptAlphaPassesThroughColourStepsInOneKernel) {
  const Image<u8, KeepAlpha<Rgba>> image({2, 1}, std::vector<u8>{1, 2, 3, 40, 5, 6, 7, 80}, stream());
  const auto chain = add({10, 20, 30}) | add(image) | dilate(3);
  EXPECT_EQ(explain(image | chain).kernels, 1);
  EXPECT_THAT(run(stream(), image | chain).to_host(stream()), ElementsAre(20, 32, 44, 40, 20, 32, 44, 80));
  EXPECT_THAT(run(stream(), image | crop({1, 0, 1, 1})).to_host(stream()), ElementsAre(5, 6, 7, 80));
  EXPECT_THAT(run(stream(), image | sum()).to_host(stream()), ElementsAre(6, 8, 10));
  const Host rgba = random_host(image_shape(Type::u8, 4, {5, 3}));
  EXPECT_TRUE(same(apply(rgba, "keep_alpha | multiply value=0"),
                   make_host(rgba.shape, [&](i64 x, i64 y, int c) { return c == 3 ? rgba.at(x, y, 3) : 0; })));
  EXPECT_THAT([&] { apply(row_of(Type::u8, {1}), "keep_alpha"); }, fails_with("takes 4 channels"));
}

}  // namespace
}  // namespace onepass::test

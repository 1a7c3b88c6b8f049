#include "support.hpp"

namespace onepass::test {
namespace {
using testing::Each;
using testing::ElementsAre;

ON_EACH_DEVICE(Running);

TEST_P(Running, TypesFollowTheChain) {
  const Batch<u8, Bgr> frames(2, {8, 6}, stream());
  const auto to_tensor =
      letterbox({4, 4}, {.value = {1, 2, 3}}) | convert<f32>() | normalize(std::array{1, 1, 1}, 2) | planar();
  const Batch<f32, Planar<Bgr>> tensor = run(stream(), frames | to_tensor);
  EXPECT_EQ(tensor.size(), (Size{4, 4}));
  EXPECT_THAT(tensor[1].view({0, 2, 1, 2}).to_host(stream()), ElementsAre(-0.5, 0, -0.5, 0.5, -0.5, 1));

  const Vector<f32> a({1, 2, 3}, stream());
  const Constant<f64> energy = run(stream(), (a * a + 2 * a) | square() | sum());
  EXPECT_THAT(energy.to_host(stream()), ElementsAre(9 + 64 + 225));
  EXPECT_THAT(run(stream(), a.slice(1, 2) / a.slice(0, 2)).to_host(stream()), ElementsAre(2, 1.5));
  EXPECT_THAT([&] { return Image<u8>(a.array()); }, fails_with("got f32 vector of 3"));
}

TEST_P(Running, OverlapGivesWhatSeparateArraysGive) {
  const Host host = random_host(image_shape(Type::u8, 3, {700, 300}));
  for (const char* steps : {"add value=3", "gaussian sigma=1", "pad left=1 | crop x=0 y=0 width=690 height=290",
                            "box size=21 | add value=@self", "subtract value=@corner"}) {
    for (const i64 shift : {0, 3}) {
      const Array whole = upload(host, stream());
      const Array from = whole.view({0, 0, 690, 290});
      const Array to = whole.view({shift, shift, 690, 290});
      const AnyExpr corner = AnyExpr(from) | crop({5, 5, 1, 1}) | max_index();
      const std::array expr{AnyExpr(from) | parse(steps, [&](const std::string& name) {
                              return name == "self" ? from : corner.part("value");
                            })};
      const Host expected = download(run(stream(), expr)[0], stream());
      run_into(stream(), std::array{to}, expr);
      EXPECT_TRUE(same(download(to, stream()), expected)) << steps;
    }
  }
}

TEST_P(Running, AConstantMayLieInTheDestination) {
  const Vector<i32> values = run(stream(), Vector<i32>(300000, stream()) + 7);
  run_into(stream(), values, values - values.slice(0, 1));
  EXPECT_THAT(values.to_host(stream()), Each(0));
}

TEST_P(Running, TwoArraysCanSwap) {
  const Vector<u8> a({1, 2}, stream());
  const Vector<u8> b({3, 4}, stream());
  run_into(stream(), {a, b}, b, a);
  EXPECT_THAT(a.to_host(stream()), ElementsAre(3, 4));
  EXPECT_THAT(b.to_host(stream()), ElementsAre(1, 2));
  const Vector<u8> both(2, stream());
  run_into(stream(), {both, a, b}, a + b, b, a);  // one kernel, in place
  EXPECT_THAT(both.to_host(stream()), ElementsAre(4, 6));
  EXPECT_THAT(a.to_host(stream()), ElementsAre(1, 2));
  EXPECT_THAT(b.to_host(stream()), ElementsAre(3, 4));
  EXPECT_THAT([&] { run_into(stream(), {a, a}, b, b + 1); }, fails_with("overlap"));
}

TEST_P(Running, APreparedCallReadsItsInputsEachTime) {
  const Vector<i32> input({1, 2}, stream());
  const Constant<i32> gain({10}, stream());
  const auto scaled = prepare(stream(), input * gain);
  EXPECT_THAT(scaled.result().to_host(stream()), ElementsAre(0, 0));
  EXPECT_THAT(scaled(stream()).to_host(stream()), ElementsAre(10, 20));
  run_into(stream(), gain, gain + 1);
  EXPECT_THAT(scaled(stream()).to_host(stream()), ElementsAre(11, 22));

  const Vector<i32> other({3, 4}, stream());
  EXPECT_THAT(scaled(stream(), other).to_host(stream()), ElementsAre(33, 44));
  scaled.into(stream(), other, other);
  EXPECT_THAT(other.to_host(stream()), ElementsAre(33, 44));
  EXPECT_THAT([&] { scaled(stream(), Vector<i32>(3, stream())); },
              fails_with("expected the input to be i32 vector of 2"));
}

TEST_P(Running, ABatchMayExceedAGrid) {
  const auto totals = run(stream(), (Batch<u8>(70000, {3, 1}, stream()) + 2) | sum());
  EXPECT_THAT(totals.to_host(stream()), testing::AllOf(testing::SizeIs(70000), Each(6)));
}

TEST_P(Running, BadInputIsRefusedAndTheDestinationKept) {
  const Image<u8, Rgb> image({4, 3}, stream());
  const Image<u8, Rgb> destination = run(stream(), image + 9);
  const auto refused = [&](const AnyChain& chain, const std::string& words) {
    EXPECT_THAT([&] { run_into(stream(), std::array{destination.array()}, std::array{image | chain}); },
                fails_with(words));
  };
  refused(crop({3, 0, 2, 1}), "crop: expected a rectangle inside 4x3, got 2x1 at 3,0");
  refused(add({1, 2}), "add: expected value to be 1 number or one per channel (3), got 2");
  refused(add(Image<u8, Rgb>({4, 4}, stream())),
          "add: expected value to match the input (4x3 u8 image, 3 channels), got 4x4");
  refused(add(Image<u8, Bgr>({4, 3}, stream())), "BGR");
  refused(add(Image<f32, Rgb>({4, 3}, stream())), "f32");
  refused(add(Constant<u8, GrayAlpha>({1, 2}, stream())), "2 channels");
  refused(add(Batch<u8, Rgb>(2, {4, 3}, stream())), "as many items");
  refused(add(1, {.scale = 99}), "scale");
  refused(pad({.left = 1, .value = 300}), "pad: expected a value that u8 holds, got 300");
  refused(resize({0, 4}), "resize: expected width to be an integer from 1");
  refused(resize({max_image_side, max_image_side}, {Interpolation::cubic}), "over the limit");
  refused(warp_affine({{1, 2, 0}, {2, 4, 0}}), "singular");
  refused(gaussian(0), "sigma");
  refused(gaussian(1, {.size = 4}), "odd");
  refused(median(5000), "4095");
  refused(normalize(0, 0), "stddev");
  refused(histogram(4, 1, 1), "low");
  refused(min_index() | copy(), "a result with the parts value, x, y");
  refused(gray(), "expected the destination to be 4x3 u8 image, got 4x3 u8 image, 3 channels");
  EXPECT_THAT(destination.to_host(stream()), Each(9));

  EXPECT_THAT([&] { run(stream(), Image<u8>() + 1); }, fails_with("no storage"));
  EXPECT_THAT([&] { image.view({2, 2, 3, 1}); }, fails_with("inside"));
  EXPECT_THAT(
      [&] {
        return Image<u8>({2, 2}, std::vector<u8>(3), stream());
      },
      fails_with("has 4 elements, but the host data has 3"));
  EXPECT_THAT([&] { Image<u8>::borrow(image.data(), {4, 3}, 3, GetParam()); }, fails_with("pitch"));
}

TEST_P(Running, DevicesDoNotMix) {
  std::array<u8, 1> memory{};
  const Device elsewhere = GetParam() == Device::cpu() ? Device::cuda() : Device::cpu();
  EXPECT_THAT([&] { run(stream(), Vector<u8>::borrow(memory.data(), 1, elsewhere) + 1); },
              fails_with("is on " + to_string(elsewhere)));
}

TEST(Devices, AMissingGpuIsAnErrorNotAFallback) {
  EXPECT_THROW(Stream(Device::cuda(999)), Error);
  EXPECT_EQ(Device::parse("cuda:3"), Device::cuda(3));
  EXPECT_THROW(Device::parse("cuda:"), SyntaxError);
  EXPECT_EQ(devices().at(1).problem.empty(), has_gpu());
}

}  // namespace
}  // namespace onepass::test

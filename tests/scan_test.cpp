
#include "support.hpp"

namespace onepass::test {
namespace {
using testing::ElementsAre;

/// `distance` is the step to the previous value in the direction of the sum, which restarts every `period` values.
Host accumulated(Host host, Type type, i64 distance, i64 period) {
  host.shape.type = type;
  for (i64 k = 0; k < std::ssize(host.values); ++k)
    host.values[k] += k % period < distance ? 0 : host.values[k - distance];
  return host;
}

Host along_rows(const Host& host, Type type) {
  return accumulated(host, type, host.shape.channels, host.shape.width * host.shape.channels);
}

Host along_columns(const Host& host, Type type) {
  return accumulated(host, type, host.shape.width * host.shape.channels, host.shape.elements() / host.shape.items);
}

Host integral_of(const Host& host, Type type, bool squares) {
  const Size size{host.shape.width + 1, host.shape.height + 1};
  const Host padded = make_host(image_shape(type, host.shape.channels, size), [&](i64 x, i64 y, int c) {
    return x == 0 || y == 0 ? 0 : host.at(x - 1, y - 1, c) * (squares ? host.at(x - 1, y - 1, c) : 1);
  });
  return along_columns(along_rows(padded, type), type);
}

class Scans : public OnDevice {
 protected:
  void SetUp() override {
    OnDevice::SetUp();
    skip_gpu_compiles();
    allow_between_devices(1e-13);
  }
  void check(const Host& host) {
    const Host rows = apply(host, "running_sum");
    EXPECT_TRUE(close_to(rows, along_rows(host, rows.shape.type)));
    EXPECT_TRUE(close_to(apply(host, "running_sum along=columns"), along_columns(host, rows.shape.type)));
    if (host.shape.batched || host.shape.complex) return;
    const std::vector<Host> tables = parts(host, "integral_squares");
    for (const int k : {0, 1}) EXPECT_TRUE(close_to(tables[k], integral_of(host, tables[k].shape.type, k == 1)));
  }
  void check_types(Type first, Type last) {
    for (const Host& host : hosts_of_all_types({131, 163})) {
      if (host.shape.type >= first && host.shape.type <= last) check(host);
    }
  }
};
INSTANTIATE_ON_EACH_DEVICE(Scans);

TEST_P(Scans, SmallIntegers) { check_types(Type::u8, Type::i16); }
TEST_P(Scans, WideIntegers) { check_types(Type::u32, Type::i64); }
TEST_P(Scans, Floats) { check_types(Type::f16, Type::f64); }

TEST_P(Scans, EveryShape) {
  for (const Size size : {Size{1, 1}, {3, 6000}, {16, 17}, {1030, 35}, {20011, 3}})
    check(random_host(image_shape(Type::i16, 1, size)));
}

// On a GPU the sums of the bands above wait in the result, whose elements may be narrower than they are.
TEST_P(Scans, IntegralsOfWideImagesNeedNoScratch) {
  for (const Type type : {Type::u8, Type::i64}) {
    const Host host = random_host(image_shape(type, 1, {4301, 43}));
    EXPECT_TRUE(close_to(apply(host, "integral type=f32"), integral_of(host, Type::f32, false)));
  }
  const Image<u8> frame({3840, 2160}, stream());
  if (stream().device() != Device::cpu()) {
    EXPECT_EQ(prepare(stream(), frame | integral<i32>()).scratch_bytes(), 0);
  }
}

TEST_P(Scans, EveryLayout) {
  Shape shape = image_shape(Type::f32, 2, {9001, 5});
  shape.planar = true;
  check(random_host(shape));
  shape.planar = false;
  shape.complex = shape.batched = true;
  shape.items = 3;
  check(random_host(shape));
}

TEST_P(Scans, ALongVectorGivesTheSameBitsEachTime) {
  std::vector<f32> values(4500001);
  for (std::size_t k = 0; k < values.size(); ++k) values[k] = 1 / static_cast<f32>(k % 1001 + 1);
  const auto sums = Vector<f32>(values, stream()) | running_sum<f64>({.exclusive = true});
  const std::vector<f64> first = run(stream(), sums).to_host(stream());
  EXPECT_TRUE(first == run(stream(), sums).to_host(stream()));
  Number sum = 0;
  Number worst = 0;
  for (std::size_t k = 0; k < values.size(); sum += values[k++]) worst = std::max(worst, std::abs(first[k] - sum));
  EXPECT_LE(worst, 1e-12 * sum);
}

TEST_P(Scans, OverflowIsRefusedUnlessAskedFor) {
  const Vector<i32> large({0x7fffffff, 1, 5}, stream());
  EXPECT_THAT([&] { large | running_sum<i32>(); }, fails_with("a sum of 3 i32 elements may overflow i32"));
  EXPECT_THAT(run(stream(), large | running_sum()).to_host(stream()), ElementsAre(0x7fffffff, 0x80000000, 0x80000005));
  EXPECT_THAT(run(stream(), large | running_sum<i32>({.wrap = true})).to_host(stream()),
              ElementsAre(0x7fffffff, -0x7fffffff - 1, -0x7ffffffb));
  EXPECT_THAT(apply(row_of(Type::i64, {0x1p62, 0x1p62, 0x1p62, -0x1p63}), "running_sum").values,
              ElementsAre(0x1p62, 0x1p63L - 1, 0x1p63L - 1, 0x1p62));
  const Image<u8> frame({3840, 2160}, stream());
  EXPECT_NO_THROW(frame | integral<i32>());
  EXPECT_THAT([&] { (frame | integral_squares<i32, i32>()); }, fails_with("u8 squares may overflow i32"));
  EXPECT_THAT([&] { frame | convert<f32>() | integral<i64>(); }, fails_with("f32 or f64 for f32 elements"));
  EXPECT_THAT([&] { frame | integral<u16>(); }, fails_with("u32, i32, i64, f32 or f64"));
}

TEST_P(Scans, ViewsAndEmptyVectors) {
  const Image<u8> image({3, 2}, std::vector<u8>{1, 2, 3, 4, 5, 6}, stream());
  const auto [sum, squares] = run(stream(), image.view({1, 0, 2, 2}) | integral_squares<f32>());
  EXPECT_THAT(sum.to_host(stream()), ElementsAre(0, 0, 0, 0, 2, 5, 0, 7, 16));
  EXPECT_THAT(squares.to_host(stream()), ElementsAre(0, 0, 0, 0, 4, 13, 0, 29, 74));
  EXPECT_THAT(run(stream(), image | running_sum<u32>({.along = Along::columns, .exclusive = true})).to_host(stream()),
              ElementsAre(0, 0, 0, 1, 2, 3));
  const Vector<f32> values({1, 2, 3}, stream());
  run_into(stream(), values, values.slice(2, 3, -1) | running_sum());
  EXPECT_THAT(values.to_host(stream()), ElementsAre(3, 5, 6));
  EXPECT_EQ(run(stream(), Vector<f32>(0, stream()) | running_sum()).length(), 0);
}

class LongVectors : public OnDevice {};
INSTANTIATE_ON_GPU(LongVectors);

TEST_P(LongVectors, PositionsPass32Bits) {
  constexpr i64 length = (i64{1} << 31) + 1001;
  const auto of = [&](const auto& expr) { return run(stream(), expr).to_host(stream()); };
  const Vector<i8> values = run(stream(), Vector<i8>(length, stream()) + 1);
  run_into(stream(), values.slice(length - 7, 1), values.slice(length - 7, 1) - 3);
  EXPECT_THAT(of(values | sum()), ElementsAre(length - 3));
  EXPECT_THAT(of(values | dot(values)), ElementsAre(length + 3));
  EXPECT_THAT(of(values | zero_crossings()), ElementsAre(2));
  EXPECT_THAT(of(values | histogram_edges({-5, 0, 5})), ElementsAre(1, length - 1));
  EXPECT_THAT(run(stream(), values | min_index()).x.to_host(stream()), ElementsAre(length - 7));
  EXPECT_THAT(run(stream(), values | running_sum<u32>({.wrap = true})).slice(length - 1, 1).to_host(stream()),
              ElementsAre(length - 3));
}

ON_EACH_DEVICE(Contrast);

TEST_P(Contrast, EachChannelAndItemIsMeasuredAlone) {
  const auto of = [&](const auto& expr) { return run(stream(), expr).to_host(stream()); };
  const Batch<i8, GrayAlpha> batch(2, {3, 1}, std::vector<i8>{-10, 7, 0, 7, 40, 7, 1, 9, 2, -9, 3, -9}, stream());
  EXPECT_THAT(of(batch | auto_contrast({.low = 0, .high = 100})),
              ElementsAre(0, 7, 20, 7, 100, 7, 0, 100, 50, 0, 100, 0));
  EXPECT_THAT(of(batch | equalize()), ElementsAre(-128, 7, 0, 7, 127, 7, -128, 127, 0, -128, 127, -128));
  EXPECT_THAT(of(batch | otsu()), ElementsAre(0, -128, 1, -9));

  const Vector<u16> values({10, 20, 1000, 1020, 60000}, stream());
  const Vector<u8> mask({1, 1, 1, 1, 0}, stream());
  EXPECT_THAT(of(values | compare(values | otsu({.mask = mask}), When::greater)), ElementsAre(0, 0, 255, 255, 255));
  EXPECT_THAT(of(values | equalize({.mask = mask})), ElementsAre(0, 21845, 43690, 65535, 65535));
  EXPECT_THAT(of(Vector<f32>({2, 3, 6}, stream()) | auto_contrast()), ElementsAre(0, 0.25, 1));
  EXPECT_THAT([&] { values | convert<f32>() | equalize(); }, fails_with("equalize: expected 8- or 16-bit integers"));
}

}  // namespace
}  // namespace onepass::test

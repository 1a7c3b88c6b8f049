#include <cmath>

#include "base/element.hpp"
#include "support.hpp"

namespace onepass::test {
namespace {
using testing::ElementsAre;

/// Rounds by the definition of each format.
Number nearest(Type type, Number value) {
  if (is_integer(type)) return std::isnan(value) ? 0 : std::clamp(std::rint(value), lowest_of(type), highest_of(type));
  if (!std::isfinite(value) || value == 0) return value;
  const int digits = type == Type::f16 ? 11 : type == Type::bf16 ? 8 : type == Type::f32 ? 24 : 53;
  const int top = type == Type::f16 ? 15 : type == Type::f64 ? 1023 : 127;
  const int unit = std::max(std::ilogb(value), 1 - top) - digits + 1;
  const Number rounded = std::ldexp(std::rint(std::ldexp(value, -unit)), unit);
  return std::abs(rounded) >= std::ldexp(1.0L, top + 1) ? std::copysign(infinity, value) : rounded;
}

ON_EACH_DEVICE(Convert);

TEST_P(Convert, EveryPairOfTypesRoundsOnceAndSaturates) {
  std::vector<Number> values{
      not_a_number,         infinity, 0, 0.5, 1.5, 2.5, 1e-7, 1e-40, 65519.99, 65520, 1e300, 1 + 0x1p-11 + 0x1p-40,
      0x1p62L + 0x1p54L + 1};
  for (const int bits : {7, 8, 15, 16, 24, 31, 32, 53, 63}) {
    for (const Number offset : {-1.5, -1.0, -0.5, 0.0, 1.0}) values.push_back(std::ldexp(1.0L, bits) + offset);
  }
  for (std::size_t k = 0, count = values.size(); k < count; ++k) values.push_back(-values[k]);
  for (const Type from : all_types) {
    const Shape shape = image_shape(from, 1, {std::ssize(values), 1});
    const Host host =
        make_host(shape, [&](i64 x, i64, int) { return nearest(from, values[x]) + (is_integer(from) ? 0.0L : -0.0L); });
    for (const Type to : all_types) {
      EXPECT_TRUE(same(
          apply(host, fmt::format("convert type={}", name_of(to))),
          make_host(image_shape(to, 1, shape.size()), [&](i64 x, i64, int) { return nearest(to, host.at(x, 0)); })))
          << "from " << name_of(from);
    }
  }
}

TEST_P(Convert, NormalizeGivesFloats) {
  for (const Host& host : hosts_of_all_types({21, 4}, 2)) {
    Shape shape = host.shape;
    if (is_integer(shape.type)) shape.type = size_of(shape.type) <= 2 ? Type::f32 : Type::f64;
    EXPECT_TRUE(close_to(apply(host, "normalize mean=12.5 stddev=3"),
                         make_host(shape, [&](i64 x, i64 y, int c) { return (host.at(x, y, c) - 12.5) / 3; })));
  }
}

TEST_P(Convert, LayoutsKeepTheValues) {
  for (const Host& host : hosts_of_all_types({35, 3}, 3)) {
    const Host planes = apply(host, "copy | planar");
    EXPECT_TRUE(planes.shape.planar);
    EXPECT_TRUE(same(planes, host));
    EXPECT_TRUE(same(apply(planes, "packed"), host));
  }
  const Image<u8, Rgb> image({2, 1}, std::vector<u8>{1, 2, 3, 4, 5, 6}, stream());
  EXPECT_THAT(run(stream(), image | planar()).to_host(stream()), ElementsAre(1, 4, 2, 5, 3, 6));
}

ON_EACH_DEVICE(Colour);

TEST_P(Colour, GrayWeighsTheNamedChannels) {
  for (Host host : hosts_of_all_types({50, 6}, 3)) {
    const bool bgr = host.shape.channels == 4;
    host.shape.order = bgr ? Order::bgr : Order::unnamed;
    EXPECT_TRUE(close_to(
        apply(host, "gray"), make_host(image_shape(host.shape.type, 1, host.shape.size()), [&](i64 x, i64 y, int) {
          if (host.shape.channels < 3) return host.at(x, y);
          return 0.299L * host.at(x, y, bgr ? 2 : 0) + 0.587L * host.at(x, y, 1) + 0.114L * host.at(x, y, bgr ? 0 : 2);
        })));
  }
}

TEST_P(Colour, Nv12FollowsTheStandards) {
  const Host frame = random_host(image_shape(Type::u8, 1, {38, 15}));
  const Host luma = make_host(image_shape(Type::u8, 1, {37, 9}), [&](i64 x, i64 y, int) { return frame.at(x, y); });
  const Host chroma =
      make_host(image_shape(Type::u8, 2, {19, 5}), [&](i64 x, i64 y, int c) { return frame.at(2 * x + c, 10 + y); });
  const std::map<std::string, std::array<Number, 4>> matrices{{"bt601", {1.402, 0.344136, 0.714136, 1.772}},
                                                              {"bt709", {1.5748, 0.187324, 0.468124, 1.8556}},
                                                              {"bt2020", {1.4746, 0.164553, 0.571353, 1.8814}}};
  for (const auto& matrix : matrices) {
    for (const bool limited : {false, true}) {
      const auto rgb = [&](i64 x, i64 y, int c) {
        const Number level = limited ? (frame.at(x, y) - 16) * 255 / 219 : frame.at(x, y);
        const Number u = (chroma.at(x / 2, y / 2, 0) - 128) * (limited ? 255.0 / 224 : 1);
        const Number v = (chroma.at(x / 2, y / 2, 1) - 128) * (limited ? 255.0 / 224 : 1);
        const auto& k = matrix.second;
        return level + (c == 0 ? k[0] * v : c == 1 ? -k[1] * u - k[2] * v : k[3] * u);
      };
      const std::string steps = fmt::format("from_nv12 matrix={} range={}", matrix.first, limited ? "limited" : "full");
      EXPECT_TRUE(close_to(apply(frame, steps), make_host(image_shape(Type::u8, 3, {38, 10}), rgb), 1e-3)) << steps;
      EXPECT_TRUE(close_to(apply(luma, steps + " chroma=@uv", {{"uv", chroma}}),
                           make_host(image_shape(Type::u8, 3, {37, 9}), rgb), 1e-3));
    }
  }
}

TEST_P(Colour, Nv12SpansEachTypesRange) {
  for (const Type type : {Type::u16, Type::i32, Type::f32}) {
    const Number white = is_integer(type) ? highest_of(type) : 1;
    const Number code = is_integer(type) ? (white + 1) / 256 : 1.0 / 255;
    const Host frame = make_host(image_shape(type, 1, {2, 3}), [&](i64 x, i64 y, int) {
      return code * (y == 2 ? 128 : x == 0 ? 16 : 235);
    });
    EXPECT_TRUE(close_to(apply(frame, "from_nv12 matrix=bt709 range=limited"),
                         make_host(image_shape(type, 3, {2, 2}), [&](i64 x, i64, int) { return x * white; })));
  }
}

// A GPU's compiler can turn these into an illegal instruction.
TEST_P(Convert, RectifiedValuesBecomeBytes) {
  for (const Type type : {Type::u8, Type::i16, Type::f32}) {
    const Host host = random_host(image_shape(type, 3, {37, 5}));
    const Host expected = make_host(image_shape(Type::u8, 3, {37, 5}), [&](i64 x, i64 y, int c) {
      return std::clamp<Number>(std::rint(host.at(x, y, c)), 0, 255);
    });
    for (const std::string before : {"relu", "relu | relu", "relu | dilate size=1", "relu | rotate angle=0"})
      EXPECT_TRUE(same(apply(host, before + " | convert type=u8"), expected)) << before << " of " << name_of(type);
  }
}

}  // namespace
}  // namespace onepass::test

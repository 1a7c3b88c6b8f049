// Channels, masks, thresholds, ranges and alpha.
#include <cmath>

#include "support.hpp"

namespace onepass::test {
namespace {
using testing::ElementsAre;

ON_EACH_DEVICE(Channel);

Host pixel_of(Type type, const std::vector<Number>& values) {
  return {image_shape(type, static_cast<int>(values.size()), {1, 1}), values};
}

TEST_P(Channel, ChannelsMoveInEveryType) {
  skip_gpu_compiles();
  for (Host host : hosts_of_all_types({19, 3})) {
    host.shape.planar = size_of(host.shape.type) == 4;
    const int last = host.shape.channels - 1;
    const auto picked = [&](const std::vector<int>& sources) {
      return make_host(image_shape(host.shape.type, static_cast<int>(sources.size()), host.shape.size()),
                       [&](i64 x, i64 y, int c) { return sources[c] < 0 ? 7 : host.at(x, y, sources[c]); });
    };
    const Host swapped = apply(host, fmt::format("swap_channels sources=[{},-1,0] value=7", last));
    EXPECT_TRUE(same(swapped, picked({last, -1, 0})));
    EXPECT_EQ(swapped.shape.planar, host.shape.planar);
    EXPECT_TRUE(same(
        apply(host,
              fmt::format(
                  "extract_channel index={} | duplicate_channel | insert_channel index=1 value=@b | merge second=7",
                  last),
              {{"b", picked({0})}}),
        picked({last, 0, last, -1})));
    const std::vector<Host> planes = parts(host, "split");
    ASSERT_EQ(planes.size(), host.shape.channels);
    for (int c = 0; c <= last; ++c) EXPECT_TRUE(same(planes[c], picked({c})));
  }
  EXPECT_THAT(
      apply(pixel_of(Type::i16, {1, 2, 3, 4}), "as_complex | swap_channels sources=[1,-1,0] value=[8,9]").values,
      ElementsAre(3, 4, 8, 9, 1, 2));
}

TEST_P(Channel, TypedStepsTrackTheLayout) {
  skip_gpu_compiles();
  const Image<u8, Rgb> photo({2, 1}, std::vector<u8>{200, 0, 0, 1, 2, 3}, stream());
  const auto get = [&](const auto& expr) { return run(stream(), expr).to_host(stream()); };
  EXPECT_EQ(get(photo | swap_channels<Bgr>({2, 1, 0}) | gray()), get(photo | gray()));
  const auto [red, green, blue] = run(stream(), photo | planar() | split());
  const Image<u8, Bgra> merged = run(stream(), blue | merge<Bgra>(green, red, 51));
  EXPECT_THAT(merged.to_host(stream()), ElementsAre(0, 0, 200, 51, 3, 2, 1, 51));
  EXPECT_THAT(get(merged | keep_alpha() | add(1) | premultiply(51) | keep_alpha<false>() | add(1)),
              ElementsAre(1, 1, 41, 52, 2, 2, 1, 52));
  EXPECT_THAT(get(photo | extract_channel(2) | duplicate_channel() | insert_channel(0, 9)),
              ElementsAre(9, 0, 0, 9, 3, 3));
  EXPECT_THAT(get(merged | composite({0, 0, 0, 255})), ElementsAre(0, 0, 40, 255, 1, 0, 0, 255));
  run_into(stream(), photo, photo | add(5) | where(blue, photo));
  EXPECT_THAT(photo.to_host(stream()), ElementsAre(200, 0, 0, 6, 7, 8));
  EXPECT_EQ(to_string(clamp(1, 2, {.above = 3}) | scale_range<u8>({.source = {0, 2}}) | color_key(0, 1)),
            "clamp low=1 high=2 above=3 | scale_range type=u8 source=[0,2] | color_key key=0 replacement=1");
}

TEST_P(Channel, SelectionsFollowTheirDefinitions) {
  skip_gpu_compiles();
  for (const Host& a : hosts_of_all_types({33, 4})) {
    const Host b = random_host(a.shape, 40);
    const Host mask = make_host(image_shape(Type::f32, 1, a.shape.size()), [](i64 x, i64, int) { return x % 3 - 1; });
    const auto check = [&](const std::string& steps, Number (*exact)(Number, Number, Number)) {
      EXPECT_TRUE(same(
          apply(a, steps, {{"b", b}, {"mask", mask}}),
          make_host(a.shape, [&](i64 x, i64 y, int c) { return exact(a.at(x, y, c), b.at(x, y, c), mask.at(x, y)); })))
          << steps;
    };
    check("where mask=@mask otherwise=@b", [](Number x, Number y, Number m) { return m != 0 ? x : y; });
    check("minimum value=@b", [](Number x, Number y, Number) { return std::min(x, y); });
    check("maximum value=@b", [](Number x, Number y, Number) { return std::max(x, y); });
    check("binarize value=@b", [](Number x, Number y, Number) -> Number { return x > y ? 1 : 0; });
    check("threshold value=@b when=less replacement=3", [](Number x, Number y, Number) { return x < y ? 3 : x; });
    check("clamp low=20 high=90 below=100",
          [](Number x, Number, Number) { return x < 20 ? 100 : std::min<Number>(x, 90); });
  }
  for (const Type type : {Type::u8, Type::i32, Type::i64, Type::f32}) {
    EXPECT_THAT(apply(row_of(type, {7, 8, 12, 13}), "compare value=10 when=equal tolerance=2").values,
                ElementsAre(0, 255, 255, 0));
  }
  EXPECT_THAT(
      apply(row_of(Type::f32, {infinity, 1, not_a_number}), "compare value=inf when=not_equal tolerance=1").values,
      ElementsAre(0, 255, 255));
  EXPECT_THAT(apply({image_shape(Type::u8, 2, {2, 1}), {1, 2, 1, 3}}, "color_key key=[1,2] replacement=9").values,
              ElementsAre(9, 9, 1, 3));
}

TEST_P(Channel, RangesAndAccumulationsMixTypes) {
  skip_gpu_compiles();
  const Host bytes = row_of(Type::u8, {0, 51, 255});
  EXPECT_THAT(apply(bytes, "scale_range type=u16").values, ElementsAre(0, 13107, 65535));
  EXPECT_THAT(apply(bytes, "scale_range type=i32").values, ElementsAre(-0x1p31, -1288490189, 0x1p31 - 1));
  EXPECT_TRUE(close_to(apply(bytes, "scale_range type=f32 target=[1,-1]"), row_of(Type::f32, {1, 0.6, -1})));
  EXPECT_THAT(apply(row_of(Type::f32, {-1, 0.2, 1, 2}), "scale_range type=u8").values, ElementsAre(0, 51, 255, 255));
  const Host all = make_host(image_shape(Type::u16, 1, {256, 256}), [](i64 x, i64 y, int) { return 256 * y + x; });
  EXPECT_TRUE(same(apply(all, "scale_range type=u8"),
                   make_host(image_shape(Type::u8, 1, {256, 256}),
                             [&](i64 x, i64 y, int) { return std::rint(all.at(x, y) / 257); })));
  const Host totals = row_of(Type::f32, {4, 8, 0.5});
  EXPECT_THAT(apply(totals, "add_product value=@b", {{"b", bytes}}).values, ElementsAre(4, 2609, 65025.5));
  EXPECT_THAT(apply(totals, "add_product value=@b factor=0.5", {{"b", bytes}}).values, ElementsAre(4, 33.5, 128));
  EXPECT_THAT(apply(totals, "add_weighted value=@b weight=0.25", {{"b", bytes}}).values, ElementsAre(3, 18.75, 64.125));
  EXPECT_THAT(apply(bytes, "add_weighted value=@b weight=0.5", {{"b", totals}}).values, ElementsAre(2, 30, 128));
}

TEST_P(Channel, CompositingFollowsPorterAndDuff) {
  skip_gpu_compiles();
  // Whether each layer shows where it is alone, and then whether each shows where they overlap.
  const std::vector<std::pair<std::string, std::array<int, 4>>> modes{{"over", {1, 1, 1, 0}}, {"in", {0, 0, 1, 0}},
                                                                      {"out", {1, 0, 0, 0}},  {"atop", {0, 1, 1, 0}},
                                                                      {"xor", {1, 1, 0, 0}},  {"plus", {1, 1, 1, 1}}};
  for (const Type type : {Type::u8, Type::f32}) {
    const Number full = type == Type::u8 ? 255 : 1;
    const auto layer = [&](unsigned seed) {
      const Host bytes = random_host(image_shape(Type::u8, 4, {40, 3}), seed);
      return make_host(image_shape(type, 4, {40, 3}),
                       [&](i64 x, i64 y, int c) { return stored(type, x == 0 ? 0 : bytes.at(x, y, c) * full / 255); });
    };
    const Host a = layer(1);
    const Host b = layer(2);
    for (const auto& mode : modes) {
      for (const std::string colours : {"straight", "premultiplied", "to_premultiplied"}) {
        const Host expected = make_host(a.shape, [&](i64 x, i64 y, int c) {
          const auto [only_a, only_b, both_a, both_b] = mode.second;
          const Number p = a.at(x, y, 3) / full;
          const Number q = b.at(x, y, 3) / full;
          const Number of_a = only_a * (1 - q) + both_a * q;
          const Number of_b = only_b * (1 - p) + both_b * p;
          const Number alpha = std::min<Number>(p * of_a + q * of_b, 1);
          if (c == 3) return alpha * full;
          if (colours == "premultiplied") return a.at(x, y, c) * of_a + b.at(x, y, c) * of_b;
          const Number sum = a.at(x, y, c) * p * of_a + b.at(x, y, c) * q * of_b;
          return colours != "straight" ? sum : alpha == 0 ? 0 : sum / alpha;
        });
        const std::string steps = fmt::format("composite background=@b mode={} colours={}", mode.first, colours);
        EXPECT_TRUE(close_to(apply(a, steps, {{"b", b}}), expected)) << steps;
      }
    }
    EXPECT_TRUE(close_to(apply(a, "premultiply"), make_host(a.shape, [&](i64 x, i64 y, int c) {
                           return a.at(x, y, c) * (c == 3 ? 1 : a.at(x, y, 3) / full);
                         })));
  }
  EXPECT_THAT(apply({image_shape(Type::u8, 2, {2, 1}), {20, 51, 9, 0}}, "unpremultiply").values,
              ElementsAre(100, 51, 0, 0));
  EXPECT_THAT(
      apply(pixel_of(Type::u8, {100, 200, 0}), "composite background=50 alpha=@b", {{"b", row_of(Type::u8, {51})}})
          .values,
      ElementsAre(60, 80, 40));
  EXPECT_THAT(apply(row_of(Type::u8, {100, 200}), "composite background=50 alpha=51 key=200").values,
              ElementsAre(60, 50));
}

TEST_P(Channel, MistakesAreNamed) {
  const auto refused = [&](const std::string& steps, const std::string& words) {
    const Operands operands{
        {"wide", row_of(Type::u8, {1, 2})}, {"real", row_of(Type::f32, {1})}, {"pair", pixel_of(Type::u8, {1, 2})}};
    EXPECT_THAT([&] { apply(pixel_of(Type::u8, {1, 2, 3}), steps, operands); }, fails_with(words)) << steps;
  };
  refused("swap_channels sources=[0,3]", "from -1 to 2");
  refused("swap_channels sources=[0,0,0,0,0]", "at most 4 channels");
  refused("extract_channel index=3", "from 0 to 2");
  refused("duplicate_channel", "expected one channel");
  refused("merge second=@pair", "at most 4 channels");
  refused("merge second=@real", "the input's type");
  refused("where mask=@wide", "the size of the input");
  refused("where mask=@pair", "one channel or the input's 3");
  refused("clamp low=5 high=[9,4,9]", "at most high");
  refused("compare value=1 when=less tolerance=1", "when=equal");
  refused("scale_range source=[1,1]", "two different numbers");
  refused("premultiply", "2 or 4 channels");
  refused("composite background=0 alpha=256", "from 0 to 255");
}

}  // namespace
}  // namespace onepass::test

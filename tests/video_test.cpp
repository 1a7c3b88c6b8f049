#include <atomic>
#include <numeric>
#include <thread>

#include "base/element.hpp"
#include "support.hpp"

namespace onepass::test {
namespace {
using testing::ElementsAre;
using testing::ElementsAreArray;

ON_EACH_DEVICE(Video);

/// The pixels that share a chroma sample, from each format's definition.
const std::map<std::string, Size> blocks{
    {"nv12", {2, 2}}, {"nv21", {2, 2}}, {"nv16", {2, 1}}, {"nv11", {4, 1}}, {"p010", {2, 2}}, {"p016", {2, 2}},
    {"p210", {2, 1}}, {"p216", {2, 1}}, {"i420", {2, 2}}, {"yv12", {2, 2}}, {"i422", {2, 1}}, {"yv16", {2, 1}},
    {"i444", {1, 1}}, {"i411", {4, 1}}, {"yuyv", {2, 1}}, {"uyvy", {2, 1}}, {"yvyu", {2, 1}}, {"yuv444", {1, 1}},
    {"uyvp", {2, 1}}, {"v210", {2, 1}}, {"y410", {1, 1}}};

/// Channels 1 and 2 averaged over blocks, with the edge repeated.
Host block_means(const Host& host, Size block) {
  return make_host(host.shape, [&](i64 x, i64 y, int c) {
    Number sum = 0;
    for (i64 k = 0; k < block.width * block.height; ++k) {
      sum += host.bordered(x - x % block.width + k % block.width, y - y % block.height + k / block.width, c,
                           Border::replicate, 0);
    }
    return c == 0 ? host.at(x, y) : sum / (block.width * block.height);
  });
}

TEST_P(Video, EachFormatLaysItsSamplesOutAsDefined) {
  skip_gpu_compiles();
  // Y counts from 1; U and V count from 100 and 200, by 2 along a row and by 20 down.
  const Host source = make_host(image_shape(Type::u8, 3, {4, 2}), [](i64 x, i64 y, int c) {
    return c == 0 ? 1 + x + 4 * y : i64{100} * c + 2 * x + 20 * y;
  });
  const auto laid_out = [&](const std::string& format) {
    return apply(source, "convert_yuv from=yuv444 to=" + format).values;
  };
  const std::map<std::string, std::vector<Number>> after_luma{
      {"nv12", {111, 211, 115, 215}},
      {"nv21", {211, 111, 215, 115}},
      {"i420", {111, 115, 211, 215}},
      {"yv12", {211, 215, 111, 115}},
      {"nv11", {103, 203, 123, 223}},
      {"i411", {103, 123, 203, 223}},
      {"nv16", {101, 201, 105, 205, 121, 221, 125, 225}},
      {"i422", {101, 105, 121, 125, 201, 205, 221, 225}},
      {"yv16", {201, 205, 221, 225, 101, 105, 121, 125}},
      {"i444", {100, 102, 104, 106, 120, 122, 124, 126, 200, 202, 204, 206, 220, 222, 224, 226}}};
  for (const auto& [format, chroma] : after_luma) {
    std::vector<Number> expected{1, 2, 3, 4, 5, 6, 7, 8};
    expected.insert(expected.end(), chroma.begin(), chroma.end());
    EXPECT_THAT(laid_out(format), ElementsAreArray(expected)) << format;
  }
  const auto starts = [&](const std::string& format, const std::vector<Number>& expected) {
    std::vector<Number> values = laid_out(format);
    values.resize(expected.size());
    EXPECT_THAT(values, ElementsAreArray(expected)) << format;
  };
  starts("yuyv", {1, 101, 2, 201, 3, 105, 4, 205, 5});
  starts("uyvy", {101, 1, 201, 2, 105, 3, 205, 4, 121});
  starts("yvyu", {1, 201, 2, 101, 3, 205, 4, 105, 5});
  starts("p010", {256, 512, 768, 1024, 1280, 1536, 1792, 2048, 111 << 8, 211 << 8});
  starts("y410", {400U | 4U << 10 | 800U << 20 | 3U << 30, 408U | 8U << 10 | 808U << 20 | 3U << 30});
  starts("v210", {404 | 4 << 10 | 804 << 20, 8 | 420 << 10 | 12 << 20});
  // 404, 4, 804 and 8 are 0110010100 0000000100 1100100100 0000001000.
  starts("uyvp", {0b01100101, 0b00000000, 0b01001100, 0b10010000, 0b00001000, 0b01101001});
  EXPECT_EQ(std::ssize(laid_out("v210")), 2 * 32);
}

TEST_P(Video, EachFormatKeepsLumaAndAveragesChromaAtAnySize) {
  skip_gpu_compiles();
  ASSERT_EQ(blocks.size(), yuv_layouts.size());
  for (const auto& [format, block] : blocks) {
    for (const Size size : {Size{53, 7}, Size{100, 6}}) {
      const Host host = random_host(image_shape(Type::u16, 3, size));
      const std::string steps =
          fmt::format("convert_yuv from=yuv444 to={0} planes={1} | convert_yuv from={0} to=yuv444 width={2}", format,
                      size.width % 2 == 1, size.width);
      const bool ten_bits = format.ends_with("10") || format == "uyvp";
      Host expected = block_means(host, block);
      for (Number& value : expected.values) value = ten_bits ? std::min<Number>(value, 1023 * 64) : value;
      EXPECT_TRUE(close_to(apply(host, steps), expected, ten_bits ? 32 : 0)) << steps;
    }
  }
}

TEST_P(Video, RepackingEqualsGoingThroughFullResolution) {
  skip_gpu_compiles();
  const Host host = random_host(image_shape(Type::u8, 3, {24, 6}));
  for (const auto& [from, to] : {std::pair{"nv12", "i411"},
                                 {"i411", "yv12"},
                                 {"yuyv", "nv21"},
                                 {"nv11", "uyvy"},
                                 {"i420", "v210"},
                                 {"uyvp", "p010"},
                                 {"yv16", "nv11"},
                                 {"y410", "i420"}}) {
    const std::string made = fmt::format("convert_yuv from=yuv444 to={0} | convert_yuv from={0} to=", from);
    EXPECT_TRUE(same(apply(host, made + to), apply(host, made + "yuv444 | convert_yuv from=yuv444 to=" + to)))
        << made << to;
  }
}

TEST_P(Video, EncodingFollowsTheStandardsAndDecodingUndoesIt) {
  skip_gpu_compiles();
  const Host rgb = random_host(image_shape(Type::u8, 3, {37, 5}));
  const std::map<std::string, std::array<Number, 2>> shares{
      {"bt601", {0.299, 0.114}}, {"bt709", {0.2126, 0.0722}}, {"bt2020", {0.2627, 0.0593}}};
  // Black, and the excursions of Y, U and V.
  const std::map<std::string, std::array<Number, 4>> ranges{{"limited", {16, 219, 224, 224}},
                                                            {"full", {0, 255, 255, 255}},
                                                            {"studio", {0, 255, 255 * 224.0 / 219, 255 * 224.0 / 219}},
                                                            {"analog", {0, 255, 255 * 0.872, 255 * 1.23}}};
  for (const auto& matrix : shares) {
    for (const auto& range : ranges) {
      const Host yuv = make_host(rgb.shape, [&](i64 x, i64 y, int c) {
        const auto [red, blue] = matrix.second;
        const Number luma = (red * rgb.at(x, y, 0) + (1 - red - blue) * rgb.at(x, y, 1) + blue * rgb.at(x, y, 2)) / 255;
        const Number difference =
            c == 1 ? (rgb.at(x, y, 2) / 255 - luma) / (1 - blue) : (rgb.at(x, y, 0) / 255 - luma) / (1 - red);
        return c == 0 ? range.second[0] + range.second[1] * luma : 128 + range.second.at(c + 1) * difference / 2;
      });
      const std::string colours = fmt::format(" matrix={} range={}", matrix.first, range.first);
      EXPECT_TRUE(
          close_to(apply(rgb, "to_yuv format=i420 planes=true" + colours + " | convert_yuv from=i420 to=yuv444"),
                   block_means(yuv, {2, 2})))
          << colours;
      EXPECT_TRUE(close_to(
          apply(rgb, fmt::format("to_yuv format=i444 type=f32{0} | from_yuv format=i444 type=u8{0}", colours)), rgb));
    }
  }
}

TEST_P(Video, WhiteAndBlackSpanEachDepth) {
  skip_gpu_compiles();
  for (const Type type : all_types) {
    const Host rgb = make_host(image_shape(type, 3, {2, 1}),
                               [&](i64 x, i64, int) { return x * (is_integer(type) ? highest_of(type) : 1); });
    EXPECT_THAT(apply(rgb, "to_yuv format=p210 matrix=bt2020 range=limited").values,
                ElementsAre(64 << 6, 940 << 6, 512 << 6, 512 << 6));
    EXPECT_THAT(apply(rgb, "to_yuv format=p210 matrix=bt2020 range=full").values,
                ElementsAre(0, 1023 << 6, 512 << 6, 512 << 6));
    for (const std::string format : {"p210", "uyvp"}) {
      EXPECT_TRUE(close_to(apply(rgb, fmt::format("to_yuv {0} | from_yuv {0} type={1}",
                                                  "matrix=bt709 range=full format=" + format, name_of(type))),
                           rgb))
          << name_of(type);
    }
  }
}

TEST_P(Video, TypedFramesBorrowPitchedPlanes) {
  const Image<u8> memory({16, 7}, stream());
  const auto released = std::make_shared<std::atomic<int>>(0);
  const auto own = YuvColours::custom({{1, 0, 0, 0}, {0, 1, 0, 10}, {0, 0, 1, 20}});
  {
    const auto frame = Frame<YuvFormat::yv12>::borrow(
        {3, 3}, {{{memory.data(), 16}, {memory.data() + 48, 16}, {memory.data() + 80, 8}}}, GetParam(),
        [released] { ++*released; });
    run_into(stream(), frame, Image<u8, Bgr>({3, 3}, stream()) | fill({3, 2, 1}) | to_yuv<YuvFormat::yv12>(own));
    EXPECT_THAT(frame.u.to_host(stream()), ElementsAre(12, 12, 12, 12));
    EXPECT_THAT(memory.view({0, 3, 3, 1}).to_host(stream()), ElementsAre(23, 23, 0));
    const Frame<YuvFormat::p010> deep = run(stream(), frame | convert_yuv<YuvFormat::yv12, YuvFormat::p010>());
    EXPECT_EQ(deep.chroma.size(), (Size{2, 2}));
    const Image<u8, Bgra> back = run(stream(), frame | (from_yuv<YuvFormat::yv12, Bgra>(own) | crop({2, 2, 1, 1})));
    EXPECT_THAT(back.to_host(stream()), ElementsAre(43, 22, 1, 255));
    EXPECT_EQ(*released, 0);
  }
  // The release comes from the callback thread.
  for (int wait = 0; wait < 5000 && *released == 0; ++wait) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  EXPECT_EQ(*released, 1);

  const YuvColours hd(YuvMatrix::bt709, YuvRange::limited);
  const Batch<u8, Rgb> pictures(2, {5, 3}, stream());
  EXPECT_EQ(explain(pictures | to_yuv<YuvFormat::i420>(hd)).kernels, 2);
  const Batch<f32, Rgb> floats =
      run(stream(), pictures | to_yuv<YuvFormat::yuyv>(hd) | from_yuv<YuvFormat::yuyv, Rgb, f32>(hd, 5));
  EXPECT_EQ(floats.size(), (Size{5, 3}));
  EXPECT_EQ(
      explain(Frame<YuvFormat::i422>({9, 9}, stream()) | from_yuv<YuvFormat::i422>(hd) | letterbox({4, 4})).kernels, 1);
}

TEST_P(Video, AnEvenFrameOfHalvedChromaTakesOnePass) {
  const Host picture = random_host(image_shape(Type::u8, 3, {70, 6}));
  const AnyExpr input(upload(picture, stream()));
  for (const std::string target : {"nv12", "nv12 planes=true", "i420 planes=true", "p010"}) {
    const AnyExpr frame = input | parse("to_yuv matrix=bt709 range=limited format=" + target);
    EXPECT_EQ(explain(std::array{frame}).kernels, 1) << target;
  }
  // Into a view that skips columns, and with a statistic of the same frame.
  const AnyExpr frame = input | parse("to_yuv matrix=bt709 range=limited format=nv12");
  const Host expected = evaluate({frame | parse("copy")})[0];
  const Array spaced = Array::zeros(image_shape(Type::u8, 1, {140, 9}), stream()).every(0, 70, 2);
  run_into(stream(), std::array{spaced}, std::array{frame});
  EXPECT_TRUE(same(download(spaced, stream()), expected));
  const std::vector<Host> both = evaluate({frame, frame | parse("sum")});
  EXPECT_TRUE(same(both[0], expected));
  EXPECT_EQ(both[1].values[0], std::reduce(expected.values.begin(), expected.values.end()));
}

TEST_P(Video, BadFramesAreRefused) {
  const auto refused = [&](Type type, int channels, Size size, const std::string& steps, const std::string& words) {
    const Host host = random_host(image_shape(type, channels, size));
    EXPECT_THAT([&] { apply(host, steps, {{"same", host}}); }, fails_with(words));
  };
  const std::string decode = "from_yuv matrix=bt601 range=full format=";
  refused(Type::u8, 1, {4, 6}, "from_yuv format=nv12 matrix=bt601", "expected a range");
  refused(Type::u8, 1, {4, 6}, "from_yuv format=nv12 matrix=custom", "takes coefficients");
  refused(Type::u8, 1, {4, 6}, "from_yuv format=nv12 matrix=custom coefficients=[1,2]", "3 rows of 4");
  refused(Type::u8, 1, {4, 7}, decode + "nv12", "h * 3 / 2 rows");
  refused(Type::u8, 1, {6, 6}, decode + "i411", "multiples of 4x2");
  refused(Type::u8, 1, {4, 6}, decode + "p010", "u16 elements");
  refused(Type::u8, 1, {4, 6}, decode + "yuyv", "two-channel");
  refused(Type::u8, 2, {5, 6}, decode + "yuyv", "whole pairs");
  refused(Type::u8, 1, {10, 6}, decode + "uyvp width=5", "at most the 4 pixels");
  refused(Type::u32, 1, {32, 6}, decode + "v210", "frame's width");
  refused(Type::u8, 1, {4, 6}, decode + "i420 u=@same", "planes of i420 (y, u, v)");
  refused(Type::u8, 1, {4, 6}, decode + "i420 u=@same v=@same", "u to be 2x3");
  refused(Type::u8, 3, {5, 6}, "to_yuv matrix=bt601 range=full format=nv12", "separate planes");
  refused(Type::u8, 3, {4, 6}, "mean_stddev | " + decode + "nv12", "planes of nv12");
}

}  // namespace
}  // namespace onepass::test

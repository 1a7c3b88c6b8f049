// Rows long enough for the CPU's quick paths: whole vectors, chains that work in an array's own memory, and picks.
#include <fmt/format.h>
#include <hwy/targets.h>

#include <numeric>

#include "plan/plan.hpp"
#include "plan/recompute.hpp"
#include "windows.hpp"

namespace onepass::test {
namespace {

/// ONEPASS_TEST_SIMD=avx512, avx2 or portable runs any test as a processor with no more than that would.
const bool limits_simd = [] {
  const char* name = std::getenv("ONEPASS_TEST_SIMD");
  if (name == nullptr) return false;
  const std::map<std::string, std::int64_t> best{{"avx512", HWY_AVX3}, {"avx2", HWY_AVX2}, {"portable", HWY_EMU128}};
  // Better targets have lower bits.
  hwy::SetSupportedTargetsForTest(hwy::SupportedTargets() & -best.at(name));
  return true;
}();

class Strips : public OnDevice {
 protected:
  Strips() { skip_gpu_compiles(); }

  static std::vector<Host> hosts(Size size) {
    std::vector<Host> all;
    for (const Type type : {Type::u8, Type::i16, Type::f32}) {
      for (const int channels : {1, 2, 3, 4}) all.push_back(random_host(image_shape(type, channels, size)));
    }
    all.push_back(random_host(image_shape(Type::f64, 3, size)));
    for (const Type type : {Type::u8, Type::f32}) {
      Shape planes = image_shape(type, 3, size);
      planes.planar = true;
      all.push_back(random_host(planes));
    }
    return all;
  }

  /// Checks a step that moves pixels alone, and before one that takes their channels apart.
  void expect_moved(const Host& input, const std::string& step, Size size,
                    const std::function<Number(i64, i64, int)>& value) const {
    SCOPED_TRACE(step + " on " + to_string(input.shape));
    Shape shape = input.shape;
    shape.width = size.width;
    shape.height = size.height;
    EXPECT_TRUE(same(apply(input, step), make_host(shape, value)));
    shape.type = shape.type == Type::f64 ? Type::f32 : Type::f64;
    EXPECT_TRUE(same(apply(input, fmt::format("{} | convert type={}", step, name_of(shape.type))),
                     make_host(shape, [&](i64 x, i64 y, int c) { return stored(shape.type, value(x, y, c)); })));
  }
};
INSTANTIATE_TEST_SUITE_P(On, Strips, testing::Values(Device::cpu()), device_name);

TEST_P(Strips, RowsOfAnyLengthGiveTheSameApartAndInPlace) {
  for (const i64 width : {511, 1024, 4096 + 577}) {
    for (const Host& first : hosts({width, 2})) {
      const Host second = random_host(first.shape, 2);
      const Type type = first.shape.type;
      const Host sum = make_host(first.shape, [&](i64 x, i64 y, int c) {
        return stored(type, type == Type::f64 ? double(first.at(x, y, c)) + double(second.at(x, y, c))
                                              : first.at(x, y, c) + second.at(x, y, c));
      });
      const Array a = upload(first, stream());
      Array b = upload(second, stream());
      const std::array<AnyExpr, 2> exprs{AnyExpr(a) | parse("add value=@b", [&](std::string_view) { return b; }),
                                         AnyExpr(a) | parse("copy")};
      for (const std::vector<Array>& destinations : {std::vector<Array>(), std::vector{a, b}}) {
        const AnyPrepared call(stream(), exprs, destinations);
        call(stream());
        EXPECT_TRUE(same(download(call.results()[0], stream()), sum));
        EXPECT_TRUE(same(download(call.results()[1], stream()), first));
      }
    }
  }
}

TEST_P(Strips, RowsThatEndWithinABlockKeepToTheirView) {
  for (const Host& input : hosts({800, 6})) {
    const Array whole = upload(input, stream());
    const Array result = upload(input, stream());
    const Rect inner{3, 1, 701, 4};
    run_into(stream(), std::array{result.view(inner)}, std::array{whole.view(inner) | parse("minimum value=7")});
    const auto expected = [&](i64 x, i64 y, int c) {
      return y >= 1 && y < 5 && x >= 3 && x < 704 ? std::min<Number>(input.at(x, y, c), 7) : input.at(x, y, c);
    };
    EXPECT_TRUE(same(download(result, stream()), make_host(input.shape, expected))) << to_string(input.shape);
  }
}

TEST_P(Strips, UnsignedShortsKeepTheirOrderAndSaturate) {
  const Shape shape = image_shape(Type::u16, 1, {1300, 2});
  const Host a = random_host(shape, 1);
  const Host b = random_host(shape, 2);
  const std::map<std::string, Number (*)(Number, Number)> steps{
      {"add value=@b", [](Number p, Number q) { return std::min<Number>(p + q, 65535); }},
      {"subtract value=@b", [](Number p, Number q) { return std::max<Number>(p - q, 0); }},
      {"abs_diff value=@b", [](Number p, Number q) { return std::abs(p - q); }},
      {"maximum value=@b", [](Number p, Number q) { return std::max(p, q); }},
      {"threshold value=40000 when=greater", [](Number p, Number) { return std::min<Number>(p, 40000); }},
      {"threshold value=40000 when=less", [](Number p, Number) { return std::max<Number>(p, 40000); }},
      {"compare value=@b when=less | convert type=u16", [](Number p, Number q) { return p < q ? 255.0L : 0; }},
      {"convert type=i16 | convert type=u16", [](Number p, Number) { return std::min<Number>(p, 32767); }}};
  for (const auto& [step, formula] : steps) {
    const auto expected = [&, formula = formula](i64 x, i64 y, int) { return formula(a.at(x, y), b.at(x, y)); };
    EXPECT_TRUE(same(apply(a, step, {{"b", b}}), make_host(shape, expected))) << step;
  }
  const Host white = make_host(image_shape(Type::u16, 1, {40000, 1}), [](i64, i64, int) { return 65535; });
  EXPECT_EQ(apply(white, "dot other=@white", {{"white", white}}).values[0], 65535.0L * 65535 * 40000);
}

TEST_P(Strips, EachChannelKeepsItsNumberAlongPackedRows) {
  for (const Host& input : hosts({1500, 3})) {
    const std::vector<int> numbers{3, 20, 100, 7};
    const std::string step =
        fmt::format("add value=[{}]", fmt::join(numbers.begin(), numbers.begin() + input.shape.channels, ","));
    EXPECT_TRUE(same(apply(input, step), make_host(input.shape,
                                                   [&](i64 x, i64 y, int c) {
                                                     return stored(input.shape.type, input.at(x, y, c) + numbers[c]);
                                                   })))
        << to_string(input.shape);
  }
}

TEST_P(Strips, BordersSurroundLongRows) {
  for (const Host& input : hosts({301, 3})) {
    for (const Border border : {Border::constant, Border::replicate, Border::mirror, Border::wrap}) {
      const i64 left = border == Border::mirror ? 2 : 90;
      expect_moved(
          input,
          fmt::format("pad left={} right=5 top=1 value=7 border={}", left, border_words.at(static_cast<int>(border))),
          {left + 306, 4}, [&](i64 x, i64 y, int c) { return input.bordered(x - left, y - 1, c, border, 7); });
    }
  }
}

TEST_P(Strips, ColumnsArePickedAtAnySpacing) {
  constexpr i64 width = 601;
  for (const Host& input : hosts({width, 3})) {
    expect_moved(input, "flip", {width, 3}, [&](i64 x, i64 y, int c) { return input.at(width - 1 - x, y, c); });
    for (const i64 to : {13, 201, 433, 1307}) {
      expect_moved(input, fmt::format("resize width={} height=3 interpolation=nearest", to), {to, 3},
                   [&](i64 x, i64 y, int c) { return input.at((2 * x + 1) * width / (2 * to), y, c); });
    }
  }
}

TEST_P(Strips, RowsArePickedAtAnySpacing) {
  constexpr i64 height = 101;
  for (const Host& input : hosts({5, height})) {
    for (const i64 to : {33, 70, 307}) {
      expect_moved(input, fmt::format("resize width=5 height={} interpolation=nearest", to), {5, to},
                   [&](i64 x, i64 y, int c) { return input.at(x, (2 * y + 1) * height / (2 * to), c); });
    }
    expect_moved(input, "pad left=1 top=40 bottom=50 value=7", {6, height + 90},
                 [&](i64 x, i64 y, int c) { return input.bordered(x - 1, y - 40, c, Border::constant, 7); });
  }
}

TEST_P(Strips, PixelsAreGatheredAcrossRowsUpToTheLast) {
  for (const Host& input : hosts({70, 37})) {
    expect_moved(input, "transpose", {37, 70}, [&](i64 x, i64 y, int c) { return input.at(y, x, c); });
    expect_moved(input, "warp_affine matrix=[[1,1,-9],[1,0,-30]] inverse=true interpolation=nearest value=3", {70, 37},
                 [&](i64 x, i64 y, int c) { return input.bordered(x + y - 9, x - 30, c, Border::constant, 3); });
  }
}

TEST_P(Strips, NearbyPixelsArePickedFromAFewRows) {
  const Size size{150, 40};
  for (const Host& input : hosts(size)) {
    for (const i64 stride : {-1, 1, 3}) {
      for (const double slope : {-0.125, 0.25, 0.5}) {
        const i64 start = stride < 0 ? size.width : -2;
        const std::string matrix = fmt::format("[[{},0,{}],[{},1,0.0625]]", stride, start, slope);
        expect_moved(input, "warp_affine inverse=true interpolation=nearest border=replicate matrix=" + matrix, size,
                     [&](i64 x, i64 y, int c) {
                       const i64 down = std::llround(slope * static_cast<double>(x) + 0.0625);
                       return input.bordered(stride * x + start, y + down, c, Border::replicate, 0);
                     });
      }
    }
  }
}

TEST_P(Strips, TapsOfALargeWindowShareTheirRow) {
  for (const Host& input :
       {random_host(image_shape(Type::u8, 3, {4200, 2})), random_host(image_shape(Type::i16, 1, {530, 3}))}) {
    for (const Size window : {Size{13, 9}, Size{19, 5}}) {
      const Host mask = make_host(image_shape(Type::u8, 1, window), [](i64 x, i64 y, int) { return (x + y) % 3 == 0; });
      const Host expected = make_host(input.shape, [&](i64 x, i64 y, int c) {
        Number most = -32768;
        for (i64 k = 0; k < window.width * window.height; ++k) {
          const i64 dx = k % window.width;
          const i64 dy = k / window.width;
          if (mask.at(dx, dy, 0) == 0) continue;
          most =
              std::max(most, input.bordered(x + dx - window.width / 2, y + dy - window.height / 2, c, Border::wrap, 0));
        }
        return most;
      });
      EXPECT_TRUE(same(apply(input, "dilate mask=@mask border=wrap", {{"mask", mask}}), expected));
    }
  }
}

TEST_P(Strips, RunsOfTapsOfAnyLengthAddUpInOrder) {
  const Host input = random_host(image_shape(Type::u8, 1, {300, 3}));
  for (const int width : {3, 4, 5, 15, 16, 17, 19, 33}) {
    Window weights(width);
    for (int k = 0; k < width; ++k) weights[k] = (k % 7 - 2) / 64.0L;
    const std::string step = fmt::format("convert type=f32 | filter kernel={}", rows_text(weights, width));
    EXPECT_TRUE(same(apply(input, step), rounded(Type::f32, correlated(input, {{width, 1}}, weights)))) << width;
  }
}

TEST_P(Strips, WindowsGoOnFromTheTileAbove) {
  const auto most = [](Window& window) { return std::ranges::max(window); };
  const auto least = [](Window& window) { return std::ranges::min(window); };
  for (const i64 height : {1025, 1027}) {
    const Host input = random_host(image_shape(Type::u8, 1, {9, height}));
    const Host expected =
        over_windows(over_windows(over_windows(input, {{1, 7}}, most), {{3, 4}}, least), {{3, 3}}, most);
    // With a constant border the rows go one by one, and otherwise in bands.
    for (const std::string border : {"constant", "replicate"}) {
      const std::string steps = "dilate size=[1,7] border=" + border + " | erode size=[3,4] | dilate size=3";
      EXPECT_TRUE(same(apply(input, steps), expected)) << height << " " << border;
    }
  }
}

TEST_P(Strips, BandsGiveWhatSingleRowsDo) {
  constexpr i64 too_wide_for_bands = 4200;
  for (const Host& input : hosts({too_wide_for_bands, 70})) {
    const Array wide = upload(input, stream());
    for (const std::string steps : {"gaussian sigma=1 size=5 border=mirror", "top_hat size=[3,5]", "median size=3",
                                    "erode size=[5,3] anchor=[1,0] border=reflect | sharpen"}) {
      const Array whole = run(stream(), std::array{wide | parse(steps)})[0];
      for (const i64 width : {9, 64, 300}) {
        constexpr i64 reach = 4;
        const Array part = run(stream(), std::array{wide.view({0, 0, width + reach, 70}) | parse(steps)})[0];
        const Rect shared{0, 0, width, 70};
        EXPECT_TRUE(same(download(part.view(shared), stream()), download(whole.view(shared), stream())))
            << steps << " on " << width << " columns of " << to_string(input.shape);
      }
    }
  }
}

TEST_P(Strips, BriefCallsKeepNothingOfTheOneBefore) {
  for (const i64 width : {40, 40, 700, 3, 40}) {
    for (const int number : {3, 90}) {
      const Host input = random_host(image_shape(Type::u8, 1, {width, 2}), number);
      const auto raised = [&](i64 x, i64 y, int) { return std::max<Number>(input.at(x, y), number); };
      EXPECT_TRUE(same(apply(input, fmt::format("maximum value={}", number)), make_host(input.shape, raised)));
      EXPECT_EQ(apply(input, "sum").values[0], std::reduce(input.values.begin(), input.values.end()));
      expect_moved(input, fmt::format("pad left=2 value={}", number), {width + 2, 2},
                   [&](i64 x, i64 y, int c) { return input.bordered(x - 2, y, c, Border::constant, number); });
    }
  }
}

TEST_P(Strips, LinesOfAnyLengthAddUp) {
  for (const Type type : {Type::u8, Type::i16, Type::i32}) {
    for (const i64 width : {17, 512, 1100, 1500}) {
      const Host input = random_host(image_shape(type, 1, {width, 37}));
      const Host sums = apply(input, "sum along=rows");
      for (i64 y = 0; y < 37; ++y) {
        const auto row = input.values.begin() + y * width;
        EXPECT_EQ(sums.values.at(y), std::reduce(row, row + width)) << to_string(input.shape);
      }
    }
  }
}

TEST_P(Strips, WideWindowsInOneKernelHaveRoomForTheirHalos) {
  for (const i64 side : {17, 31, 43}) {
    const std::string blur = fmt::format("gaussian sigma=9 size=[{},1]", side);
    for (const i64 width : {500, 512, 1024, 2500}) {
      const Array input = upload(random_host(image_shape(Type::f32, 1, {width, 2})), stream());
      checked_against_unfused(input, fmt::format("{0} | {0} | {0} | {0}", blur));
    }
  }
}

TEST_P(Strips, HalfFloatsRoundToEvenAnywhereInARow) {
  // Eighths of the spacing, among the subnormal numbers, near 1, and where they overflow.
  for (const Number start : {0.0L, 1.0L, 65440.0L}) {
    const Number step = start == 0 ? 0x1p-27L : start == 1 ? 0x1p-13L : 4;
    const auto value = [&](i64 x, i64, int) {
      const i64 pair = x / 2;
      return (start + step * pair) * (x % 2 == 0 ? 1 : -1);
    };
    const Host input = make_host(image_shape(Type::f32, 1, {75, 1}), value);
    const auto rounded = [&](i64 x, i64 y, int c) { return stored(Type::f16, value(x, y, c)); };
    const Host halves = make_host(image_shape(Type::f16, 1, {75, 1}), rounded);
    EXPECT_TRUE(same(apply(input, "convert type=f16"), halves));
    EXPECT_TRUE(same(apply(halves, "convert type=f32"), make_host(input.shape, rounded)));
    EXPECT_TRUE(same(apply(input, "convert type=f16 | convert type=f32"), make_host(input.shape, rounded)));
  }
}

TEST_P(Strips, IntegralsCarryAcrossVectors) {
  for (const Type type : {Type::u8, Type::i16}) {
    for (const int channels : {1, 2, 3, 4}) {
      const Host input = random_host(image_shape(type, channels, {53, 3}));
      const Host expected = make_host(image_shape(Type::i32, channels, {54, 4}), [&](i64 x, i64 y, int c) {
        Number sum = 0;
        for (i64 k = 0; k < x * y; ++k) sum += input.at(k % x, k / x, c);
        return sum;
      });
      EXPECT_TRUE(same(apply(input, "integral type=i32"), expected));
    }
  }
}

TEST_P(Strips, ProductsOfBytesAddUpExactly) {
  for (const Type type : {Type::u8, Type::i8}) {
    const Host first = random_host(image_shape(type, 1, {2 * 4096 + 37, 1}));
    const Host second = random_host(first.shape, 2);
    EXPECT_EQ(apply(first, "dot other=@other", {{"other", second}}).values[0],
              std::inner_product(first.values.begin(), first.values.end(), second.values.begin(), Number{0}));
  }
}

TEST_P(Strips, StepsThatACpuStoresGiveTheSame) {
  const Array input = upload(random_host(image_shape(Type::u8, 3, {90, 60})), stream());
  const auto kernels = [&](const std::string& steps) {
    const std::vector exprs = checked_against_unfused(input, steps);
    return plan::make_plan(graph::Graph(exprs), true, plan::Recompute::dear).kernels.size();
  };
  EXPECT_EQ(kernels("gray | resize width=80 height=50"), 2);
  EXPECT_EQ(kernels("gray | resize width=30 height=20"), 1);
  EXPECT_EQ(kernels("flip | resize width=80 height=50"), 1);
  EXPECT_EQ(kernels("gray | resize width=30 height=20 interpolation=cubic"), 2);
  EXPECT_EQ(kernels("divide value=3 | dilate size=3"), 2);
  EXPECT_EQ(kernels("dilate size=3 | divide value=3"), 2);
  EXPECT_EQ(kernels("gray | exp"), 1);
  EXPECT_EQ(kernels("pad left=3 border=mirror | rotate angle=10"), 2);
  EXPECT_EQ(kernels("crop x=1 y=1 width=80 height=50 | rotate angle=10"), 1);
  EXPECT_EQ(kernels("crop x=1 y=1 width=80 height=50 | gaussian sigma=6"), 2);
  EXPECT_EQ(kernels("rotate angle=10 | gaussian sigma=1"), 2);
  EXPECT_EQ(kernels("convert type=f32 | flip | sum"), 2);
  EXPECT_EQ(kernels("convert type=f32 | crop x=1 y=1 width=80 height=50 | sum"), 1);
  EXPECT_EQ(kernels("gray | transpose"), 2);
  EXPECT_EQ(kernels("add value=1 | divide value=3 | sum"), 1);
}

TEST_P(Strips, StepsThatAGpuStoresGiveTheSame) {
  const Array input = upload(random_host(image_shape(Type::u8, 1, {90, 60})), stream());
  const auto kernels = [&](const std::string& steps) { return explain(checked_against_unfused(input, steps)).kernels; };
  EXPECT_EQ(kernels("pow value=0.8 | dilate size=3"), 2);
  EXPECT_EQ(kernels("dilate size=3 | pow value=0.8"), 2);
  EXPECT_EQ(kernels("divide value=3 | dilate size=3"), 1);
  EXPECT_EQ(kernels("transpose | dilate size=3"), 2);
  EXPECT_EQ(kernels("transpose | max_index"), 2);
  EXPECT_EQ(kernels("transpose | rotate angle=5"), 2);
  EXPECT_EQ(kernels("transpose | resize width=50 height=40"), 1);
  EXPECT_EQ(kernels("resize width=80 height=50 | rotate angle=5"), 2);
  EXPECT_EQ(kernels("flip | gaussian sigma=6"), 2);
  EXPECT_EQ(kernels("flip | resize width=80 height=50 interpolation=cubic"), 1);
  EXPECT_EQ(kernels("resize width=80 height=50 interpolation=cubic | max_index"), 2);
  EXPECT_EQ(kernels("from_nv12 matrix=bt709 range=full | resize width=80 height=30"), 1);
}

TEST_P(Strips, OnePassTakesStripsLongerThanItsRows) {
  const Shape shape = image_shape(Type::u8, 1, {1000, 111});
  const Host a = random_host(shape, 1);
  const Host b = random_host(shape, 2);
  const Host white = make_host(shape, [](i64, i64, int) { return 255; });
  EXPECT_TRUE(same(apply(a, "minimum value=@b", {{"b", b}}),
                   make_host(shape, [&](i64 x, i64 y, int) { return std::min(a.at(x, y), b.at(x, y)); })));
  EXPECT_TRUE(same(apply(a, "merge second=@b third=@a", {{"a", a}, {"b", b}}),
                   make_host(image_shape(Type::u8, 3, {1000, 111}),
                             [&](i64 x, i64 y, int c) { return (c == 1 ? b : a).at(x, y); })));
  EXPECT_EQ(apply(white, "dot other=@white", {{"white", white}}).values[0], 255.0L * 255 * 1000 * 111);
}

TEST_P(Strips, PixelsThatOutgrowTheCacheAreJoinedPastIt) {
  constexpr Size size{4096, 2800};
  std::vector<u8> gray(size.width * size.height);
  for (std::size_t k = 0; k < gray.size(); ++k) gray[k] = k % 251;
  const Image<u8> input(size, gray, stream());
  const Array joined = run(stream(), std::array{input.array() | parse("duplicate_channel channels=3")})[0];
  stream().wait();
  const auto* bytes = static_cast<const u8*>(joined.data());
  std::size_t wrong = 0;
  for (std::size_t k = 0; k < 3 * gray.size(); ++k) wrong += bytes[k] != gray[k / 3] ? 1 : 0;
  EXPECT_EQ(wrong, 0);
}

TEST_P(Strips, RealsRoundAndSaturateInAnyLane) {
  const std::vector<Number> awkward{not_a_number, infinity, -infinity, 3e9, -3e9,  40000, -40000,
                                    300,          -1,       0.5,       1.5, 254.5, -2.5};
  const auto value = [&](i64 x, i64, int) -> Number { return x % 2 == 0 ? awkward[x / 2 % awkward.size()] : x % 251; };
  const Host input = make_host(image_shape(Type::f32, 1, {1111, 1}), value);
  for (const Type type : {Type::u8, Type::i8, Type::u16, Type::i16}) {
    const auto nearest = [&](i64 x, i64, int) { return std::isnan(input.at(x, 0)) ? 0 : stored(type, input.at(x, 0)); };
    EXPECT_TRUE(same(apply(input, fmt::format("convert type={}", name_of(type))),
                     make_host(image_shape(type, 1, {1111, 1}), nearest)))
        << name_of(type);
  }
}

TEST_P(Strips, ColumnsThatSlideWithTheRowKeepTheirPicks) {
  for (const i64 width : {200, 600, 2100}) {
    constexpr i64 height = 12;
    const Host frame = random_host(image_shape(Type::u8, 1, {width, height * 3 / 2}));
    const auto sample = [&](i64 x, i64 y, int c) {
      const i64 chroma = width * height + ((c - 1) * (height / 2) + y / 2) * (width / 2) + x / 2;
      return c == 0 ? frame.at(x, y) : frame.values.at(chroma);
    };
    EXPECT_TRUE(same(apply(frame, "from_yuv format=i420 matrix=custom coefficients=[[1,0,0,0],[0,1,0,0],[0,0,1,0]]"),
                     make_host(image_shape(Type::u8, 3, {width, height}), sample)))
        << width;
  }
}

TEST_P(Strips, PixelsAreTransposedInBlocks) {
  for (const Host& input : hosts({75, 70}))
    expect_moved(input, "transpose", {70, 75}, [&](i64 x, i64 y, int c) { return input.at(y, x, c); });
}

TEST_P(Strips, SumsOfTheLargestTermsStayExact) {
  constexpr i64 length = 32768 + 3 * 4096 + 1;
  for (const Type type : {Type::u8, Type::i8, Type::u16, Type::i16}) {
    const Number value = type == Type::u8 ? 255 : type == Type::i8 ? -128 : type == Type::u16 ? 65535 : -32768;
    const Host input = make_host(image_shape(type, 1, {length, 1}), [&](i64, i64, int) { return value; });
    EXPECT_EQ(apply(input, "sum").values[0], value * length);
    const std::vector<Host> moments = parts(input, "mean_stddev");
    EXPECT_EQ(moments[0].values[0], value);
    EXPECT_EQ(moments[1].values[0], 0);
  }
}

}  // namespace
}  // namespace onepass::test

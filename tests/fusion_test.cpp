#include <pthread.h>

#include "plan/plan.hpp"
#include "plan/recompute.hpp"
#include "support.hpp"

namespace onepass::test {
namespace {

/// The host's pixels inside a larger array, at an offset, with `guard` all around.
Host framed(const Host& host, Size margin, Number guard) {
  Host frame{host.shape, {}};
  frame.shape.width += 2 * margin.width;
  frame.shape.height += 2 * margin.height;
  i64 count = 0;
  return make_host(frame.shape, [&](i64 x, i64 y, int c) {
    const i64 item = count++ / (frame.shape.elements() / frame.shape.items);
    const bool inside = x >= margin.width && x < margin.width + host.shape.width && y >= margin.height &&
                        y < margin.height + host.shape.height;
    return inside ? host.at(x - margin.width, y - margin.height, c, item) : guard;
  });
}

class Fusion : public OnDevice {
 protected:
  int kernels(const std::string& steps, int channels = 3) const {
    const Array image = Array::zeros(image_shape(Type::u8, channels, {64, 48}), stream());
    return explain(std::array{AnyExpr(image) | parse(steps)}).kernels;
  }
};
INSTANTIATE_ON_EACH_DEVICE(Fusion);

TEST_P(Fusion, RunsAreStoredWholeAtEveryAlignment) {
  for (const Type type : {Type::u8, Type::u16, Type::f32}) {
    for (const int channels : {1, 3}) {
      for (const i64 width : {1, 17, 511, 512, 1100}) {
        const Host host = random_host(image_shape(type, channels, {width, 5}));
        const Size margin{width % 2 == 0 ? 1 : 2, 1};
        const Array frame = upload(framed(random_host(host.shape, 9), margin, 55), stream());
        copy_into(stream(), frame.view({margin.width, 1, width, 5}), upload(host, stream()));
        const Array shifted = upload(framed(host, {1, 0}, 77), stream()).view({1, 0, width, 5});
        EXPECT_TRUE(same(download(frame, stream()), framed(host, margin, 55)));
        EXPECT_TRUE(same(evaluate({shifted})[0], host));
      }
    }
  }
}

TEST_P(Fusion, WindowsStoreRowsWholeAtEveryAlignment) {
  skip_gpu_compiles();
  for (const auto& [type, channels, reach] : {std::tuple{Type::u8, 1, 1},
                                              {Type::u8, 1, 5},
                                              {Type::u8, 1, 6},
                                              {Type::u8, 3, 3},
                                              {Type::i16, 1, 1},
                                              {Type::i16, 1, 5},
                                              {Type::f32, 1, 5},
                                              {Type::f64, 1, 3}}) {
    std::string step = "filter anchor=[0,0] kernel=[";
    for (int k = 0; k < reach; ++k) step += "0,";
    for (const i64 width : {1, 9, 247, 249, 251, 255, 503}) {
      const Host host = random_host(image_shape(type, channels, {width, 17}));
      const Host moved = make_host(
          host.shape, [&, by = reach](i64 x, i64 y, int c) { return host.at(std::min(x + by, width - 1), y, c); });
      const Array frame = upload(framed(host, {1, 1}, 55), stream());
      run_into(stream(), std::array{frame.view({1, 1, width, 17})},
               std::array{AnyExpr(upload(host, stream())) | parse(step + "1]")});
      EXPECT_TRUE(same(download(frame, stream()), framed(moved, {1, 1}, 55))) << name_of(type) << ' ' << step << width;
    }
  }
}

TEST_P(Fusion, ConsecutiveWindowsReplicateEachOthersEdges) {
  for (const Size size : {Size{1, 1}, Size{3, 2}, Size{239, 5}, Size{241, 140}, Size{1030, 300}}) {
    const Host host = random_host(image_shape(Type::u8, 1, size));
    const std::string first = "gaussian sigma=1 size=5 border=wrap";
    EXPECT_TRUE(same(apply(host, first + " | erode size=[4,2] | sharpen"),
                     apply(apply(apply(host, first), "erode size=[4,2]"), "sharpen")));
  }
}

TEST_P(Fusion, StatisticsFollowEverySkeletonOnLargeImages) {
  const AnyExpr input = upload(random_host(image_shape(Type::u8, 1, {1500, 1100})), stream());
  for (const char* steps :
       {"resize width=2100 height=3300 interpolation=cubic", "sharpen", "dilate size=[17,1]", "transpose"}) {
    const AnyExpr image = input | parse(steps);
    const std::vector exprs{image | min_max_index(), image | sum(), image | histogram(16, 0, 256)};
    const std::vector<Host> fused = evaluate(exprs);
    const std::vector<Array> unfused = run(stream(), exprs, {.fuse = false});
    for (std::size_t k = 0; k < fused.size(); ++k) EXPECT_TRUE(same(fused[k], download(unfused[k], stream()))) << steps;
  }
}

TEST_P(Fusion, FloatSumsDoNotDependOnFusion) {
  for (const Size size : {Size{300001, 1}, Size{701, 403}}) {
    const AnyExpr input = upload(random_host(image_shape(Type::u8, 1, size)), stream());
    const AnyExpr real = input | parse("pad left=1 | convert type=f64 | divide value=7");
    const std::vector exprs{real | sum(), real | mean_stddev(), real | sharpen() | sum()};
    const std::vector<Host> fused = evaluate(exprs);
    const std::vector<Host> unfused = evaluate(exprs, {.fuse = false});
    for (std::size_t k = 0; k < fused.size(); ++k) EXPECT_TRUE(same(fused[k], unfused[k]));
  }
}

TEST_P(Fusion, TheReferencePipelinesTakeFewKernels) {
  const std::string to_tensor = " | convert type=f32 | normalize mean=1 stddev=2 | planar";
  EXPECT_EQ(kernels("letterbox width=32 height=32" + to_tensor), 1);
  EXPECT_EQ(kernels("from_nv12 matrix=bt709 range=limited | letterbox width=32 height=32" + to_tensor, 1), 1);
  EXPECT_EQ(kernels("subtract value=1 | multiply value=2 scale=2 | add value=3 | divide value=4"), 1);
  EXPECT_EQ(kernels("resize width=20 height=16 interpolation=lanczos | gray | threshold value=128 when=less | sharpen"),
            2);
  EXPECT_EQ(
      kernels("gray | gaussian sigma=1.1 size=5 | gradient_magnitude norm=l1 | compare value=100 when=greater | sum"),
      1);

  const Image<u8, Rgb> a({64, 48}, stream());
  const Image<u8, Rgb> b({64, 48}, stream());
  const auto change = a | abs_diff(b) | gray();
  EXPECT_EQ(explain(change, change | min_max_index(), change | mean_stddev(), a | histogram(4, 0, 256)).kernels, 1);
  EXPECT_EQ(explain(a - (a | gaussian(1))).kernels, 1);
  EXPECT_EQ(explain(a | crop_resize(Image<f32>({4, 9}, stream()), {8, 8}) | normalize(1, 2) | planar()).kernels, 1);
  EXPECT_EQ(explain(std::array{(change | sum()).erased()}, {.fuse = false}).kernels, 3);
  EXPECT_EQ(explain(a | gray() | sum()).text,
            "1 kernel\nkernel 1 (map, reduce): gray | sum\n  reads  input 1: 64x48 u8 image, 3 channels\n  writes "
            "result 1: i64 constant\n");
}

TEST_P(Fusion, AStatisticFeedsLaterStepsInOneCall) {
  const AnyExpr image = upload(row_of(Type::u8, {9, 4, 6}), stream());
  EXPECT_THAT(evaluate({image | subtract((image | min_index()).part("value"))})[0].values,
              testing::ElementsAre(5, 0, 2));
}

TEST_P(Fusion, AStepOnAHistogramDoesNotShareALoopWithTheImage) {
  const AnyExpr image = upload(row_of(Type::u8, {0, 1, 1, 1, 0}), stream());
  const std::vector<Host> results = evaluate({image | parse("histogram bins=2 low=0 high=2 | square"), image | add(1)});
  EXPECT_THAT(results[0].values, testing::ElementsAre(4, 9));
  EXPECT_THAT(results[1].values, testing::ElementsAre(1, 2, 2, 2, 1));
}

TEST_P(Fusion, AWindowsRowWaitsForBothAStoreAndAStatistic) {
  const Host host = make_host(image_shape(Type::u8, 3, {1, 1}), [](i64, i64, int c) { return 2 * c; });
  const AnyExpr slopes = AnyExpr(upload(host, stream())) | parse("roberts diagonal=down");
  for (const Host& result : evaluate({slopes, slopes | min_max_index()})) EXPECT_THAT(result.values, testing::Each(0));
}

TEST_P(Fusion, AWindowsResultServesAsBothImageAndKernel) {
  const AnyExpr edges = AnyExpr(upload(row_of(Type::f32, {0, 3}), stream())) | parse("laplace");
  EXPECT_THAT(evaluate({edges | AnyChain("filter", {{"kernel", edges}})})[0].values, testing::ElementsAre(0, 162));
}

TEST_P(Fusion, AResultThatNothingReadsTakesNoKernel) { EXPECT_EQ(kernels("sum | fill value=1"), 1); }

TEST_P(Fusion, AStatisticTakesTermsThatDoNotVary) {
  EXPECT_THAT(apply(random_host(image_shape(Type::u8, 1, {700, 3})), "fill value=7 | sum").values,
              testing::ElementsAre(14700));
}

TEST_P(Fusion, AStatisticFollowsAWideValueThatWasClamped) {
  const std::vector<Host> found = parts(row_of(Type::i64, {3, 1}), "convert type=i16 scale=-14 | min_index");
  EXPECT_THAT(found[0].values, testing::ElementsAre(16384));
  EXPECT_THAT(apply(row_of(Type::i64, {3, 1}), "convert type=i16 scale=-14 | sum").values,
              testing::ElementsAre(32767 + 16384));
}

TEST_P(Fusion, AChoiceOfNanKeepsTheClampsAfterIt) {
  EXPECT_THAT(apply(row_of(Type::u8, {2, 13, 32}), "pow value=3").values, testing::ElementsAre(8, 255, 255));
}

// A small stack shows a recursion over the steps long before a usual one would.
void on_small_stack(std::function<void()> work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 512 << 10);
  const auto start = [](void* argument) -> void* {
    EXPECT_NO_THROW((*static_cast<std::function<void()>*>(argument))());
    return nullptr;
  };
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, &attributes, start, &work), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

TEST_P(Fusion, ChainsOfTenThousandStepsRun) {
  skip_gpu_compiles();
  const auto result_of = [&](const std::string& steps) {
    const AnyChain round = parse(steps);
    AnyChain chain;
    for (std::size_t count = 0; count < 10000; count += round.steps().size()) chain = chain | round;
    return evaluate({AnyExpr(upload(row_of(Type::f32, {1, 2}), stream())) | chain})[0].values;
  };
  on_small_stack([&] {
    EXPECT_THAT(result_of("add value=1"), testing::ElementsAre(10001, 10002));
    EXPECT_THAT(result_of("dilate size=3"), testing::ElementsAre(2, 2));
    EXPECT_THAT(
        result_of("add value=1 | transpose | erode size=17 | resize width=2 height=1 interpolation=area | flip"),
        testing::ElementsAre(2001, 2001));
  });
}

TEST_P(Fusion, TablesServeMovedAndComputedBytes) {
  const Array input = upload(random_host(image_shape(Type::u8, 3, {90, 60})), stream());
  for (const std::string first : {"pad left=3 value=9", "rotate angle=10", "gray | bit_and value=15"}) {
    const std::vector exprs = checked_against_unfused(input, first + " | pow value=0.8");
    const plan::Plan plan = plan::make_plan(graph::Graph(exprs), true, plan::Recompute::cheap);
    ASSERT_EQ(plan.kernels.size(), 1) << first;
    EXPECT_FALSE(plan.kernels[0].tables.outputs.empty()) << first;
  }
}

}  // namespace
}  // namespace onepass::test

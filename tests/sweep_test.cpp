// Every case in bench/cases: fused against unfused, the GPU against the CPU, and onepass against NPP.
#include <cmath>

#include "cases/case.hpp"
#include "support.hpp"

namespace onepass::test {
namespace {

using bench::Case;
using bench::Staged;

constexpr Size odd_size{323, 203};

std::vector<Host> results_of(const AnyExpr& expr, const Stream& stream, RunOptions options = {}) {
  std::vector<Host> hosts;
  for (const Array& array : run(stream, std::array{expr}, options)) hosts.push_back(download(array, stream));
  return hosts;
}

class Sweep : public testing::TestWithParam<Case> {};
INSTANTIATE_TEST_SUITE_P(Each, Sweep, testing::ValuesIn(bench::all_cases()),
                         [](const auto& info) { return info.param.name; });
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Sweep);

TEST_P(Sweep, AnItemOfABatchEqualsTheUnfusedImage) {
  const Stream stream(Device::cpu());
  const Staged staged(GetParam(), {52, 36}, 2, stream);
  const std::vector<Host> expected = results_of(staged.expr(1), stream, {.fuse = false});
  const std::array exprs{staged.expr(GetParam().single ? std::optional(0) : std::nullopt)};
  if (!has_gpu() && has_nvrtc()) compile_for_gpus(exprs);
  const std::vector<Array> batch = run(stream, exprs);
  for (std::size_t k = 0; k < batch.size(); ++k) {
    const Array item = batch[k].shape().batched && !expected[k].shape.batched ? batch[k].item(1) : batch[k];
    EXPECT_TRUE(same(download(item, stream), expected[k])) << "result " << k;
  }
}

TEST_P(Sweep, TheGpuEqualsTheCpu) {
  if (!has_gpu()) GTEST_SKIP() << "no GPU";
  const auto on = [&](Device device) {
    const Stream stream(device);
    return results_of(Staged(GetParam(), odd_size, 2, stream).expr(GetParam().single ? std::optional(1) : std::nullopt),
                      stream);
  };
  const std::vector<Host> gpu = on(Device::cuda());
  const std::vector<Host> cpu = on(Device::cpu());
  const double tolerance = GetParam().device_tolerance;
  for (std::size_t k = 0; k < gpu.size(); ++k) {
    EXPECT_TRUE(tolerance == 0 ? same(gpu[k], cpu[k]) : close_to(gpu[k], cpu[k], tolerance * largest_in(cpu[k])))
        << "result " << k;
  }
}

#ifdef ONEPASS_WITH_NPP
testing::AssertionResult agrees(const Host& ours, const Host& npp, const Case& definition) {
  const Shape& shape = ours.shape;
  const i64 margin = shape.form == Form::image ? definition.margin : 0;
  i64 compared = 0;
  i64 outliers = 0;
  Number worst = 0;
  std::string examples;
  for (i64 k = 0; k < std::ssize(ours.values); ++k) {
    const i64 x = k / shape.channels % shape.width;
    const i64 y = k / shape.channels / shape.width % shape.height;
    if (x < margin || y < margin || x >= shape.width - margin || y >= shape.height - margin) continue;
    ++compared;
    const Number a = ours.values[k];
    const Number b = npp.values[k];
    if (a == b || (std::isnan(a) && std::isnan(b)) ||
        std::abs(a - b) <= definition.tolerance + definition.relative * std::abs(a))
      continue;
    worst = std::max(worst, std::abs(a - b));
    if (outliers++ < 4)
      examples += fmt::format("; {:.8} against NPP's {:.8} at x={} y={} c={}", a, b, x, y, k % shape.channels);
  }
  if (compared > 0 && outliers <= definition.outliers * compared) return testing::AssertionSuccess();
  return testing::AssertionFailure() << fmt::format("{} of {} differ, by up to {:.6}{}", outliers, compared, worst,
                                                    examples);
}

TEST_P(Sweep, NppAgrees) {
  if (!has_gpu() || !GetParam().npp || !GetParam().npp_differs.empty()) GTEST_SKIP() << "no GPU, or nothing to compare";
  constexpr Size size{320, 200};
  const Stream stream(Device::cuda());
  const Staged staged(GetParam(), size, 1, stream);
  const std::vector<Host> ours = results_of(staged.expr(0), stream);
  bench::NppCall call(staged, 0, bench::NppCall::make_scratch(stream, size));
  call();
  for (std::size_t k = 0; k < ours.size(); ++k) {
    EXPECT_TRUE(agrees(ours[k], download(call.results()[k], stream), GetParam())) << "result " << k;
  }
}
#endif

}  // namespace
}  // namespace onepass::test

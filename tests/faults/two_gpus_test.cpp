// Two GPUs in one process, on a driver that refuses any call that mixes them up.
#include "cuda/driver.hpp"
#include "mocks.hpp"

namespace onepass::test {
namespace {

using Counts = std::array<int, 2>;
using Body = std::function<void(const MockNvidia&, const std::array<Stream, 2>&)>;

cuda::Handle current_context() {
  cuda::Handle context = nullptr;
  cuda::driver().context_current(&context);
  return context;
}

/// With no context current, and with that of each GPU.
void with_two_gpus(const Body& body) {
  for (const int chosen : {-1, 0, 1}) {
    in_child([&] {
      SCOPED_TRACE(chosen);
      MockNvidia& driver = install_gpu();
      driver.gpus = 2;
      cuda::Handle context = nullptr;
      if (chosen >= 0) {
        cuda::driver().primary_context_retain(&context, chosen);
        cuda::driver().context_push(context);
      }
      body(driver, {Stream(Device::cuda(0)), Stream(Device::cuda(1))});
      EXPECT_EQ(current_context(), context);
      EXPECT_EQ(driver.refusals, 0);
    });
  }
}

TEST(TwoGpus, BothAreListedAndNoThird) {
  with_two_gpus([](const MockNvidia&, const auto&) {
    const std::vector<DeviceInfo> listed = devices();
    ASSERT_EQ(listed.size(), 3);
    EXPECT_EQ(listed[2].device, Device::cuda(1));
    EXPECT_EQ(listed[2].problem, "");
    EXPECT_THAT([] { Stream{Device::cuda(2)}; }, fails_with("the GPUs are cuda:0 to cuda:1"));
  });
}

TEST(TwoGpus, EachRunsItsOwnKernelsAndTables) {
  with_two_gpus([](const MockNvidia& driver, const auto& streams) {
    for (const int gpu : {1, 0}) {
      const Stream& stream = streams.at(gpu);
      const AnyExpr expr = on_zeros(
          "resize width=40 height=9 interpolation=lanczos | box size=31 | convert type=u8 | label | sum", stream);
      const Array result = run(stream, std::array{expr})[0];
      EXPECT_EQ(result.device(), Device::cuda(gpu));
      download(result, Stream(stream.device()));
      stream.device().wait();
      stream.device().trim();
      EXPECT_GT(driver.launches[1], 0);
      EXPECT_EQ(driver.launches[0], gpu == 1 ? 0 : driver.launches[1]);
    }
  });
}

TEST(TwoGpus, MixingThemIsRefusedBeforeAnyLaunch) {
  with_two_gpus([](const MockNvidia& driver, const auto& streams) {
    const Stream& first = streams[0];
    const Stream& second = streams[1];
    const Image<u8, Gray> here({8, 8}, first);
    const Image<u8, Gray> there({8, 8}, second);
    const auto names_both = fails_with("the stream is on cuda:0, but an array (8x8 u8 image) is on cuda:1");
    const auto prepared = prepare(first, here | square());
    EXPECT_THAT([&] { run(first, there | square()); }, names_both);
    EXPECT_THAT([&] { run(first, here | add(there)); }, names_both);
    EXPECT_THAT([&] { run_into(first, there, here | square()); }, names_both);
    EXPECT_THAT([&] { prepared(first, there); }, names_both);
    EXPECT_THAT([&] { there.to_host(first); }, names_both);
    EXPECT_THAT([&] { copy_into(first, there, there); }, names_both);
    EXPECT_THAT([&] { prepared(second); }, fails_with("prepared for cuda:0, but the stream is on cuda:1"));
    EXPECT_THAT([&] { Stream::wrap(second.native_handle(), Device::cuda(0)); }, fails_with("context of cuda:0"));
    EXPECT_EQ(driver.launches, (Counts{0, 0}));
    run(Stream::wrap(second.native_handle(), Device::cuda(1)), there | square());
    EXPECT_EQ(driver.launches, (Counts{0, 1}));
  });
}

TEST(TwoGpus, ACopyBetweenThemArrivesOnEitherStream) {
  with_two_gpus([](const MockNvidia& driver, const auto& streams) {
    const Rect part{3, 2, 20, 5};
    for (const Stream& stream : streams) {
      const Host picture = random_host(image_shape(Type::u8, 3, {31, 9}));
      const Array source = upload(picture, streams[0]);
      const Array whole = Array::zeros(source.shape(), streams[1]);
      const Array pitched = Array::zeros(source.shape(), streams[1], Memory::pitched);
      const int waits = driver.waits_for_others[1];
      copy_into(stream, whole, source);
      EXPECT_GT(driver.waits_for_others[1], waits);
      copy_into(stream, pitched.view(part), source.view(part));
      EXPECT_TRUE(same(download(whole, streams[1]), picture));
      EXPECT_TRUE(same(download(pitched.view(part), streams[1]), download(source.view(part), streams[0])));
    }
    for (const Stream& stream : streams) stream.device().wait();
    EXPECT_EQ(driver.device_blocks, 0);
  });
}

TEST(TwoGpus, OneWaitsForTheOther) {
  with_two_gpus([](const MockNvidia& driver, const auto& streams) {
    streams[1].wait_for(streams[0]);
    EXPECT_EQ(driver.waits_for_others, (Counts{0, 1}));
    streams[0].wait_for(streams[1].record());
    EXPECT_EQ(driver.waits_for_others, (Counts{1, 1}));
  });
}

}  // namespace
}  // namespace onepass::test

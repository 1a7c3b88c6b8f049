#include <thread>

#include "child.hpp"
#include "gate.hpp"

namespace onepass::test {
namespace {

class Fork : public testing::Test {
 protected:
  /// With tiles for several threads, a table that the library caches, and an algorithm of its own.
  Array total_on(const Stream& on) const {
    return run(on, std::array{AnyExpr(ones) |
                              parse("resize width=600 height=200 interpolation=cubic | running_sum | max_value")})[0];
  }
  void check(const Array& total, const Stream& on) const { EXPECT_EQ(download(total, on).at(0, 0), 600); }

  Stream stream{Device::cpu()};
  Array ones = upload(make_host(image_shape(Type::u8, 1, {64, 48}), [](i64, i64, int) { return 1; }), stream);
};

TEST_F(Fork, AChildHasItsParentsStreamsAndResults) {
  stream.done().then([](const Pending<void>&) {});
  const Array in_flight = total_on(stream);
  const Pending<void> done = stream.done();
  in_child([&] {
    done.get();
    check(in_flight, stream);
    check(total_on(stream), Stream(Device::cpu()));
    std::promise<void> called;
    stream.done().then([&](const Pending<void>&) { called.set_value(); });
    called.get_future().wait();
    Device::cpu().wait();
    in_child([&] { check(total_on(stream), stream); });
  });
  check(total_on(stream), stream);
}

TEST_F(Fork, OtherThreadsMayBeInsideTheLibrary) {
  check(total_on(stream), stream);
  const auto keep_busy = [&](const std::stop_token& stop) {
    while (!stop.stop_requested()) check(total_on(stream), Stream(Device::cpu()));
  };
  const std::array threads{std::jthread(keep_busy), std::jthread(keep_busy)};
  for (int round = 0; round < 100 && !HasFailure(); ++round) in_child([&] { check(total_on(stream), stream); });
}

TEST_F(Fork, WorkBehindAHostFunctionStaysWithTheParent) {
  const Array finished = total_on(stream);
  stream.wait();
  Gate gate(stream);
  const Array held = total_on(stream);
  const Pending<void> done = stream.done();
  in_child([&] {
    const Stream fresh(Device::cpu());
    check(finished, fresh);
    check(total_on(fresh), fresh);
    EXPECT_THAT([&] { download(held, fresh); }, fails_with("unfinished at a fork"));
    EXPECT_THAT([&] { done.get(); }, fails_with("unfinished at a fork"));
    EXPECT_THAT([&] { stream.wait(); }, fails_with("unfinished at a fork"));
  });
  gate.open();
  check(held, stream);
}

TEST_F(Fork, AChildIsRefusedItsParentsGpu) {
  if (!has_gpu()) GTEST_SKIP() << "no GPU";
  std::optional<Stream> gpu(Device::cuda());
  Array array = upload(row_of(Type::u8, {1, 2}), *gpu);
  in_child([&] {
    EXPECT_THAT([&] { download(array, *gpu); }, fails_with("forked process"));
    EXPECT_THAT([&] { Stream(); }, fails_with("forked process"));
    array = {};
    gpu.reset();
    check(total_on(stream), stream);
  });
  EXPECT_THAT(download(array, *gpu).values, testing::ElementsAre(1, 2));
}

}  // namespace
}  // namespace onepass::test

// Ordering, lifetime and memory. The CPU device follows the same rules, so the sanitizers check them too.
#include <malloc.h>
#include <tbb/task_group.h>

#include <atomic>
#include <cfenv>
#include <latch>
#include <thread>

#include "cuda/nvrtc.hpp"
#include "gate.hpp"
#include "runtime/plan_cache.hpp"

namespace onepass::test {
namespace {
using testing::Each;
using testing::ElementsAre;

ON_EACH_DEVICE(Streams);

TEST_P(Streams, AnInputOutlivesItsHandle) {
  const Stream other(GetParam());
  const Size size{300, 200};
  const auto queue_work = [&] {
    auto total = run(stream(), run(stream(), Image<u8>(size, stream()) + 3) | median(7) | sum());
    for (const Stream& each : {stream(), other}) fill(each, Image<u8>(size, each), 200);
    return total;
  };
  queue_work();
  Gate gate(stream());
  const auto total = queue_work();
  gate.open();
  EXPECT_THAT(total.to_host(stream()), ElementsAre(3 * 300 * 200));
}

TEST_P(Streams, ReadsAndWritesOnOtherStreamsWaitTheirTurn) {
  const Stream reader(GetParam());
  const Stream writer(GetParam());
  const Vector<i32> shared(1000, stream());
  const auto read = prepare(reader, shared + 1);
  fill(writer, shared, 1);
  Gate gate(stream());
  fill(stream(), shared, 5);
  read(reader);
  fill(writer, shared, 9);
  const Pending<void> overwritten = writer.done();
  EXPECT_FALSE(overwritten.ready());
  gate.open();
  EXPECT_THAT(read.result().to_host(reader), Each(6));
  EXPECT_THAT(shared.to_host(stream()), Each(9));
}

TEST_P(Streams, EventsAndHostFunctionsKeepTheirOrder) {
  for (const Device device : {GetParam(), Device::cpu()}) {
    const Stream follower(device);
    std::atomic<int> steps = 0;
    Gate gate(stream());
    stream().call([&] { steps = 10 * steps + 1; });
    const Event event = stream().record();
    follower.wait_for(event);
    follower.call([&] { steps = 10 * steps + 2; });
    stream().wait_for(follower);
    stream().call([&] { steps = 10 * steps + 3; });
    EXPECT_FALSE(event.ready());
    EXPECT_EQ(steps, 0);
    gate.open();
    GetParam().wait();
    EXPECT_TRUE(event.ready());
    EXPECT_EQ(steps, 123);
  }
}

TEST_P(Streams, AHostFunctionSeesEarlierWorkAndFeedsLaterWork) {
  const Vector<i32> pinned(2, stream(), Memory::pinned);
  fill(stream(), pinned, 4);
  stream().call([pinned] { pinned.span()[1] += pinned.span()[0]; });
  EXPECT_THAT(run(stream(), pinned * 2).to_host(stream()), ElementsAre(8, 16));
}

TEST(CpuStreams, BriefWorkIsDoneInTheCallUnlessOtherWorkIsAhead) {
  const Stream stream(Device::cpu());
  const Vector<i32> count(100, stream);
  for (int call = 1; call <= 100; ++call) {
    run_into(stream, count, count + 1);
    ASSERT_TRUE(stream.record().ready());
    ASSERT_EQ(count.data()[99], call);
  }
  Gate gate(stream);
  run_into(stream, count, count + 1);
  EXPECT_EQ(count.data()[99], 100);
  gate.open();
  EXPECT_THAT(count.to_host(stream), Each(101));
}

TEST(CpuStreams, TheCallersRoundingModeChangesNoResult) {
  for (const i64 length : {16, 1 << 22}) {
    const Stream setup(Device::cpu());
    const Vector<f32> ones = run(setup, Vector<f32>(length, setup) + 1);
    const auto sum = prepare(setup, ones + 0x1p-30);
    setup.wait();
    std::fesetround(FE_UPWARD);
    const Stream stream(Device::cpu());
    sum(stream);
    EXPECT_EQ(std::fegetround(), FE_UPWARD);
    std::fesetround(FE_TONEAREST);
    EXPECT_EQ(std::ranges::count(sum.result().to_host(stream), 1.0F), length);
  }
}

TEST(CpuStreams, AWaiterInACancelledTaskGetsWholeResults) {
  constexpr i64 length = 1 << 20;
  const Stream stream(Device::cpu());
  const Vector<i32> count(length, stream);
  tbb::task_group group;
  group.run_and_wait([&] {
    group.cancel();
    for (int call = 0; call < 20; ++call) {
      run_into(stream, count, count + 1);
      stream.wait();
    }
  });
  EXPECT_EQ(std::ranges::count(count.to_host(stream), 20), length);
}

TEST(CpuStreams, WaitersThatShareAStreamKeepItsOrder) {
  constexpr i64 length = 1 << 19;
  const Stream stream(Device::cpu());
  const Vector<i32> count(length, stream);
  std::atomic<int> calls = 0;
  const auto add_and_wait = [&] {
    for (int round = 0; round < 25; ++round) {
      run_into(stream, count, count + 1);
      if (round % 3 == 0) stream.call([&] { ++calls; });
      stream.wait();
    }
  };
  std::array threads{std::thread(add_and_wait), std::thread(add_and_wait), std::thread(add_and_wait)};
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(std::ranges::count(count.to_host(stream), 75), length);
  EXPECT_EQ(calls, 27);
}

TEST_P(Streams, WorkGoesOnAfterItsStreamIsDropped) {
  const Vector<u8> values(100, stream());
  fill(stream(), values, 1);
  std::optional<Stream> brief(GetParam());
  Gate gate(*brief);
  fill(*brief, values, 7);
  brief.reset();
  gate.open();
  EXPECT_THAT(values.to_host(stream()), Each(7));
}

TEST_P(Streams, SixteenThreadsNeverSeeEachOthersResults) {
  const Size size{24, 8};
  const auto shared = prepare(stream(), Image<i32>(size, stream()) | transpose() | sharpen() | transpose() | sum());
  std::atomic<int> wrong = 0;
  std::vector<std::jthread> threads;
  threads.reserve(16);
  for (int id = 0; id < 16; ++id) {
    threads.emplace_back([&, id] {
      const Stream own = id % 4 == 0 ? stream() : Stream(GetParam());
      const Image<i32> input(size, own);
      const Constant<i64> total({0}, own);
      const auto tripled = filter({{1.0 * id, 1, 2.0 * id}});
      for (int round = 0; round < 1000; ++round) {
        fill(own, input, round);
        shared.into(own, total, run(own, input | tripled));
        if (total.to_host(own)[0] != size.width * size.height * round * (3 * id + 1)) ++wrong;
      }
    });
  }
  threads.clear();
  EXPECT_EQ(wrong, 0);
}

TEST_P(Streams, RunningOutOfMemoryLeavesTheStreamWorking) {
  const Image<f64> small({2, 1}, stream());
  EXPECT_THAT([&] { return Vector<u8>(i64{1} << 42, stream()); }, fails_with("out of memory"));
  EXPECT_THAT([&] { run(stream(), small | resize({1 << 20, 1 << 20})); }, fails_with("out of memory"));
  EXPECT_THAT(run(stream(), small + 1).to_host(stream()), ElementsAre(1, 1));
}

TEST_P(Streams, ExitingWithWorkInFlightIsClean) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto exit_busy = [&] {
    static const Image<u8> kept({500, 500}, stream());
    for (int k = 0; k < 5; ++k) download(stream(), run(stream(), kept | median(5))).then([](auto&) {});
    stream().call([] {});
    std::exit(0);
  };
  EXPECT_EXIT(exit_busy(), testing::ExitedWithCode(0), "^$");
}

TEST_P(Streams, AMillionCallsCompileNothingNewAndLeakNothing) {
  const Vector<f32> input(2000, stream());
  const auto calls = [&](int first, int last) {
    for (int k = first; k < last; ++k) run(stream(), input.slice(k % 7, 1 + k % 61) * k);
    stream().wait();
    GetParam().trim();
    return std::array{runtime::plans_made(), cuda::kernels_compiled(), GetParam().memory().used,
                      static_cast<i64>(mallinfo2().uordblks)};
  };
  const auto [plans, kernels, used, heap] = calls(0, 1000);
  EXPECT_THAT(calls(1000, 1001000), ElementsAre(plans, kernels, used, testing::Lt(heap + (1 << 20))));
}

TEST_P(Streams, ThePoolHasACapAndATrim) {
  constexpr i64 bytes = 64 << 20;
  const Device device = GetParam();
  const auto spare_after_use = [&] {
    const i64 before = device.memory().used;
    std::optional<Vector<u8>> held(std::in_place, bytes, stream());
    stream().wait();
    EXPECT_EQ(device.memory().used, before + bytes);
    held.reset();
    stream().wait();
    return device.memory().spare;
  };
  device.wait();
  EXPECT_GE(spare_after_use(), bytes);
  device.trim();
  EXPECT_LT(device.memory().spare, bytes);
  device.set_pool_cap(0);
  EXPECT_LT(spare_after_use(), bytes);
  device.set_pool_cap(8 * bytes);
  EXPECT_GT(device.memory().total, device.memory().free);
}

TEST_P(Streams, TheCallerCanSupplyTheScratch) {
  const Image<u8> image = run(stream(), Image<u8>({900, 300}, stream()) + 2);
  const Constant<i64> total({0}, stream());
  stream().wait();
  const i64 before = GetParam().memory().used;
  const auto bare = prepare_into(stream(), {.own_scratch = false}, total, image | sharpen() | transpose() | sum());
  EXPECT_EQ(GetParam().memory().used, before);
  const i64 needed = bare.scratch_bytes();
  EXPECT_GE(needed, 900 * 300);
  EXPECT_THAT([&] { bare(stream()); }, fails_with(fmt::format("needs {} bytes of scratch, got none", needed)));

  const Vector<u8> scratch(needed + 4, stream());
  EXPECT_THAT([&] { bare.with_scratch(stream(), scratch.slice(0, 100)); },
              fails_with(fmt::format("needs {} bytes of scratch, got 100", needed)));
  const i64 with_scratch = GetParam().memory().used;
  const auto supplied = bare.with_scratch(stream(), scratch.slice(3, needed));
  EXPECT_THAT(supplied(stream()).to_host(stream()), ElementsAre(2 * 900 * 300));
  EXPECT_EQ(GetParam().memory().used, with_scratch);
}

TEST_P(Streams, BorrowedMemoryIsReleasedWhenItsWorkIsDone) {
  const Vector<u8> owner = run(stream(), Vector<u8>(64, stream()) + 2);
  const Stream other(GetParam());
  run(stream(), owner | sum());
  stream().wait();
  std::latch released(1);
  Gate gate(other);
  const auto totals = [&] {
    const auto borrowed = Vector<u8>::borrow(owner.data(), 64, GetParam(), [&] { released.count_down(); });
    return std::array{run(stream(), borrowed | sum()), run(other, borrowed | sum())};
  }();
  EXPECT_FALSE(released.try_wait());
  gate.open();
  released.wait();
  for (const auto& total : totals) EXPECT_THAT(total.to_host(stream()), ElementsAre(128));
}

TEST_P(Streams, ALoanCountsAsAUse) {
  const Stream borrower(GetParam());
  const Vector<i32> pinned(3, stream(), Memory::pinned);
  const auto doubled = prepare(stream(), pinned * 2);
  Gate gate(borrower);
  {
    const Loan loan = pinned.lend(borrower, Access::write);
    borrower.call([data = pinned.data()] { data[1] = 21; });
  }
  doubled(stream());
  gate.open();
  EXPECT_THAT(doubled.result().to_host(stream()), ElementsAre(0, 42, 0));
}

}  // namespace
}  // namespace onepass::test

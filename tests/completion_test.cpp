#include <thread>

#include "gate.hpp"

namespace onepass::test {
namespace {
using testing::ElementsAre;

/// A coroutine that starts at once and is destroyed with its owner.
struct Owned {
  struct promise_type {
    Owned get_return_object() { return Owned(std::coroutine_handle<promise_type>::from_promise(*this)); }
    static std::suspend_never initial_suspend() { return {}; }
    static std::suspend_always final_suspend() noexcept { return {}; }
    static void return_void() {}
    static void unhandled_exception() { std::terminate(); }
  };
  explicit Owned(std::coroutine_handle<> handle)
      : frame(handle.address(), [](void* address) { std::coroutine_handle<>::from_address(address).destroy(); }) {}
  std::shared_ptr<void> frame;
};

/// Collects one job, for the test's own thread to run.
struct Mailbox {
  std::shared_ptr<std::promise<std::function<void()>>> job = std::make_shared<std::promise<std::function<void()>>>();
  Executor executor() const {
    return [job = job](std::function<void()> posted) { job->set_value(std::move(posted)); };
  }
  void run_one() const { job->get_future().get()(); }
};

Owned note_outcome(Pending<void> pending, std::string* outcome) {
  try {
    co_await pending;
    *outcome = "done";
  } catch (const std::exception& error) {
    *outcome = error.what();
  }
}

Owned note_padded(Stream stream, Image<u8> image, Executor executor, std::vector<u8>* seen) {
  *seen = co_await download(stream, run(stream, image | pad({.left = 1, .value = 7}) | box(1))).on(executor);
}

Owned note_darkest(Pending<Extreme<Values<u8>>> pending, std::vector<i64>* seen) {
  const Extreme<Values<u8>> darkest = co_await pending;
  *seen = {darkest.value[0], darkest.x[0], darkest.y[0]};
}

ON_EACH_DEVICE(Completion);

TEST_P(Completion, NoKindOfWaitBlocksAndEachIsAnswered) {
  Gate gate(stream());
  const Pending<void> done = stream().done();
  std::future<void> future = done.future();
  std::promise<std::thread::id> called;
  done.then([&](const Pending<void>& finished) {
    finished.get();
    stream().wait();  // CUDA would refuse this inside one of its callbacks
    called.set_value(std::this_thread::get_id());
  });
  std::string outcome;
  const Mailbox mailbox;
  const Owned waiter = note_outcome(done.on(mailbox.executor()), &outcome);
  EXPECT_FALSE(done.ready());
  EXPECT_EQ(future.wait_for(std::chrono::seconds(0)), std::future_status::timeout);

  gate.open();
  future.get();
  EXPECT_NE(called.get_future().get(), std::this_thread::get_id());
  EXPECT_EQ(outcome, "");
  mailbox.run_one();
  EXPECT_EQ(outcome, "done");
}

TEST_P(Completion, DownloadsAndStatisticsArriveWithTheirValues) {
  const Image<u8> image({2, 2}, std::vector<u8>{5, 4, 3, 6}, stream());
  std::vector<i64> seen;
  const Mailbox mailbox;
  const Owned waiter =
      note_darkest(download(stream(), run(stream(), image | min_index())).on(mailbox.executor()), &seen);
  mailbox.run_one();
  EXPECT_THAT(seen, ElementsAre(3, 0, 1));

  const auto [column, total] =
      download(stream(), std::tuple(image.view({1, 0, 1, 2}), run(stream(), image | sum()))).future().get();
  EXPECT_THAT(column, ElementsAre(4, 6));
  EXPECT_THAT(total, ElementsAre(18));
}

TEST_P(Completion, OptionsCanBeWrittenInsideTheAwaitedExpression) {
  std::vector<u8> seen;
  const Mailbox mailbox;
  const Owned waiter = note_padded(stream(), {{2, 1}, std::vector<u8>{5, 4}, stream()}, mailbox.executor(), &seen);
  mailbox.run_one();
  EXPECT_THAT(seen, ElementsAre(7, 5, 4));
}

TEST_P(Completion, AFailureReachesEveryWaiter) {
  const Vector<u8> values({1}, stream());
  const Pending<void> before = stream().done();
  stream().call([] { throw Error("the camera is unplugged"); });
  const auto failed = fails_with("unplugged");
  std::string outcome;
  const Mailbox mailbox;
  const Owned waiter = note_outcome(stream().done().on(mailbox.executor()), &outcome);
  mailbox.run_one();
  EXPECT_EQ(outcome, "the camera is unplugged");
  EXPECT_THAT([&] { stream().wait(); }, failed);
  EXPECT_THAT([&] { stream().done().future().get(); }, failed);
  EXPECT_THAT([&] { download(stream(), values).get(); }, failed);
  EXPECT_THAT([&] { values.to_host(stream()); }, failed);
  EXPECT_NO_THROW(before.get());
  EXPECT_THAT(values.to_host(Stream(GetParam())), ElementsAre(1));
}

TEST_P(Completion, DroppingOrCancellingAWaitIsSafe) {
  const Vector<u8> values({1, 2}, stream());
  download(stream(), values).get();
  Gate gate(stream());
  download(stream(), values);
  std::string outcome;
  const Mailbox for_destroyed;
  note_outcome(stream().done().on(for_destroyed.executor()), &outcome);

  const auto cancelled = download(stream(), values);
  auto future = cancelled.future();
  cancelled.cancel();
  EXPECT_THROW(future.get(), Cancelled);
  EXPECT_THROW(cancelled.get(), Cancelled);

  gate.open();
  for_destroyed.run_one();
  EXPECT_EQ(outcome, "");
  EXPECT_THAT(download(stream(), values).get(), ElementsAre(1, 2));
}

}  // namespace
}  // namespace onepass::test

#include "device/serial_thread.hpp"

#include <atomic>
#include <condition_variable>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <set>
#include <thread>
#include <utility>
#include <vector>

#include "base/fail.hpp"

namespace onepass::device {
namespace {
std::atomic<bool> exiting = false;
thread_local const void* own_state = nullptr;
}  // namespace

struct SerialThread::State {
  std::mutex mutex;
  std::condition_variable submitted_more;
  std::condition_variable finished_more;
  std::deque<std::function<void()>> jobs;
  std::uint64_t submitted = 0;
  std::uint64_t finished = 0;
  std::uint64_t failed_job = 0;
  std::exception_ptr failure;
  bool is_stream = false;
  bool started = false;
  bool abandoned = false;

  void serve() {
    own_state = this;
    std::unique_lock lock(mutex);
    while (true) {
      submitted_more.wait(lock, [&] { return abandoned || !jobs.empty(); });
      if (jobs.empty()) return;
      std::function<void()> job = std::move(jobs.front());
      jobs.pop_front();
      lock.unlock();
      std::exception_ptr thrown;
      try {
        std::exchange(job, nullptr)();
      } catch (...) {
        thrown = std::current_exception();
      }
      lock.lock();
      if (thrown && !failure) std::tie(failure, failed_job) = std::pair(thrown, finished);
      ++finished;
      finished_more.notify_all();
    }
  }
};

/// The threads that are running.
class SerialThread::Registry {
 public:
  static Registry& get() {
    static Registry& registry = *new Registry;
    return registry;
  }

  void start(const std::shared_ptr<State>& state) {
    const std::lock_guard lock(mutex_);
    std::thread([this, state] {
      state->serve();
      const std::lock_guard ending(mutex_);
      running_.erase(state);
    }).detach();
    running_.insert(state);
  }

  void wait(bool streams_only) {
    std::vector<Point> points;
    for (const auto& state : snapshot()) {
      const std::lock_guard lock(state->mutex);
      if (state.get() != own_state && (state->is_stream || !streams_only)) points.push_back({state, state->submitted});
    }
    for (const Point& point : points) point.wait();
  }

 private:
  // No job may be running while the libraries that it uses are torn down.
  Registry() {
    std::atexit([] {
      exiting = true;
      get().wait(false);
    });
  }

  std::set<std::shared_ptr<State>> snapshot() {
    const std::lock_guard lock(mutex_);
    return running_;
  }

  std::mutex mutex_;
  std::set<std::shared_ptr<State>> running_;
};

bool SerialThread::Point::reached() const {
  const std::lock_guard lock(state_->mutex);
  return state_->finished >= count_;
}

void SerialThread::Point::wait() const {
  std::unique_lock lock(state_->mutex);
  if (own_state == state_.get() && state_->finished < count_) fail("a host function cannot wait for its own stream");
  state_->finished_more.wait(lock, [&] { return state_->finished >= count_; });
}

std::exception_ptr SerialThread::Point::failure() const {
  const std::lock_guard lock(state_->mutex);
  return state_->failed_job < count_ ? state_->failure : nullptr;
}

SerialThread::SerialThread(bool is_stream) : state_(std::make_shared<State>()) { state_->is_stream = is_stream; }

SerialThread::~SerialThread() {
  const std::lock_guard lock(state_->mutex);
  state_->abandoned = true;
  state_->submitted_more.notify_one();
}

void SerialThread::submit(std::function<void()> job) {
  const std::lock_guard lock(state_->mutex);
  if (!state_->started) Registry::get().start(state_);
  state_->started = true;
  state_->jobs.push_back(std::move(job));
  ++state_->submitted;
  state_->submitted_more.notify_one();
}

SerialThread::Point SerialThread::now() const {
  const std::lock_guard lock(state_->mutex);
  return {state_, state_->submitted};
}

void SerialThread::limit_backlog(std::uint64_t jobs) const {
  if (own_state != nullptr) return;  // the backlog could be waiting for this very thread
  std::unique_lock lock(state_->mutex);
  state_->finished_more.wait(lock, [&] { return state_->submitted - state_->finished <= jobs; });
}

void SerialThread::wait_for_streams() { Registry::get().wait(true); }

void post_callback(std::function<void()> callback) {
  static SerialThread& thread = *new SerialThread;
  thread.submit([callback = std::move(callback)] {
    if (!exiting) callback();
  });
}

}  // namespace onepass::device

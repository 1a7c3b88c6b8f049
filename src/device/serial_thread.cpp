#include "device/serial_thread.hpp"

#include <pthread.h>

#include <atomic>
#include <cfenv>
#include <condition_variable>
#include <cstdlib>
#include <deque>
#include <set>
#include <thread>
#include <utility>
#include <vector>

#include "base/fail.hpp"
#include "base/fork.hpp"

namespace onepass::device {
namespace {
std::atomic<bool> exiting = false;
std::atomic<int> host_functions = 0;
thread_local const void* own_state = nullptr;

/// A user's thread may round another way or flush subnormals, and a thread that it starts inherits that.
class DefaultFloatMode {
 public:
  DefaultFloatMode() {
    fegetmode(&own_);
    fesetmode(FE_DFL_MODE);
  }
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;
  ~DefaultFloatMode() { fesetmode(&own_); }

 private:
  femode_t own_{};
};
}  // namespace

struct SerialThread::State {
  struct Job {
    std::function<void()> run;
    bool is_work;
  };

  Mutex mutex;
  std::condition_variable_any submitted_more;
  std::condition_variable_any finished_more;
  std::deque<Job> jobs;
  std::uint64_t submitted = 0;
  std::uint64_t finished = 0;
  std::uint64_t failed_job = 0;
  std::exception_ptr failure;
  bool is_stream = false;
  bool started = false;
  bool abandoned = false;
  /// Whether some thread is running a job.
  bool busy = false;

  void serve() {
    const DefaultFloatMode mode;
    own_state = this;
    if (is_stream) mark_as_stream_thread();
    std::unique_lock lock(mutex);
    while (true) {
      submitted_more.wait(lock, [&] { return !busy && (abandoned || !jobs.empty()); });
      if (jobs.empty()) return;
      run_next(lock);
    }
  }

  void run_next(std::unique_lock<Mutex>& lock) {
    Job job = std::move(jobs.front());
    jobs.pop_front();
    const bool skips = job.is_work && failure;
    busy = true;
    lock.unlock();
    std::exception_ptr thrown;
    try {
      if (const std::function<void()> run = std::exchange(job.run, nullptr); !skips) run();
    } catch (...) {
      thrown = std::current_exception();
    }
    lock.lock();
    busy = false;
    if (thrown && !failure) std::tie(failure, failed_job) = std::pair(thrown, finished);
    ++finished;
    finished_more.notify_all();
  }

  /// In a forked child. The next job starts another thread.
  void lose_thread() {
    // The old ones count waiters that are gone, and the jobs' captures are the parent's to release.
    std::construct_at(&submitted_more);
    std::construct_at(&finished_more);
    std::construct_at(&jobs);
    if (finished != submitted && !failure) std::tie(failure, failed_job) = std::pair(left_in_parent(), finished);
    finished = submitted;
    started = busy = false;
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
    running_.insert(state);
    try {
      std::thread([this, state] {
        state->serve();
        const std::lock_guard ending(mutex_);
        running_.erase(state);
      }).detach();
    } catch (const std::system_error& error) {
      running_.erase(state);
      fail("cannot start a thread: {}", error.what());
    } catch (const std::bad_alloc&) {
      running_.erase(state);
      throw;
    }
  }

  /// Returns whether there was anything to wait for.
  bool wait(bool streams_only) {
    std::vector<Point> points;
    for (const auto& state : snapshot()) {
      const std::lock_guard lock(state->mutex);
      if (state.get() != own_state && (state->is_stream || !streams_only) && state->finished != state->submitted)
        points.push_back({state, state->submitted});
    }
    for (const Point& point : points) point.wait();
    return !points.empty();
  }

 private:
  // No job may be running while the libraries that it uses are torn down.
  Registry() {
    std::atexit([] {
      exiting = true;
      get().wait(false);
    });
    // A host function could be waiting for the very thread that forks.
    before_fork([] {
      while (host_functions == 0 && get().wait(true)) continue;
    });
    pthread_atfork(nullptr, nullptr, [] {
      host_functions = 0;
      std::erase_if(get().running_, [](const std::shared_ptr<State>& state) {
        if (state.get() != own_state) state->lose_thread();
        return !state->started;
      });
    });
  }

  std::set<std::shared_ptr<State>> snapshot() {
    const std::lock_guard lock(mutex_);
    return running_;
  }

  Mutex mutex_;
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

void SerialThread::Point::help() const {
  if (own_state == nullptr) {
    // `fork` waits for the streams' jobs only after it has stopped threads such as this one.
    const DelayFork until_done;
    std::unique_lock lock(state_->mutex);
    if (state_->finished >= count_) return;
    const DefaultFloatMode mode;
    while (state_->finished < count_ && !state_->busy && state_->jobs.front().is_work) state_->run_next(lock);
    if (state_->abandoned || !state_->jobs.empty()) state_->submitted_more.notify_one();
  }
  wait();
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

void SerialThread::submit(std::function<void()> job) { push(std::move(job), false); }
void SerialThread::submit_work(std::function<void()> work) { push(std::move(work), true); }

void SerialThread::push(std::function<void()> job, bool is_work) {
  const std::lock_guard lock(state_->mutex);
  if (!state_->started) Registry::get().start(state_);
  state_->started = true;
  state_->jobs.push_back({std::move(job), is_work});
  ++state_->submitted;
  if (!state_->busy) state_->submitted_more.notify_one();
}

bool SerialThread::run_if_idle(const std::function<void()>& job) {
  const std::lock_guard lock(state_->mutex);
  if (state_->finished != state_->submitted || state_->failure) return false;
  try {
    const DefaultFloatMode mode;
    job();
  } catch (...) {
    state_->failure = std::current_exception();
    state_->failed_job = state_->finished;
    state_->finished = ++state_->submitted;
  }
  return true;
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

std::exception_ptr left_in_parent() {
  return std::make_exception_ptr(Error("this work was unfinished at a fork, and goes on only in the parent process"));
}

std::function<void()> counted_until_done(std::function<void()> host_function) {
  const auto done = [born = fork_generation()](const void*) { host_functions -= born == fork_generation() ? 1 : 0; };
  ++host_functions;
  return [function = std::move(host_function), count = std::shared_ptr<void>(nullptr, done)]() mutable {
    const std::shared_ptr<void> until_return = std::move(count);
    function();
  };
}

void post_callback(std::function<void()> callback) {
  static SerialThread& thread = *new SerialThread;
  thread.submit([callback = std::move(callback)] {
    if (!exiting) callback();
  });
}

}  // namespace onepass::device

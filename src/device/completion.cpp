#include <condition_variable>
#include <onepass/pending.hpp>
#include <vector>

#include "base/fork.hpp"
#include "device/serial_thread.hpp"

namespace onepass::detail {

struct Completion::State {
  Mutex mutex;
  std::condition_variable_any changed;
  bool finished = false;
  std::exception_ptr failure;
  std::vector<std::function<void()>> jobs;
  int generation = fork_generation();

  /// In a forked child, nothing would ever finish it.
  std::unique_lock<Mutex> lock() {
    std::unique_lock locked(mutex);
    if (!finished && generation != fork_generation()) {
      failure = device::left_in_parent();
      finished = true;
    }
    return locked;
  }
};

Completion::Completion() : state_(std::make_shared<State>()) {}

void Completion::finish(std::exception_ptr failure) const {
  std::vector<std::function<void()>> jobs;
  {
    const std::unique_lock lock = state_->lock();
    if (state_->finished) return;
    state_->finished = true;
    state_->failure = std::move(failure);
    jobs.swap(state_->jobs);
    state_->changed.notify_all();
  }
  for (const auto& job : jobs) job();
}

bool Completion::ready() const {
  const std::unique_lock lock = state_->lock();
  return state_->finished;
}

void Completion::wait() const {
  std::unique_lock lock = state_->lock();
  state_->changed.wait(lock, [&] { return state_->finished; });
  if (state_->failure) std::rethrow_exception(state_->failure);
}

void Completion::then_inline(std::function<void()> job) const {
  std::unique_lock lock = state_->lock();
  if (!state_->finished) return state_->jobs.push_back(std::move(job));
  lock.unlock();
  job();
}

void Completion::then(std::function<void()> job, Executor executor) const {
  // The executor is the user's code too, so even it runs on the callback thread. So do the captures' destructors.
  auto task = std::make_shared<std::function<void()>>(std::move(job));
  if (executor) *task = [executor = std::move(executor), job = std::move(*task)] { executor(job); };
  then_inline([task] { device::post_callback(std::move(*task)); });
}

}  // namespace onepass::detail

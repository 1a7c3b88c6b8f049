#include "cpu/serial_thread.hpp"

#include <utility>

namespace onepass::cpu {

SerialThread::~SerialThread() {
  {
    const std::lock_guard lock(state_->mutex);
    state_->stopping = true;
  }
  state_->submitted_more.notify_one();
  if (thread_.joinable()) thread_.join();
}

void SerialThread::submit(std::function<void()> job) {
  {
    const std::lock_guard lock(state_->mutex);
    if (!thread_.joinable()) thread_ = std::thread(&SerialThread::serve, this);
    state_->jobs.push_back(std::move(job));
    ++state_->submitted;
  }
  state_->submitted_more.notify_one();
}

void SerialThread::serve() {
  State& state = *state_;
  std::unique_lock lock(state.mutex);
  while (true) {
    state.submitted_more.wait(lock, [&] { return state.stopping || !state.jobs.empty(); });
    if (state.jobs.empty()) return;
    std::function<void()> job = std::move(state.jobs.front());
    state.jobs.pop_front();
    lock.unlock();
    std::exception_ptr failure;
    try {
      std::exchange(job, nullptr)();
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    if (!state.failure) state.failure = failure;
    ++state.finished;
    state.finished_more.notify_all();
  }
}

std::function<void()> SerialThread::barrier() const {
  const std::lock_guard lock(state_->mutex);
  return [state = state_, awaited = state_->submitted] {
    std::unique_lock waiting(state->mutex);
    state->finished_more.wait(waiting, [&] { return state->finished >= awaited; });
    if (state->failure) std::rethrow_exception(state->failure);
  };
}

void SerialThread::wait() try { barrier()(); } catch (...) {
  const std::lock_guard lock(state_->mutex);
  state_->failure = nullptr;
  throw;
}

bool SerialThread::idle() const {
  const std::lock_guard lock(state_->mutex);
  return state_->finished == state_->submitted;
}

}  // namespace onepass::cpu

// A thread that runs jobs in order: the CPU's counterpart of a CUDA stream.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

namespace onepass::cpu {

class SerialThread {
 public:
  SerialThread() = default;
  SerialThread(const SerialThread&) = delete;
  SerialThread& operator=(const SerialThread&) = delete;
  /// Finishes the queued jobs.
  ~SerialThread();

  void submit(std::function<void()> job);
  /// A job for another thread that waits for everything submitted here so far, and throws if any of it failed.
  std::function<void()> barrier() const;
  /// Waits likewise. A failure is forgotten once it has been thrown here.
  void wait();
  bool idle() const;

 private:
  /// Shared, so that a barrier may outlive the thread.
  struct State {
    std::mutex mutex;
    std::condition_variable submitted_more;
    std::condition_variable finished_more;
    std::deque<std::function<void()>> jobs;
    std::uint64_t submitted = 0;
    std::uint64_t finished = 0;
    bool stopping = false;
    std::exception_ptr failure;
  };
  void serve();

  std::shared_ptr<State> state_ = std::make_shared<State>();
  std::thread thread_;
};

}  // namespace onepass::cpu

// A thread that runs jobs in order. It starts with its first job, and ends once its owner is gone and its jobs are
// done, so dropping it never waits. When the process exits, the jobs given so far finish first. So do a stream's
// before a fork, unless a host function is unfinished; in the child, the thread starts anew.
#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>

namespace onepass::device {

class SerialThread {
  struct State;

 public:
  /// The jobs given up to some moment. It may outlive the thread.
  class Point {
   public:
    bool reached() const;
    void wait() const;
    /// Waits too, but first does the work that the thread has not started, which spares it two wake-ups.
    void help() const;
    /// The exception from the first of those jobs to throw, once the point is reached.
    std::exception_ptr failure() const;
    bool is_on(const SerialThread& thread) const { return state_ == thread.state_; }

   private:
    friend class SerialThread;
    Point(std::shared_ptr<State> state, std::uint64_t count) : state_(std::move(state)), count_(count) {}
    std::shared_ptr<State> state_;
    std::uint64_t count_;
  };

  /// A stream's thread is one that `wait_for_streams` waits for.
  explicit SerialThread(bool is_stream = false);
  SerialThread(const SerialThread&) = delete;
  SerialThread& operator=(const SerialThread&) = delete;
  ~SerialThread();

  void submit(std::function<void()> job);
  /// A job that only computes, so that any thread can run it. It is skipped if an earlier job has thrown.
  void submit_work(std::function<void()> work);
  /// Runs a job in the call, if all earlier ones are done and none has thrown. It must be brief, since it holds up all
  /// other use of the thread, and must itself use none.
  bool run_if_idle(const std::function<void()>& job);
  Point now() const;
  /// Blocks a caller that is more than `jobs` ahead of the thread.
  void limit_backlog(std::uint64_t jobs) const;

  static void wait_for_streams();

 private:
  class Registry;
  void push(std::function<void()> job, bool is_work);

  std::shared_ptr<State> state_;
};

/// What a forked child hears of work that it did not inherit.
std::exception_ptr left_in_parent();

/// The same function. Until it has run, `fork` does not wait for the streams.
std::function<void()> counted_until_done(std::function<void()> host_function);

/// Runs a user's callback on the one thread kept for them. Those not yet started when the process exits are dropped.
void post_callback(std::function<void()> callback);

}  // namespace onepass::device

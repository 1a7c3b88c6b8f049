// Results that a stream has yet to produce: block on one, poll it, co_await it, or take a future or a callback.
#pragma once

#include <coroutine>
#include <functional>
#include <future>
#include <memory>
#include <onepass/error.hpp>

namespace onepass {

/// Runs a job somewhere of the caller's choosing, as in `[&](auto job) { asio::post(context, job); }`.
using Executor = std::function<void(std::function<void()>)>;

/// What the waiters of a cancelled wait get.
class Cancelled : public Error {
 public:
  Cancelled() : Error("the wait was cancelled") {}
};

namespace detail {

/// Finishes once, with or without a failure.
class Completion {
 public:
  Completion();
  void finish(std::exception_ptr failure) const;
  bool ready() const;
  /// Blocks until finished, and throws the failure.
  void wait() const;
  /// Runs `job` on whichever thread finishes, so it must be the library's own brief code.
  void then_inline(std::function<void()> job) const;
  /// Hands `job` to the executor, or with none, runs it on the library's callback thread.
  void then(std::function<void()> job, Executor executor) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace detail

/// Copies share one wait. Dropping them all is safe, and stops neither the work nor the callbacks.
template <class T>
class Pending {
 public:
  Pending(detail::Completion completion, std::function<T()> value)
      : completion_(std::move(completion)), value_(std::move(value)) {}

  bool ready() const { return completion_.ready(); }

  /// Blocks until ready. Throws if the stream has failed or the wait was cancelled.
  T get() const {
    completion_.wait();
    return value_();
  }

  /// Wakes every waiter with `Cancelled`, unless the result is ready. The work itself goes on.
  void cancel() const { completion_.finish(std::make_exception_ptr(Cancelled())); }

  /// The same wait, with callbacks and coroutines sent to `executor` instead of the library's callback thread.
  Pending on(const Executor& executor) const {
    Pending moved = *this;
    moved.executor_ = executor;
    return moved;
  }

  /// Once ready, calls `callback` with this wait, whose `get` gives the value or throws.
  void then(std::function<void(const Pending&)> callback) const {
    completion_.then([self = *this, callback = std::move(callback)] { callback(self); }, executor_);
  }

  std::future<T> future() const {
    auto task = std::make_shared<std::packaged_task<T()>>([self = *this] { return self.get(); });
    std::future<T> result = task->get_future();
    completion_.then_inline([task] { (*task)(); });
    return result;
  }

  class Awaiter {
   public:
    explicit Awaiter(Pending pending) : pending_(std::move(pending)) {}
    bool await_ready() const { return !pending_.executor_ && pending_.ready(); }
    T await_resume() const { return pending_.get(); }

    // Destroying the suspended coroutine destroys this awaiter, after which nothing resumes it.
    void await_suspend(std::coroutine_handle<> coroutine) {
      alive_ = std::make_shared<bool>();
      const detail::Completion completion = pending_.completion_;
      completion.then(
          [coroutine, alive = std::weak_ptr(alive_)] {
            if (alive.lock()) coroutine.resume();
          },
          pending_.executor_);
    }

   private:
    Pending pending_;
    std::shared_ptr<bool> alive_;
  };
  Awaiter operator co_await() const { return Awaiter(*this); }

  /// The same wait with another value, which `value` makes when it is asked for.
  template <class Make>
  auto giving(Make value) const {
    return Pending<std::invoke_result_t<Make>>(completion_, std::move(value)).on(executor_);
  }

 private:
  detail::Completion completion_;
  std::function<T()> value_;
  Executor executor_;
};

}  // namespace onepass

// A forked child has only the thread that forked, so no other may hold one of the library's locks at that moment.
#pragma once

#include <mutex>

namespace onepass {

/// `fork` waits until no other thread has one of these.
class DelayFork {
 public:
  DelayFork() { begin(); }
  DelayFork(const DelayFork&) = delete;
  DelayFork& operator=(const DelayFork&) = delete;
  ~DelayFork() { end(); }

 private:
  friend class Mutex;
  static void begin();
  static void end();
};

/// A mutex that a child never inherits locked.
class Mutex {
 public:
  void lock() {
    DelayFork::begin();
    mutex_.lock();
  }
  void unlock() {
    mutex_.unlock();
    DelayFork::end();
  }

 private:
  std::mutex mutex_;
};

/// `fork` stops other threads at their next lock, then calls `finish_work`, and only then stops the streams' threads.
void before_fork(void (*finish_work)());
void mark_as_stream_thread();

/// One more in a child than in its parent.
int fork_generation();

}  // namespace onepass

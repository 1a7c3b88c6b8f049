#pragma once

#include <exception>
#include <functional>

#include "base/fork.hpp"
#include "device/serial_thread.hpp"

namespace onepass::device {

/// The first exception from a stream's host functions, which every later waiter gets.
class Failure {
 public:
  void catch_from(std::function<void()> function) {
    try {
      function();
    } catch (...) {
      const std::lock_guard lock(mutex_);
      if (!first_) first_ = std::current_exception();
    }
    // Its captures may hold arrays, and a thread that a GPU may be waiting for must stay out of the CUDA driver.
    post_callback([spent = std::move(function)] {});
  }

  std::exception_ptr get() const {
    const std::lock_guard lock(mutex_);
    return first_;
  }

 private:
  mutable Mutex mutex_;
  std::exception_ptr first_;
};

}  // namespace onepass::device

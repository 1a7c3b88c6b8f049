// What stderr shows while many inputs are worked through: failures, a bar on a terminal, and a summary.
#pragma once

#include <chrono>
#include <onepass/element.hpp>
#include <string>

namespace onepass::cli {

class Progress {
 public:
  /// `total` is 0 if unknown. Unless `shown`, only failures print.
  Progress(std::string unit, i64 total, bool shown);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { erase(); }

  /// `failure` is empty if all went well.
  void advance(const std::string& failure);
  /// Takes the bar away, so that a line can be printed.
  void erase();
  /// Prints the summary, and gives the exit code.
  int finish();

 private:
  double seconds() const;

  std::string unit_;
  i64 total_;
  bool shown_;
  bool has_terminal_;
  bool drawn_ = false;
  i64 done_ = 0;
  i64 failed_ = 0;
  double next_draw_ = 0;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace onepass::cli

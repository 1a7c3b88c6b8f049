#include "progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <utility>

#include "commands.hpp"

namespace onepass::cli {

Progress::Progress(std::string unit, i64 total, bool shown)
    : unit_(std::move(unit)), total_(total), shown_(shown), has_terminal_(isatty(STDERR_FILENO) != 0) {}

double Progress::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void Progress::erase() {
  if (std::exchange(drawn_, false)) std::fputs("\r\033[K", stderr);
}

void Progress::advance(const std::string& failure) {
  constexpr i64 width = 30;
  constexpr double interval = 0.1;
  ++done_;
  if (!failure.empty()) {
    ++failed_;
    erase();
    report(failure);
  }
  const double now = seconds();
  if (!shown_ || !has_terminal_ || now < next_draw_) return;
  next_draw_ = now + interval;
  const double rate = static_cast<double>(done_) / now;
  const std::string line = total_ == 0
                               ? fmt::format("{} {}s, {:.0f} a second", done_, unit_, rate)
                               : fmt::format("[{:.<{}}] {}/{}, {:.0f} s left", std::string(width * done_ / total_, '#'),
                                             width, done_, total_, static_cast<double>(total_ - done_) / rate);
  std::fputs(("\r\033[K" + line).c_str(), stderr);
  drawn_ = true;
}

int Progress::finish() {
  erase();
  const i64 good = done_ - failed_;
  if (shown_) {
    report(fmt::format("{} {}{} done in {:.2f} s{}", good, unit_, good == 1 ? "" : "s", seconds(),
                       failed_ == 0 ? "" : fmt::format("; {} failed", failed_)));
  }
  return failed_ == 0 ? 0 : 1;
}

}  // namespace onepass::cli

// The names that the manual's C++ samples take for granted, and the program that runs a page's samples.
#pragma once

#include <cassert>

#include "parts_scene.hpp"

struct Task {
  std::future<void> finished;

  struct promise_type : std::promise<void> {
    Task get_return_object() { return {get_future()}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() { set_value(); }
    void unhandled_exception() { set_exception(std::current_exception()); }
  };
};

struct Given {
  op::Stream stream;
  op::Executor executor = [](const std::function<void()>& job) { job(); };

  op::Size size{400, 300};
  Picture photo = op::run(stream, draw_parts(stream) | op::resize(size, {op::Interpolation::area}));
  Picture other = op::run(stream, photo | op::gaussian(2));
  op::Image<op::u8> gray = op::run(stream, photo | op::gray());
  op::Image<op::u8> mask = op::run(stream, photo | bright_parts());
  std::vector<op::u8> pixels = photo.to_host(stream);

  /// The caller's own memory on the device, enough for any plane of a 1080p frame.
  op::Image<op::u8> memory{{2048, 2160}, stream};
  op::i64 pitch = memory.pitch();
  op::u8* pointer = memory.data();
  op::u8* luma = pointer;
  op::u8* chroma = pointer + 1080 * pitch;

  op::Vector<float> x{{-3, 0, 1}, stream};
  op::Vector<float> v{{1, 2, 3}, stream};
  op::Vector<float> y{{4, 5, 6}, stream};
  float a = 2;
  float b = 1;

  /// Written by samples.py.
  void run(std::string_view page);
};

int main(int argc, char** argv) try {
  if (argc != 2) throw op::Error("usage: onepass-manual PAGE");
  Given given;
  op::write_image("parts.png", given.photo, given.stream);
  given.run(argv[1]);
} catch (const std::exception& error) {
  return report(error);
}

// Serves several camera feeds from one thread. Each feed is a coroutine that waits for the device without blocking, and
// resumes in an Asio event loop.
#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>
#include <asio/post.hpp>
#include <deque>
#include <iostream>
#include <onepass/onepass.hpp>

namespace op = onepass;
using Frame = op::Image<op::u8, op::Rgb>;

namespace {

/// A coroutine that nobody waits for.
struct Detached {
  struct promise_type {
    static Detached get_return_object() { return {}; }
    static std::suspend_never initial_suspend() { return {}; }
    static std::suspend_never final_suspend() noexcept { return {}; }
    static void return_void() {}
    static void unhandled_exception() { throw; }  // out of the event loop
  };
};

constexpr op::Size frame_size{640, 480};
constexpr int frame_count = 30;
constexpr int depth = 3;

/// Stands in for a camera: a lamp crosses a dark scene.
Frame capture(const op::Stream& stream, op::i64 camera, op::i64 tick) {
  Frame frame(frame_size, stream, op::Memory::pinned);
  const op::i64 lamp = (100 * (camera + 1) * frame_size.width + 20 * (tick + 1)) * 3;
  std::fill_n(frame.span().begin() + lamp, 3, 255);
  return frame;
}

Detached serve(asio::io_context& loop, int camera) {
  const auto keep_running = asio::make_work_guard(loop);
  const op::Executor in_loop = [&loop](std::function<void()> job) { asio::post(loop, std::move(job)); };
  const op::Stream stream;
  op::FrameQueue frames(
      Frame(frame_size, stream),
      [](const Frame& frame) { return frame | op::gray() | op::gaussian(1) | op::max_index(); }, depth);

  using Spot = op::Extreme<op::Constant<op::u8>>;
  std::deque<op::Pending<Spot>> in_flight;
  Spot lamp;
  for (int tick = 0; tick < frame_count || !in_flight.empty(); ++tick) {
    if (tick < frame_count) in_flight.push_back(frames.push(capture(stream, camera, tick)));
    if (tick + 1 < depth) continue;
    lamp = co_await in_flight.front().on(in_loop);  // which also makes room for the next frame
    in_flight.pop_front();
  }
  std::cout << "camera " << camera << " last saw the lamp at " << lamp.x.span()[0] << ',' << lamp.y.span()[0] << '\n';
}

}  // namespace

int main() try {
  asio::io_context loop;
  for (int camera = 0; camera < 4; ++camera) serve(loop, camera);
  loop.run();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

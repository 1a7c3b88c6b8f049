// Inks the edges of a picture, or of a scene that it draws, into demo.png, and prints the plan and the time.
#include <chrono>
#include <cmath>
#include <iostream>
#include <onepass/onepass.hpp>

namespace op = onepass;
using Picture = op::Image<op::u8, op::Rgb>;

namespace {

std::array<double, 3> scene_colour(double x, double y) {
  for (int ridge = 3; ridge >= 0; --ridge) {
    const double crest =
        0.5 + 0.11 * ridge + 0.06 * std::sin((5 + ridge) * x + 2 * ridge) + 0.02 * std::sin(17 * x + ridge);
    if (y > crest) return {150.0 - 40 * ridge, 160.0 - 30 * ridge, 190.0 - 42 * ridge};
  }
  if (std::hypot(x - 1.2, y - 0.3) < 0.13) return {255, 250, 215};
  return {120 + 220 * y, 150 + 90 * y, 230 - 130 * y};
}

Picture draw_scene(const op::Stream& stream) {
  constexpr int width = 1920;
  constexpr int height = 1080;
  std::vector<op::u8> pixels;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      for (const double level : scene_colour(1.0 * x / height, 1.0 * y / height))
        pixels.push_back(static_cast<op::u8>(std::min(level, 255.0)));
    }
  }
  return {{width, height}, pixels, stream};
}

Picture load(const std::string& path, const op::Stream& stream) {
  if (op::read_array(path, stream).shape().type != op::Type::u16) return op::read_image<op::u8, op::Rgb>(path, stream);
  return op::run(stream, op::read_image<op::u16, op::Rgb>(path, stream) | op::divide(257) | op::convert<op::u8>());
}

}  // namespace

int main(int argc, char** argv) try {
  const op::Stream stream;
  const Picture picture = argc > 1 ? load(argv[1], stream) : draw_scene(stream);

  const auto edges = op::gray() | op::gaussian(1.1, {.size = 5}) | op::gradient_magnitude() | op::convert<op::u8>();
  const auto inked = picture | op::subtract(picture | edges);
  const auto pipeline = op::prepare(stream, inked);
  op::write_image("demo.png", pipeline(stream), stream);

  constexpr int runs = 20;
  const auto start = std::chrono::steady_clock::now();
  for (int run = 0; run < runs; ++run) pipeline(stream);
  stream.wait();
  const std::chrono::duration<double, std::micro> elapsed = std::chrono::steady_clock::now() - start;
  std::cout << op::explain(inked).text << std::lround(elapsed.count() / runs) << " microseconds a frame on "
            << op::to_string(stream.device()) << "; wrote demo.png\n";
} catch (const std::exception& error) {
  std::cerr << "onepass-demo: " << error.what() << '\n';
  return 1;
}

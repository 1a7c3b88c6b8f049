// Finds the edges of a colour picture, or of a scene that it draws, and writes them to canny.png.
#include "parts_scene.hpp"

int main(int argc, char** argv) try {
  const op::Stream stream;
  const auto edges = op::run(stream, read_pictures(argc, argv, stream)[0] | op::gaussian(1) | op::canny(50, 100));
  op::write_image("canny.png", edges, stream);

  const auto outlines = op::run(stream, edges | op::label() | op::max_index());
  std::cout << outlines.value.to_host(stream)[0] << " connected edges; wrote canny.png\n";
} catch (const std::exception& error) {
  return report(error);
}

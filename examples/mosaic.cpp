// A long chain, from a picture's central square to a mosaic of its watershed. Writes mosaic.png and prints the plan.
#include "parts_scene.hpp"

int main(int argc, char** argv) try {
  const op::Stream stream;
  const Picture picture = read_pictures(argc, argv, stream)[0];
  const auto [width, height] = picture.size();
  const op::i64 side = std::min(width, height);

  const auto shrink =
      op::resize({768, 768}, {.interpolation = op::Interpolation::lanczos}) | op::gray() | op::resize({384, 384});
  const auto clean = op::clamp(24, 235, {.below = 0, .above = 255}) | op::threshold(92, op::When::less, 32) |
                     op::erode(3) | op::dilate(3);
  const auto mosaic = picture.view({(width - side) / 2, (height - side) / 2, side, side}) | shrink | clean |
                      op::watershed_segments(op::SegmentBoundary::white) | op::sharpen();
  op::write_image("mosaic.png", op::run(stream, mosaic), stream);
  std::cout << op::explain(mosaic).text << "wrote mosaic.png\n";
} catch (const std::exception& error) {
  return report(error);
}

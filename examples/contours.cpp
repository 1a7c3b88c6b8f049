// Measures and outlines the bright parts of a picture. In contours.png each outline runs from yellow to red.
#include "parts_scene.hpp"

int main(int argc, char** argv) try {
  const op::Stream stream;
  const Picture picture = read_pictures(argc, argv, stream)[0];
  const auto labels = picture | bright_parts() | op::label();
  constexpr op::i64 listed = 10;
  const auto results = op::run(stream, labels | op::region_properties(listed), labels | op::contours(1 << 20));
  const auto [regions, contours] = op::download(stream, results).get();
  if (contours.overflow[0] != 0) throw op::Error("the contours have too many points");

  for (op::i64 k = 0; k < regions.count[0]; ++k) {
    std::cout << "part " << k + 1 << ": " << regions.areas[k] << " pixels around " << regions.centroids[2 * k] << ','
              << regions.centroids[2 * k + 1] << " in " << regions.boxes[4 * k + 2] << 'x' << regions.boxes[4 * k + 3]
              << '\n';
  }
  std::vector<op::u8> pixels = op::run(stream, picture | op::divide(4)).to_host(stream);
  for (op::i64 k = 0; k < contours.count[0]; ++k) {
    const op::i64 first = contours.starts[k];
    const op::i64 end = contours.starts[k + 1];
    for (op::i64 point = first; point < end; ++point) {
      op::u8* pixel = &pixels[3 * (contours.points[2 * point + 1] * picture.size().width + contours.points[2 * point])];
      pixel[0] = 255;
      pixel[1] = static_cast<op::u8>(255 * (end - point) / (end - first));
      pixel[2] = 0;
    }
  }
  op::write_image("contours.png", Picture(picture.size(), pixels, stream), stream);
  std::cout << regions.count[0] + regions.overflow[0] << " parts with " << contours.count[0]
            << " contours; wrote contours.png\n";
} catch (const std::exception& error) {
  return report(error);
}

// Measures how deep each pixel lies in the bright parts of a picture. Writes the depth to distances.png, and to
// voronoi.png the part that is nearest to each pixel.
#include "parts_scene.hpp"

int main(int argc, char** argv) try {
  const op::Stream stream;
  const auto parts = read_pictures(argc, argv, stream)[0] | bright_parts();
  const auto depth = op::run(stream, parts | op::distance_transform());
  const auto deepest = op::run(stream, depth | op::max_index());
  const auto shown = depth | op::divide(deepest.value) | op::multiply(255) | op::convert<op::u8>();
  op::write_image("distances.png", op::run(stream, shown), stream);

  // The sites are the zero pixels, and each pixel looks up the label of its own.
  const auto site = op::run(stream, parts | op::compare(0, op::When::equal) | op::voronoi()).site;
  const auto cells = parts | op::label() |
                     op::remap(site.channel(0) | op::convert<float>(), site.channel(1) | op::convert<float>(),
                               {.interpolation = op::Interpolation::nearest});
  op::write_image("voronoi.png", op::run(stream, cells | in_colours() | op::maximum(parts)), stream);
  std::cout << "the widest part has a radius of " << std::floor(deepest.value.to_host(stream)[0])
            << "; wrote distances.png and voronoi.png\n";
} catch (const std::exception& error) {
  return report(error);
}

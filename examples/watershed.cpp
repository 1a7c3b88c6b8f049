// Splits each picture into the basins of its gradient, and writes them in colours to watershed-N.png.
#include "parts_scene.hpp"

int main(int argc, char** argv) try {
  const op::Stream stream;
  // Raising the faint gradients to one level merges the shallow basins that noise makes.
  const auto basins = op::gray() | op::gaussian(2) | op::gradient_magnitude() | op::maximum(30) | op::watershed();
  int number = 0;
  for (const Picture& picture : read_pictures(argc, argv, stream)) {
    const auto labels = picture | basins;
    const auto lines = labels | op::boundaries();
    const auto [shown, last] = op::run(stream, labels | in_colours() | op::subtract(lines), labels | op::max_index());
    const std::string name = "watershed-" + std::to_string(++number) + ".png";
    op::write_image(name, shown, stream);
    std::cout << last.value.to_host(stream)[0] << " basins; wrote " << name << '\n';
  }
} catch (const std::exception& error) {
  return report(error);
}

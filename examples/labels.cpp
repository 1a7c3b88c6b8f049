// Labels the bright parts of several pictures of differing sizes in one call, and writes labels-N.png for each.
#include "parts_scene.hpp"

int main(int argc, char** argv) try {
  const op::Stream stream;
  std::vector<Picture> pictures = read_pictures(argc, argv, stream);
  if (argc == 1) {
    for (const op::Rect& part : {op::Rect{0, 0, 333, 201}, op::Rect{400, 0, 400, 600}, op::Rect{0, 0, 1, 1}})
      pictures.push_back(pictures[0].view(part));
  }
  const auto labels = op::run(stream, pictures | bright_parts() | op::label());
  // Labels are dense, so the greatest is their count.
  const auto counts = op::run(stream, labels | op::max_index());
  const auto shown = op::run(stream, labels | in_colours());

  std::cout << "parts:";
  for (std::size_t k = 0; k < pictures.size(); ++k) {
    op::write_image("labels-" + std::to_string(k + 1) + ".png", shown[k], stream);
    std::cout << ' ' << counts[k].value.to_host(stream)[0];
  }
  std::cout << "; wrote labels-N.png\n";
} catch (const std::exception& error) {
  return report(error);
}

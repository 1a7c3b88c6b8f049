// The main parts of the API, on the picture named on the command line. Writes tour.png.
#include <iostream>
#include <onepass/onepass.hpp>

namespace op = onepass;

int main(int argc, char** argv) try {
  if (argc != 2) throw op::Error("usage: onepass-tour IMAGE");

  op::Stream stream;  // the first GPU, else the CPU
  auto photo = op::read_image<op::u8, op::Rgb>(argv[1], stream);

  // A chain is a value that can be kept and reused.
  auto to_tensor = op::convert<float>() | op::normalize({123.7, 116.3, 103.5}, {58.4, 57.1, 57.4}) | op::planar();
  auto tensor = op::run(stream, photo | op::letterbox({640, 640}) | to_tensor);  // one kernel; returns at once

  // A detection in the tensor maps back to the photo, and all the boxes are cut out in one launch.
  op::Box box = op::LetterboxTransform(photo.size(), tensor.size()).to_source({300, 300, 64, 48});
  auto boxes = op::upload_boxes(std::array{box}, stream);
  auto crops = op::run(stream, photo | op::crop_resize(boxes, {224, 224}) | to_tensor);

  // Several results from one pass. They stay on the device...
  auto blurred = op::run(stream, photo | op::gaussian(2));
  auto change = photo | op::abs_diff(blurred) | op::gray();
  auto [extremes, moments] = op::run(stream, change | op::min_max_index(), change | op::mean_stddev());

  // ...and feed later steps as constants, here in place.
  auto darkest = op::run(stream, photo | op::min_index());
  op::run_into(stream, photo, photo | op::subtract(darkest.value));

  // Only reading a result on the host waits.
  std::cout << crops.items() << " crop; the sharpest detail is in column " << extremes.max.x.to_host(stream)[0]
            << "; the mean change is " << moments.mean.to_host(stream)[0] << '\n';
  op::write_image("tour.png", photo, stream);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

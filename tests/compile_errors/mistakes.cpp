// Each mistake must fail to compile; with none defined, the file compiles.
#include <onepass/onepass.hpp>
namespace op = onepass;

void mistakes(const op::Stream& stream, const op::Image<op::u8, op::Rgb>& photo, const op::Vector<float>& signal) {
  op::run(stream, photo | op::gray(), signal | op::sum());
#if defined(WRONG_LAYOUT)
  op::run(stream, photo | op::from_nv12(op::YuvMatrix::bt709, op::YuvRange::full));
#elif defined(WRONG_FORM)
  op::run(stream, signal | op::sharpen());
#elif defined(WRONG_DESTINATION)
  op::run_into(stream, photo, photo | op::convert<float>());
#endif
}

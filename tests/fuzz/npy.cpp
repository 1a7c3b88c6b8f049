// A file either is refused, or gives an array that survives being written and read again.
#include <onepass/io.hpp>

#include "fuzz.hpp"

namespace op = onepass;

void fuzz(std::string_view input) {
  static const op::Stream stream(op::Device::cpu());
  if (!input.starts_with("\x93NUMPY")) return;
  op::Array array;
  try {
    array = op::decode_array(std::as_bytes(std::span(input)), stream);
  } catch (const op::Error&) {
    return;
  }
  require(array.shape().bytes() <= std::ssize(input));
  const std::vector<std::byte> written = op::encode_array(array, "npy", stream);
  require(op::encode_array(op::decode_array(written, stream), "npy", stream) == written);
}

// Picks the codec, and arranges channels between what a file holds and what the caller has.
#include <algorithm>
#include <cctype>
#include <cstring>
#include <onepass/any_run.hpp>
#include <onepass/chain.hpp>

#include "base/element.hpp"
#include "base/fail.hpp"
#include "io/codecs.hpp"

namespace onepass {
namespace {
using io::HostArray;

HostArray decode(Bytes file, const ReadOptions& options) {
  const std::string_view start(reinterpret_cast<const char*>(file.data()), file.size());
  if (start.starts_with("\xff\xd8\xff")) return io::decode_jpeg(file, options);
  if (start.starts_with("\x89PNG")) return io::decode_png(file, options);
  if (start.starts_with("\x93NUMPY")) return io::decode_npy(file);
  fail("{}", file.empty() ? "the file is empty" : "not a JPEG, PNG or NPY file");
}

template <class Action>
auto naming(const std::string& path, const Action& action) try {
  return action();
} catch (const Error& error) {
  fail("{}: {}", path, error.what());
}

HostArray read_host(const std::string& path, const ReadOptions& options) {
  const std::vector<std::byte> file = read_file(path);
  return naming(path, [&] { return decode(file, options); });
}

/// Repeats gray into colour, swaps red and blue, and adds an opaque alpha or drops one.
HostArray with_channels(HostArray from, int channels, Order order) {
  const bool swaps = from.shape.channels >= 3 && (from.shape.order == Order::bgr) != (order == Order::bgr);
  from.shape.order = order;
  if (channels == from.shape.channels && !swaps) return from;
  HostArray to{from.shape, {}};
  to.shape.channels = static_cast<u8>(channels);
  to.data.resize(to.shape.bytes());
  const i64 size = size_of(from.shape.type);
  std::array<std::byte, 8> opaque{};
  write_element(from.shape.type, is_integer(from.shape.type) ? highest_of(from.shape.type) : 1, opaque.data());
  for (int c = 0; c < channels; ++c) {
    const bool alpha = channels % 2 == 0 && c == channels - 1;
    const int source = alpha ? from.shape.channels - 1 : from.shape.channels < 3 ? 0 : swaps ? 2 - c : c;
    for (i64 pixel = 0; pixel < to.shape.elements() / channels; ++pixel) {
      const std::byte* element = &from.data[(pixel * from.shape.channels + source) * size];
      std::memcpy(&to.data[(pixel * channels + c) * size],
                  alpha && from.shape.channels % 2 == 1 ? opaque.data() : element, size);
    }
  }
  return to;
}

bool holds_all(Type wide, Type narrow) {
  if (is_integer(wide)) return lowest_of(wide) <= lowest_of(narrow) && highest_of(wide) >= highest_of(narrow);
  return wide == narrow || size_of(wide) > size_of(narrow);
}

Array run_steps(const Array& array, const AnyChain& steps, const Stream& stream) {
  return steps.steps().empty() ? array : run(stream, std::array{AnyExpr(array) | steps})[0];
}

HostArray download(const Array& array, const Stream& stream) {
  HostArray host{array.shape(), std::vector<std::byte>(array.shape().bytes())};
  array.to_host(host.data, stream);
  return host;
}

}  // namespace

Array read_array(const std::string& path, const Stream& stream, ReadOptions options) {
  const HostArray host = read_host(path, options);
  return Array::from_host(host.shape, host.data, stream);
}

Array detail::read_as(const std::string& path, const Format& format, const Stream& stream, ReadOptions options) {
  HostArray host = read_host(path, options);
  const Shape stored = host.shape;
  const bool grays = format.channels < 3 && stored.channels >= 3;
  if (stored.form != Form::image || stored.batched || !holds_all(format.type, stored.type) ||
      (grays && format.channels == 2)) {
    fail("{}: cannot read a {} as {} with {} channels", path, to_string(stored), name_of(format.type), format.channels);
  }
  if (!grays) host = with_channels(std::move(host), format.channels, format.order);
  AnyChain steps;
  if (grays) steps = AnyChain("gray");
  if (format.type != stored.type) steps = steps | AnyChain("convert", {{"type", format.type}});
  if (format.planar) steps = steps | AnyChain("planar");
  return run_steps(Array::from_host(host.shape, host.data, stream), steps, stream);
}

void write_array(const std::string& path, const Array& array, const Stream& stream) {
  std::string extension = std::filesystem::path(path).extension();
  std::ranges::transform(extension, extension.begin(), [](unsigned char c) { return std::tolower(c); });
  const Shape& shape = array.shape();
  if (extension == ".npy") {
    const std::string header = io::npy_header(shape);
    return replace_file(path, {std::as_bytes(std::span(header)), download(array, stream).data});
  }
  const auto encode = [&] {
    const bool png = extension == ".png";
    if (!png && extension != ".jpg" && extension != ".jpeg") fail("expected the extension .npy, .png, .jpg or .jpeg");
    if (shape.form != Form::image || shape.batched || shape.elements() == 0)
      fail("expected one image, got {}; use .npy", to_string(shape));
    const Array packed = run_steps(array, shape.planar ? AnyChain("packed") : AnyChain(), stream);
    const HostArray picture = with_channels(download(packed, stream), shape.channels, Order::rgb);
    return png ? io::encode_png(picture) : io::encode_jpeg(picture);
  };
  replace_file(path, {naming(path, encode)});
}

}  // namespace onepass

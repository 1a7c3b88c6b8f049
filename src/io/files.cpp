// Picks the codec, and arranges channels between what a file holds and what the caller has.
#include <algorithm>
#include <cctype>
#include <cstring>
#include <map>
#include <onepass/any_run.hpp>
#include <onepass/chain.hpp>
#include <optional>

#include "base/element.hpp"
#include "base/fail.hpp"
#include "io/codecs.hpp"

namespace onepass {
namespace {
using io::HostArray;
using io::naming;
using namespace std::string_view_literals;

HostArray decode(Bytes file, const ReadOptions& options) {
  const std::string_view start(reinterpret_cast<const char*>(file.data()), file.size());
  if (io::is_jpeg(file)) return io::decode_jpeg(file, options);
  if (start.starts_with("\x89PNG")) return io::decode_png(file, options);
  if (start.starts_with("\x93NUMPY")) return io::decode_npy(file);
  for (const std::string_view tiff : {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}) {
    if (start.starts_with(tiff)) return io::decode_tiff(file, options);
  }
  fail("{}", file.empty() ? "the file is empty" : "not a JPEG, PNG, TIFF or NPY file");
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
  Shape shape = from.shape;
  shape.channels = static_cast<u8>(channels);
  HostArray to(shape);
  const i64 size = size_of(from.shape.type);
  std::array<std::byte, 8> opaque{};
  write_element(from.shape.type, white_of(from.shape.type), opaque.data());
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

Array run_steps(const Array& array, const AnyChain& steps, const Stream& stream) {
  return steps.steps().empty() ? array : run(stream, std::array{AnyExpr(array) | steps})[0];
}

enum class FileFormat : std::uint8_t { npy, png, jpeg, tiff };

std::optional<FileFormat> find_format(std::string extension) {
  using enum FileFormat;
  static const std::map<std::string, FileFormat> formats{{"npy", npy},   {"png", png},  {"jpg", jpeg},
                                                         {"jpeg", jpeg}, {"tif", tiff}, {"tiff", tiff}};
  std::ranges::transform(extension, extension.begin(), [](unsigned char c) { return std::tolower(c); });
  const auto found = formats.find(extension.substr(extension.starts_with('.') ? 1 : 0));
  return found == formats.end() ? std::nullopt : std::optional(found->second);
}

/// An NPY file's data stays apart from its header, which saves a copy.
struct Encoded {
  std::vector<std::byte> start;
  std::optional<HostArray> elements = {};
  Bytes rest() const { return elements ? Bytes(elements->data) : Bytes(); }
};

Encoded encode(const Array& array, const std::string& extension, const Stream& stream, const WriteOptions& options) {
  const Shape& shape = array.shape();
  const std::optional<FileFormat> format = find_format(extension);
  if (!format) fail("expected the extension .npy, .png, .jpg, .jpeg, .tif or .tiff");
  if (format == FileFormat::npy) {
    const std::string header = io::npy_header(shape);
    const Bytes bytes = std::as_bytes(std::span(header));
    return {{bytes.begin(), bytes.end()}, io::download(array, stream)};
  }
  if (shape.form != Form::image || shape.complex || shape.elements() == 0 ||
      (shape.batched && format != FileFormat::tiff)) {
    fail("expected one image, got {}; use .npy", to_string(shape));
  }
  const Array packed = run_steps(array, shape.planar ? AnyChain("packed") : AnyChain(), stream);
  const HostArray picture = with_channels(io::download(packed, stream), shape.channels, Order::rgb);
  if (format == FileFormat::jpeg) return {io::encode_jpeg(picture, options.quality)};
  return {format == FileFormat::png ? io::encode_png(picture) : io::encode_tiff(picture)};
}

}  // namespace

Array read_array(const std::string& path, const Stream& stream, ReadOptions options) {
  return read_host(path, options).on(stream);
}

Array decode_array(std::span<const std::byte> file, const Stream& stream, ReadOptions options) {
  return decode(file, options).on(stream);
}

Array detail::read_as(const std::string& path, const Format& format, const Stream& stream, ReadOptions options) {
  HostArray host = read_host(path, options);
  const Shape stored = host.shape;
  const bool grays = format.channels < 3 && stored.channels >= 3;
  const bool rounds =
      !is_integer(format.type) && format.type != stored.type && size_of(format.type) <= size_of(stored.type);
  if (stored.form != Form::image || stored.batched || stored.complex || rounds ||
      !holds_range(format.type, stored.type) || (grays && format.channels == 2)) {
    fail("{}: cannot read a {} as {} with {} channels", path, to_string(stored), name_of(format.type), format.channels);
  }
  if (!grays) host = with_channels(std::move(host), format.channels, format.order);
  AnyChain steps;
  if (grays) steps = AnyChain("gray");
  if (format.type != stored.type) steps = steps | AnyChain("convert", {{"type", format.type}});
  if (format.planar) steps = steps | AnyChain("planar");
  return run_steps(host.on(stream), steps, stream);
}

void write_array(const std::string& path, const Array& array, const Stream& stream, WriteOptions options) {
  const Encoded file =
      naming(path, [&] { return encode(array, std::filesystem::path(path).extension(), stream, options); });
  replace_file(path, {file.start, file.rest()});
}

std::vector<std::byte> encode_array(const Array& array, std::string_view format, const Stream& stream,
                                    WriteOptions options) {
  Encoded file = encode(array, std::string(format), stream, options);
  file.start.insert(file.start.end(), file.rest().begin(), file.rest().end());
  return std::move(file.start);
}

bool has_known_extension(const std::string& path) {
  return find_format(std::filesystem::path(path).extension()).has_value();
}

}  // namespace onepass

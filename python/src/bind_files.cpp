#include <onepass/gpu_jpeg.hpp>
#include <onepass/raw_frames.hpp>

#include "base/file.hpp"
#include "bindings.hpp"

namespace onepass::python {
namespace {

Bytes bytes_of(const nb::bytes& bytes) { return {static_cast<const std::byte*>(bytes.data()), bytes.size()}; }
/// Paths come as bytes, since a file's name need not be UTF-8.
std::string path_of(const nb::bytes& path) { return {path.c_str(), path.size()}; }

PyArray read(const nb::bytes& source, bool is_path, std::string_view device, i64 max_pixels,
             std::pair<i64, i64> draft) {
  const Stream stream = default_stream(Device::parse(device));
  const ReadOptions options{max_pixels, {draft.first, draft.second}};
  const std::string path = is_path ? path_of(source) : "";
  const Bytes file = bytes_of(source);
  const nb::gil_scoped_release released;
  return PyArray(is_path ? read_array(path, stream, options) : decode_array(file, stream, options));
}

std::vector<PyArray> read_many(const std::vector<nb::bytes>& sources, bool are_paths, std::string_view device,
                               i64 max_pixels, bool trusted) {
  const Stream stream = default_stream(Device::parse(device));
  std::vector<std::string> paths;
  std::vector<Bytes> files;
  for (const nb::bytes& source : sources) {
    if (are_paths) paths.push_back(path_of(source));
    files.push_back(bytes_of(source));
  }
  const nb::gil_scoped_release released;
  const std::vector<Array> pictures = are_paths ? read_on_gpu(paths, stream, {max_pixels, trusted})
                                                : decode_on_gpu(files, stream, {max_pixels, trusted});
  return {pictures.begin(), pictures.end()};
}

void write(const nb::bytes& to, nb::handle object, int quality) {
  const std::string path = path_of(to);
  const PyArray array = to_array(object);
  const Call call(array.sources, {});
  call.run([&] { write_array(path, array.array, call.stream(), {quality}); });
}

nb::bytes encode(nb::handle object, std::string_view format, int quality) {
  const PyArray array = to_array(object);
  const Call call(array.sources, {});
  std::vector<std::byte> file;
  call.run([&] { file = encode_array(array.array, format, call.stream(), {quality}); });
  return nb::bytes(file.data(), file.size());
}

}  // namespace

void bind_files(nb::module_& module) {
  module.attr("max_pixels") = ReadOptions().max_pixels;
  module.attr("quality") = WriteOptions().quality;
  module.def("read", read);
  module.def("read_on_gpu", read_many);
  module.def("write", write);
  module.def("encode", encode, "array"_a, "format"_a, nb::kw_only(), "quality"_a = WriteOptions().quality,
             "The bytes of a file. `format` is png, jpg, tiff or npy.");
  module.def("frame_bytes", [](std::string_view format, i64 width, i64 height) {
    return raw_frame_shape(format, {width, height}).bytes();
  });
  module.def("frame",
             [](const nb::bytes& bytes, std::string_view format, i64 width, i64 height, std::string_view device) {
               const Stream stream = default_stream(Device::parse(device));
               const Bytes data = bytes_of(bytes);
               const nb::gil_scoped_release released;
               return PyArray(Array::from_host(raw_frame_shape(format, {width, height}), data, stream));
             });
}

}  // namespace onepass::python

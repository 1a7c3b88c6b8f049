#include "results.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <iostream>
#include <nlohmann/json.hpp>
#include <onepass/any_run.hpp>
#include <onepass/axes.hpp>
#include <onepass/raw_frames.hpp>

namespace onepass::cli {
namespace {
namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

/// JSON has no numbers for NaN and the infinities, so they print as strings.
Json number_to_json(Type type, const std::byte* element) {
  const Number number = read_element(type, element);
  if (is_integer(type)) return static_cast<i64>(number);
  if (std::isfinite(number)) return static_cast<double>(number);
  return std::isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity";
}

Json nested(std::span<const i64> extents, Type type, const std::byte*& next) {
  if (extents.empty()) return number_to_json(type, std::exchange(next, next + size_of(type)));
  Json list = Json::array();
  for (i64 k = 0; k < extents[0]; ++k) list.push_back(nested(extents.subspan(1), type, next));
  return list;
}

Json to_json(const Array& array, const Stream& stream) {
  Shape shape = array.shape();
  shape.complex = false;
  std::vector<std::byte> host(shape.bytes());
  array.to_host(host, stream);
  const std::byte* next = host.data();
  return nested(axes_of(shape).extents, shape.type, next);
}

/// A part's name goes before the extension: out.png becomes out.y.png.
void write_parts(const RunRequest& request, const fs::path& path, std::span<const std::string_view> parts,
                 std::span<const Array> results, const Stream& stream) {
  if (writes_to_folder(request)) fs::create_directories(path.parent_path().empty() ? "." : path.parent_path());
  if (results.size() == 1) return write_array(path, results[0], stream, request.write);
  for (std::size_t k = 0; k < results.size(); ++k) {
    const fs::path named = fs::path(path).replace_extension(fmt::format("{}{}", parts[k], path.extension().string()));
    write_array(named, results[k], stream, request.write);
  }
}

}  // namespace

void Printed::print(const Stream& stream) const {
  for (const Array& array : raw) write_raw_frame(std::cout, array, stream);
  if (!(std::cout << text << std::flush)) throw Error("cannot write to standard output");
}

Printed deliver(const RunRequest& request, const Task& task, std::optional<i64> frame, const AnyExpr& expr,
                const Stream& stream) {
  const std::vector<std::string_view> parts = expr.parts();
  const auto is_image = [&](std::string_view part) { return expr.part(part).shape().form == Form::image; };
  const bool printable = parts.empty() ? expr.shape().form == Form::constant : !std::ranges::all_of(parts, is_image);
  if (task.output.empty() && !printable) throw SyntaxError("the result is an array, so give -o OUTPUT");

  const std::vector<Array> results = run(stream, std::array{expr}, {.fuse = !request.unfused});
  Printed printed;
  if (task.output.empty()) {
    Json line;
    if (frame) line["frame"] = *frame + 1;
    if (!frame && has_many_inputs(request)) line["file"] = task.input;
    for (std::size_t k = 0; k < results.size(); ++k)
      line[std::string(parts.empty() ? "value" : parts[k])] = to_json(results[k], stream);
    printed.text = line.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
  } else if (task.output != standard_stream) {
    write_parts(request, task.output, parts, results, stream);
  } else if (request.format.empty()) {
    stream.wait();
    printed.raw = results;
  } else {
    for (const Array& result : results) {
      const std::vector<std::byte> file = encode_array(result, request.format, stream, request.write);
      printed.text.append(reinterpret_cast<const char*>(file.data()), file.size());
    }
  }
  return printed;
}

}  // namespace onepass::cli

// `run` and `explain`.
#include <fmt/core.h>

#include <cmath>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>

#include "commands.hpp"

namespace onepass::cli {
namespace {
namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

AnyChain parse_steps(const RunRequest& request, const Stream& stream) {
  return parse(request.steps, [&](const std::string& path) { return AnyExpr(read_array(path, stream, request.read)); });
}

/// JSON has no numbers for NaN and the infinities, so they print as strings.
Json to_json(Type type, const std::byte* element) {
  const Number number = read_element(type, element);
  if (is_integer(type)) return static_cast<i64>(number);
  if (std::isfinite(number)) return static_cast<double>(number);
  return std::isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity";
}

Json to_json(const Array& constant, const Stream& stream) {
  const Shape& shape = constant.shape();
  std::vector<std::byte> host(shape.bytes());
  constant.to_host(host, stream);
  Json items = Json::array();
  for (i64 k = 0; k < shape.elements(); ++k)
    items[k / shape.channels].push_back(to_json(shape.type, &host[k * size_of(shape.type)]));
  return shape.batched ? items : items[0];
}

void run_on_file(const RunRequest& request, const AnyChain& chain, const std::string& input, const std::string& output,
                 const Stream& stream) {
  const AnyExpr expr = AnyExpr(read_array(input, stream, request.read)) | chain;
  const std::vector<std::string_view> parts = expr.parts();
  if (parts.empty() == output.empty()) {
    throw SyntaxError(parts.empty() ? "the result is an array, so give -o OUTPUT"
                                    : "a statistic is printed, so leave out -o");
  }
  const std::vector<Array> results = run(stream, std::array{expr}, {.fuse = !request.unfused});
  if (parts.empty()) return write_array(output, results[0], stream);
  Json statistic;
  if (request.inputs.size() > 1) statistic["file"] = input;
  for (std::size_t k = 0; k < parts.size(); ++k) statistic[std::string(parts[k])] = to_json(results[k], stream);
  fmt::print("{}\n", statistic.dump(-1, ' ', false, Json::error_handler_t::replace));
}

/// In a folder, each result takes its input's name.
std::vector<std::string> outputs_for(const RunRequest& request) {
  std::vector<std::string> outputs(request.inputs.size(), request.output);
  if (request.output.empty()) return outputs;
  if (!fs::is_directory(request.output)) {
    if (outputs.size() == 1) return outputs;
    throw SyntaxError(fmt::format("with several inputs, -o must be an existing folder; got {}", request.output));
  }
  std::map<std::string, std::string> sources;
  for (std::size_t k = 0; k < outputs.size(); ++k) {
    const std::string& input = request.inputs[k];
    outputs[k] = fs::path(request.output) / fs::path(input).filename();
    if (const auto [other, added] = sources.emplace(outputs[k], input); !added) {
      throw SyntaxError(fmt::format("{} and {} would both be written to {}", other->second, input, outputs[k]));
    }
    if (std::error_code missing; fs::equivalent(input, outputs[k], missing)) {
      throw SyntaxError(fmt::format("{} would be overwritten; choose another folder", input));
    }
  }
  return outputs;
}

}  // namespace

int run_chain(const RunRequest& request) {
  const std::vector<std::string> outputs = outputs_for(request);
  const Stream stream(Device::parse(request.device));
  const AnyChain chain = parse_steps(request, stream);
  int code = 0;
  for (std::size_t k = 0; k < outputs.size(); ++k) {
    const std::string& input = request.inputs[k];
    try {
      run_on_file(request, chain, input, outputs[k], stream);
    } catch (const SyntaxError&) {
      throw;
    } catch (const Error& error) {
      const std::string message = error.what();
      report(outputs.size() > 1 && message.find(input) == std::string::npos ? fmt::format("{}: {}", input, message)
                                                                            : message);
      code = 1;
    }
  }
  return code;
}

int explain_chain(const RunRequest& request) {
  // The plan is the same on every device.
  Device::parse(request.device == "auto" ? "cpu" : request.device);
  const Stream stream(Device::cpu());
  const AnyChain chain = parse_steps(request, stream);
  for (const std::string& input : request.inputs) {
    const AnyExpr expr = AnyExpr(read_array(input, stream, request.read)) | chain;
    fmt::print("{}", explain(std::array{expr}, {.fuse = !request.unfused}).text);
  }
  return 0;
}

}  // namespace onepass::cli

// The subcommands. Each returns the exit code; a SyntaxError that escapes is a usage error.
#pragma once

#include <onepass/chain.hpp>
#include <onepass/io.hpp>
#include <optional>
#include <string>
#include <vector>

namespace onepass::cli {

/// Standard input or output, in place of a path.
inline constexpr std::string_view standard_stream = "-";

struct RunRequest {
  std::string steps;
  std::vector<std::string> inputs;
  std::string output;
  /// An extension, for results in a folder or on standard output.
  std::string format;
  std::string device = "auto";
  /// The shape of each frame, if the input is raw video.
  std::optional<Shape> raw;
  /// 0 for one per core.
  int jobs = 0;
  bool recursive = false;
  bool nvjpeg = false;
  bool trusted = false;
  bool unfused = false;
  bool quiet = false;
  ReadOptions read;
  WriteOptions write;
};

int run_chain(const RunRequest& request);
int explain_chain(const RunRequest& request);

enum class Listing : std::uint8_t { text, json, markdown, npp_table };

/// All the steps if `name` is empty.
int list_steps(const std::string& name, Listing listing);
int list_devices();

/// Prints the message on one line of stderr.
void report(std::string message);

}  // namespace onepass::cli

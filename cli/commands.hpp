// The subcommands. Each returns the exit code; a SyntaxError that escapes is a usage error.
#pragma once

#include <onepass/onepass.hpp>
#include <string>
#include <vector>

namespace onepass::cli {

struct RunRequest {
  std::string steps;
  std::vector<std::string> inputs;
  std::string output;
  std::string device = "auto";
  bool unfused = false;
  ReadOptions read;
};

int run_chain(const RunRequest& request);
int explain_chain(const RunRequest& request);

enum class Listing : std::uint8_t { text, json, markdown };

/// All the steps if `name` is empty.
int list_steps(const std::string& name, Listing listing);
int list_devices();

/// Prints the message on one line of stderr.
void report(std::string message);

}  // namespace onepass::cli

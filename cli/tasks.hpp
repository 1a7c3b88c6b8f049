// Which files a command reads, and where each result goes.
#pragma once

#include "commands.hpp"

namespace onepass::cli {

struct Task {
  std::string input;
  /// Empty if the result is printed.
  std::string output;
};

/// Throws before anything is read if two results would share a name, or one would replace an input in a folder.
std::vector<Task> tasks_for(const RunRequest& request);

/// In a folder, frames are numbered from 1.
std::string output_for_frame(const RunRequest& request, i64 index);

/// Whether the command names more than one file, or could have.
bool has_many_inputs(const RunRequest& request);
bool writes_to_folder(const RunRequest& request);

}  // namespace onepass::cli

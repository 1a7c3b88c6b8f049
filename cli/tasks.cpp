#include "tasks.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <map>

namespace onepass::cli {
namespace {
namespace fs = std::filesystem;

bool is_folder(const fs::path& path) {
  std::error_code unreadable;  // reading it will say why
  return fs::is_directory(path, unreadable);
}

/// Hidden entries, such as the ._ files of macOS, are left out. So is the output folder.
std::vector<fs::path> files_in(const fs::path& folder, const RunRequest& request) {
  std::vector<fs::path> files;
  for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
    std::error_code missing;
    const bool hidden = entry->path().filename().string().starts_with('.');
    if (!is_folder(*entry)) {
      if (!hidden && has_known_extension(entry->path())) files.push_back(entry->path());
    } else if (hidden || !request.recursive || fs::equivalent(*entry, request.output, missing)) {
      entry.disable_recursion_pending();
    }
  }
  if (files.empty()) {
    throw Error(fmt::format("{} holds no JPEG, PNG, TIFF or NPY files{}", folder.string(),
                            request.recursive ? "" : "; --recursive looks in its folders too"));
  }
  std::ranges::sort(files);
  return files;
}

std::string output_named(const RunRequest& request, fs::path name) {
  if (!writes_to_folder(request)) return request.output;
  if (!request.format.empty()) name.replace_extension(request.format);
  return (request.output / name).lexically_normal();
}

void check_output(const RunRequest& request) {
  if (request.output == standard_stream) {
    if (isatty(STDOUT_FILENO) != 0) throw SyntaxError("-o - writes binary data, so redirect it from the terminal");
  } else if (!writes_to_folder(request)) {
    if (!request.format.empty())
      throw SyntaxError("--format is for -o FOLDER or -o -; a file's extension gives its format");
    if (!request.output.empty() && has_many_inputs(request))
      throw SyntaxError(fmt::format("with several inputs or frames, -o must be a folder or -; got {}", request.output));
  }
}

void check_names(const std::vector<Task>& tasks) {
  std::map<std::string_view, std::string_view> sources;
  for (const auto& [input, output] : tasks) {
    if (const auto [other, added] = sources.emplace(output, input); !added) {
      throw SyntaxError(fmt::format("{} and {} would both be written to {}", other->second, input, output));
    }
  }
  // Only a file that is already there can be an input.
  std::vector<fs::path> replaced;
  std::error_code missing;
  for (const Task& task : tasks) {
    if (fs::path real = fs::canonical(task.output, missing); !missing) replaced.push_back(std::move(real));
  }
  std::ranges::sort(replaced);
  for (const Task& task : tasks) {
    if (!replaced.empty() && std::ranges::binary_search(replaced, fs::canonical(task.input, missing)))
      throw SyntaxError(fmt::format("{} would be overwritten; choose another folder", task.input));
  }
}

}  // namespace

bool has_many_inputs(const RunRequest& request) {
  return request.raw || request.inputs.size() > 1 || is_folder(request.inputs[0]);
}

bool writes_to_folder(const RunRequest& request) {
  const std::string& output = request.output;
  if (output.empty() || output == standard_stream) return false;
  return output.ends_with('/') || is_folder(output) || (has_many_inputs(request) && !fs::path(output).has_extension());
}

std::vector<Task> tasks_for(const RunRequest& request) {
  check_output(request);
  if (request.raw && request.inputs.size() > 1) throw SyntaxError("--raw takes one input");
  const bool names_results = writes_to_folder(request) && !request.raw;
  std::vector<Task> tasks;
  for (const std::string& input : request.inputs) {
    if (input == standard_stream) {
      if (names_results) throw SyntaxError("standard input has no name, so give -o FILE");
      tasks.push_back({"/dev/stdin", request.output});
    } else if (is_folder(input) && !request.raw) {
      for (const fs::path& file : files_in(input, request))
        tasks.push_back({file, output_named(request, file.lexically_relative(input))});
    } else {
      tasks.push_back({input, output_named(request, fs::path(input).filename())});
    }
  }
  if (names_results) check_names(tasks);
  return tasks;
}

std::string output_for_frame(const RunRequest& request, i64 index) {
  return output_named(request, fmt::format("{:06}.png", index + 1));
}

}  // namespace onepass::cli

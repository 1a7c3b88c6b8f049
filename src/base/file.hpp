// Whole-file reads, and writes that never leave half a file.
#pragma once

#include <filesystem>
#include <initializer_list>
#include <span>
#include <vector>

namespace onepass {

using Bytes = std::span<const std::byte>;

std::vector<std::byte> read_file(const std::filesystem::path& path);

/// Writes the pieces to a temporary file beside `path`, then renames it. A link is followed, and a replaced file's
/// permissions are kept.
void replace_file(const std::filesystem::path& path, std::initializer_list<Bytes> pieces);

}  // namespace onepass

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
/// permissions are kept. A new file is `secret` if only its owner may read it.
void replace_file(const std::filesystem::path& path, std::initializer_list<Bytes> pieces, bool secret = false);
/// Whether `replace_file` could have made this, and been killed before the rename.
bool is_temporary_file(const std::filesystem::path& path);

}  // namespace onepass

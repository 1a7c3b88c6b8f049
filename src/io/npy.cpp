// NumPy's .npy: a Python dict literal that gives the type, the order and the shape, then the elements.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <onepass/axes.hpp>

#include "base/fail.hpp"
#include "base/math.hpp"
#include "io/codecs.hpp"

namespace onepass::io {
namespace {

/// In the order of Type. NumPy has no bf16, and ml_dtypes saves it as two raw bytes.
constexpr std::array<std::string_view, 11> type_codes{"u1", "i1", "u2", "i2", "u4", "i4", "i8", "f2", "V2", "f4", "f8"};
constexpr std::string_view magic = "\x93NUMPY";

struct Header {
  std::string type;
  bool column_major = false;
  std::vector<i64> extents;
};

Header parse_header(std::string_view literal) {
  std::string text;
  for (const char c : literal) {
    if (c != ' ' && c != 'L') text += c == '"' ? '\'' : c;  // Python 2 wrote 5L
  }
  const auto has = [&](std::string_view piece) { return text.find(piece) != std::string::npos; };
  const auto between = [&](std::string_view start, char end) {
    const std::size_t first = has(start) ? text.find(start) + start.size() : std::string::npos;
    const std::size_t last = text.find(end, first);
    if (last == std::string::npos) fail("bad NPY: the header is malformed");
    return std::string_view(text).substr(first, last - first);
  };
  constexpr int quotes = 8;  // around three keys and the type
  if (has("'descr':[")) fail("expected an array of numbers, got one of records");
  Header header{std::string(between("'descr':'", '\'')), has("'fortran_order':True"), {}};
  if (header.column_major == has("'fortran_order':False") || std::ranges::count(text, '\'') != quotes)
    fail("bad NPY: the header is malformed");
  for (std::string_view rest = between("'shape':(", ')'); !rest.empty();) {
    const std::string_view word = rest.substr(0, rest.find(','));
    const char* end = word.data() + word.size();
    i64& extent = header.extents.emplace_back(-1);
    if (std::from_chars(word.data(), word.data() + word.size(), extent).ptr != end || extent < 0)
      fail("bad NPY: the shape is not a list of sizes");
    rest.remove_prefix(std::min(word.size() + 1, rest.size()));
  }
  return header;
}

Format format_of_code(std::string_view code) {
  const std::string_view kind = code.substr(code.empty() ? 0 : 1);
  if (kind == "c8" || kind == "c16") return {.type = kind == "c8" ? Type::f32 : Type::f64, .complex = true};
  const auto* found = std::ranges::find(type_codes, kind == "b1" ? "u1" : kind);
  if (found == type_codes.end()) {
    fail(
        "the NumPy type '{:.20}' is not supported; use bool, int8 to int64, uint8 to uint32, float16 to float64, "
        "complex64 "
        "or complex128",
        code);
  }
  return {.type = static_cast<Type>(found - type_codes.begin())};
}

void to_row_major(Bytes data, const std::vector<i64>& extents, std::size_t element_bytes, std::byte* ordered) {
  for (std::size_t from = 0; from < data.size() / element_bytes; ++from) {
    std::size_t rest = from;
    std::size_t to = 0;
    for (const i64 extent : extents) {
      to = to * extent + rest % extent;
      rest /= extent;
    }
    std::memcpy(&ordered[to * element_bytes], &data[from * element_bytes], element_bytes);
  }
}

}  // namespace

HostArray decode_npy(Bytes file) {
  constexpr std::size_t max_header_bytes = 65535;
  constexpr std::size_t length_at = 8;
  if (file.size() < length_at + 4) fail("bad NPY: the file ends too soon");
  const auto version = static_cast<int>(file[magic.size()]);
  if (version < 1 || version > 3) fail("NPY version {} is not supported", version);
  const std::size_t length_bytes = version == 1 ? 2 : 4;
  u32 length = 0;
  std::memcpy(&length, &file[length_at], length_bytes);
  file = file.subspan(length_at + length_bytes);
  if (length > std::min(max_header_bytes, file.size())) fail("bad NPY: a header of {} bytes is too long", length);

  const Header header = parse_header({reinterpret_cast<const char*>(file.data()), length});
  const Shape shape = shape_of(format_of_code(header.type), header.extents, usual_axes(header.extents.size()));
  file = file.subspan(length);
  if (std::ssize(file) < shape.bytes()) fail("bad NPY: expected {} bytes of data, got {}", shape.bytes(), file.size());
  file = file.first(shape.bytes());

  const int size = size_of(shape.type);
  HostArray array(shape);
  if (header.column_major) {
    to_row_major(file, header.extents, shape.complex ? 2 * size : size, array.data.data());
  } else {
    std::ranges::copy(file, array.data.begin());
  }
  if (header.type.starts_with('>')) {
    for (auto element = array.data.begin(); element != array.data.end(); element += size)
      std::reverse(element, element + size);
  }
  return array;
}

std::string npy_header(const Shape& shape) {
  const Axes axes = axes_of(shape);
  const std::string code = axes.complex ? fmt::format("c{}", 2 * size_of(shape.type))
                                        : std::string(type_codes.at(static_cast<std::size_t>(shape.type)));
  constexpr i64 prefix_bytes = 10;
  std::string dict =
      fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': ({},), }}", code, fmt::join(axes.extents, ", "));
  dict.resize(round_up(prefix_bytes + std::ssize(dict) + 1, 64) - prefix_bytes - 1, ' ');
  dict += '\n';
  return std::string(magic) +
         std::string{1, 0, static_cast<char>(dict.size() % 256), static_cast<char>(dict.size() / 256)} + dict;
}

}  // namespace onepass::io

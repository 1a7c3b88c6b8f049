// An array's elements as text.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <onepass/vector.hpp>

#include "base/element.hpp"

namespace onepass {
namespace {

constexpr i64 max_shown_pixels = 1000;
constexpr i64 edge = 3;

std::string element_text(Type type, const std::byte* element) {
  const Number value = read_element(type, element);
  if (is_integer(type)) return fmt::to_string(static_cast<i64>(value));
  return type == Type::f64 ? fmt::to_string(static_cast<f64>(value)) : fmt::to_string(static_cast<f32>(value));
}

class Printer {
 public:
  Printer(const Shape& whole, const Stream& stream)
      : stream_(stream), abridges_(whole.width * whole.height * whole.items > max_shown_pixels) {}

  std::string text_of(const Array& array, const std::string& indent) const {
    const Shape& shape = array.shape();
    if (shape.elements() == 0) return "[]";
    const std::string inner = indent + " ";
    if (shape.batched) {
      return listed(shape.items, ",\n" + inner, [&](i64 item) { return text_of(array.item(item), inner); });
    }
    if (shape.form != Form::image) return row_text(array, 0);
    return listed(shape.height, ",\n" + inner, [&](i64 y) { return row_text(array, y); });
  }

 private:
  bool skips(i64 count) const { return abridges_ && count > 2 * edge; }

  std::string listed(i64 count, const std::string& separator, const std::function<std::string(i64)>& entry) const {
    std::vector<std::string> entries;
    for (i64 k = 0; k < count; ++k) {
      if (k == edge && skips(count)) {
        entries.emplace_back("...");
        k = count - edge;
      }
      entries.push_back(entry(k));
    }
    return fmt::format("[{}]", fmt::join(entries, separator));
  }

  std::string row_text(const Array& array, i64 y) const {
    const i64 width = array.shape().width;
    const i64 run = skips(width) ? edge : width;
    std::vector<std::string> pixels;
    return listed(width, ", ", [&](i64 x) {
      const bool starts_run = x == 0 || x == width - run;
      if (starts_run) pixels = pixel_texts(array.view({x, y, run, 1}));
      return pixels[x < run ? x : x - (width - run)];
    });
  }

  std::vector<std::string> pixel_texts(const Array& run) const {
    const Shape& shape = run.shape();
    std::vector<std::byte> bytes(shape.bytes());
    run.to_host(bytes, stream_);
    std::vector<std::string> texts;
    for (i64 x = 0; x < shape.width; ++x) {
      std::vector<std::string> channels;
      for (i64 c = 0; c < shape.channels; ++c) {
        const i64 place = shape.planar ? c * shape.width + x : x * shape.channels + c;
        const std::string text = element_text(shape.type, &bytes[place * size_of(shape.type)]);
        if (shape.complex && c % 2 == 1) {
          channels.back() += fmt::format("{}{}i", text.starts_with('-') ? "" : "+", text);
        } else {
          channels.push_back(text);
        }
      }
      texts.push_back(channels.size() == 1 ? channels[0] : fmt::format("({})", fmt::join(channels, ", ")));
    }
    return texts;
  }

  const Stream& stream_;
  bool abridges_;
};

}  // namespace

std::string to_string(const Array& array, const Stream& stream) {
  return Printer(array.shape(), stream).text_of(array, "");
}

}  // namespace onepass

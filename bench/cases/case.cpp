#include "cases/case.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <onepass/error.hpp>
#include <onepass/transfer.hpp>
#include <random>
#include <regex>

namespace onepass::bench {
namespace {

std::vector<std::vector<Case> (*)()>& lists() {
  static std::vector<std::vector<Case> (*)()> all;
  return all;
}

std::array<double, 2> default_range(Type type) {
  if (!is_integer(type)) return {0, 1};
  if (size_of(type) > 2) return {0, 1 << 20};
  const double count = std::ldexp(1, 8 * size_of(type));
  return type == Type::u8 || type == Type::u16 ? std::array{0.0, count - 1} : std::array{-count / 2, count / 2 - 1};
}

/// Drawing a large frame takes longer than timing it, so cases share theirs.
struct Drawings {
  std::mutex mutex;
  std::map<std::tuple<std::string, std::uintptr_t, std::string>, Array> made;
};

Drawings& drawings() {
  static auto& all = *new Drawings;
  return all;
}

/// The input's pattern, else noise from 0 to 1.
Array drawn(const Input& input, const Shape& shape, unsigned seed, const Stream& stream) {
  const std::lock_guard lock(drawings().mutex);
  const auto origin = input.pattern != nullptr ? reinterpret_cast<std::uintptr_t>(input.pattern) : seed;
  Array& array = drawings().made[{to_string(shape), origin, to_string(stream.device())}];
  if (array) return array;
  constexpr i64 share = 1 << 20;
  const i64 count = shape.elements();
  const auto values = std::make_unique_for_overwrite<float[]>(count);
  tbb::parallel_for(i64{0}, count, share, [&](i64 first) {
    std::mt19937 random(seed + first / share);
    for (i64 k = first; k < std::min(first + share, count); ++k) {
      if (input.pattern == nullptr) {
        values[k] = 0x1p-24F * static_cast<float>(random() >> 8);
        continue;
      }
      const i64 pixel = k / shape.channels;
      values[k] = static_cast<float>(
          input.pattern(pixel % shape.width, pixel / shape.width, static_cast<int>(k % shape.channels), shape.size()));
    }
  });
  return array = Array::from_host(shape, std::as_bytes(std::span(values.get(), count)), stream);
}

Array make_frame(const Input& input, Size size, unsigned seed, const Stream& stream) {
  Size own = input.size.value_or(size);
  if (input.form != Form::image) own = {input.form == Form::vector ? own.width * own.height : 1, 1};
  const Shape shape{{Type::f32, static_cast<u8>(input.channels), input.form}, own.width, own.height};
  const auto [low, high] = input.range.value_or(default_range(input.type));
  AnyExpr expr = drawn(input, shape, seed, stream);
  if (input.pattern == nullptr)
    expr = expr | AnyChain("multiply", {{"value", high - low}}) | AnyChain("add", {{"value", low}});
  if (input.complex) {
    const Array parts = run(stream, std::array{expr})[0];
    Shape paired = shape;
    paired.complex = true;
    expr = parts.alias(paired, parts.strides(), parts.data());
  }
  expr = expr | AnyChain("convert", {{"type", input.type}});
  if (input.planar) expr = expr | AnyChain("planar");
  if (!input.made_by.empty()) expr = expr | parse(with_size(input.made_by, size));
  return run(stream, std::array{expr})[0];
}

}  // namespace

std::string with_size(const std::string& steps, Size size) {
  static const std::regex share(R"(\$([wh])(?:\*(\d+))?(?:/(\d+))?)");
  std::string text;
  std::string rest = steps;
  for (std::smatch found; std::regex_search(rest, found, share); rest = found.suffix()) {
    const auto factor = [&](int group) { return found[group].matched ? std::stoi(found[group]) : 1; };
    text += found.prefix().str() + std::to_string((found[1] == "w" ? size.width : size.height) * factor(2) / factor(3));
  }
  return text + rest;
}

Cases::Cases(std::vector<Case> (*list)()) { lists().push_back(list); }

std::vector<Case> all_cases() {
  std::vector<Case> cases;
  for (const auto list : lists()) std::ranges::move(list(), std::back_inserter(cases));
  std::ranges::sort(cases, {}, &Case::name);
  return cases;
}

void forget_drawings() {
  const std::lock_guard lock(drawings().mutex);
  drawings().made.clear();
}

Staged::Staged(Case definition, Size size, int frames, const Stream& stream, i64 indent)
    : case_(std::move(definition)), size_(size), frames_(frames), indent_(indent), stream_(stream) {
  if (case_.even_sizes) size_ = {size.width / 4 * 4, size.height / 4 * 4};
  case_.operands.emplace("input", case_.input);
  case_.operands.emplace("other", case_.input);
  case_.operands.emplace("mask", Input{.range = {{-255, 255}}, .form = case_.input.form});
}

Array Staged::array(const std::string& name, std::optional<int> frame) const {
  const Input& input = case_.operands.at(name);
  const bool shared = input.size || input.form == Form::constant;
  Array& all = arrays_[name];
  if (!all) {
    all = make_frame(input, size_, static_cast<unsigned>(std::hash<std::string>()(name)), stream_);
    if (shared) return all;
    const Array one = all;
    Shape shape = one.shape();
    shape.batched = true;
    shape.items = frames_ + 2;
    shape.width += 2 * indent_;
    all = Array::zeros(shape, stream_).view({indent_, 0, one.shape().width, shape.height});
    for (i64 item = 0; item < shape.items; ++item) copy_into(stream_, all.item(item), one);
  }
  if (shared) return all;
  if (frame) return all.item(*frame + 1);
  Shape shape = all.shape();
  shape.items = frames_;
  return all.alias(shape, all.strides(), all.item(1).data());
}

AnyExpr Staged::expr(std::optional<int> frame) const {
  return AnyExpr(array("input", frame)) |
         parse(with_size(case_.steps, size_), [&](const std::string& name) { return AnyExpr(array(name, frame)); });
}

double Staged::bytes() const {
  i64 bytes = 0;
  for (const Shape& shape : result_shapes(expr(0))) bytes += shape.bytes();
  for (const auto& [name, all] : arrays_) {
    if (name == "input" || case_.steps.find("@" + name) != std::string::npos) bytes += array(name, 0).shape().bytes();
  }
  return static_cast<double>(bytes);
}

std::vector<Shape> result_shapes(const AnyExpr& expr) {
  std::vector<Shape> shapes;
  for (const std::string_view part : expr.parts()) shapes.push_back(expr.part(part).shape());
  if (shapes.empty()) shapes.push_back(expr.shape());
  return shapes;
}

}  // namespace onepass::bench

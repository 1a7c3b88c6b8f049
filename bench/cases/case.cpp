#include "cases/case.hpp"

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

/// From 0 to 1. Drawing a large frame takes longer than timing it, so cases share theirs.
Array noise(const Shape& shape, unsigned seed, const Stream& stream) {
  static std::mutex mutex;
  static auto& made = *new std::map<std::tuple<std::string, unsigned, std::string>, Array>;
  const std::lock_guard lock(mutex);
  Array& array = made[{to_string(shape), seed, to_string(stream.device())}];
  if (array) return array;
  std::mt19937 random(seed);
  std::vector<float> values(shape.elements());
  for (float& value : values) value = 0x1p-24F * static_cast<float>(random() >> 8);
  return array = Array::from_host(shape, std::as_bytes(std::span(values)), stream);
}

Array drawn(const Input& input, const Shape& shape, const Stream& stream) {
  std::vector<float> values;
  values.reserve(shape.elements());
  for (i64 y = 0; y < shape.height; ++y) {
    for (i64 x = 0; x < shape.width; ++x) {
      for (int c = 0; c < shape.channels; ++c)
        values.push_back(static_cast<float>(input.pattern(x, y, c, shape.size())));
    }
  }
  return Array::from_host(shape, std::as_bytes(std::span(values)), stream);
}

Array make_frame(const Input& input, Size size, unsigned seed, const Stream& stream) {
  Size own = input.size.value_or(size);
  if (input.form != Form::image) own = {input.form == Form::vector ? own.width * own.height : 1, 1};
  const Shape shape{{Type::f32, static_cast<u8>(input.channels), input.form}, own.width, own.height};
  const auto [low, high] = input.range.value_or(default_range(input.type));
  AnyExpr expr = input.pattern != nullptr
                     ? AnyExpr(drawn(input, shape, stream))
                     : AnyExpr(noise(shape, seed, stream)) | AnyChain("multiply", {{"value", high - low}}) |
                           AnyChain("add", {{"value", low}});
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

Staged::Staged(Case definition, Size size, int frames, const Stream& stream)
    : case_(std::move(definition)), size_(size), frames_(frames), stream_(stream) {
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
    all = Array::zeros(shape, stream_);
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

// Text either is refused, or gives a chain that prints as text with the same meaning. Its steps then check their
// arguments and are planned. The first byte stands for a step's name, since most changes to a name are just refused.
#include <onepass/any_run.hpp>
#include <onepass/chain.hpp>
#include <optional>

#include "fuzz.hpp"

namespace op = onepass;

void fuzz(std::string_view input) {
  static const op::Stream stream(op::Device::cpu());
  static const std::array images{op::Array::zeros({{}, 16, 12}, stream),
                                 op::Array::zeros({{.channels = 3}, 16, 12}, stream),
                                 op::Array::zeros({{.type = op::Type::f32}, 16, 12}, stream)};
  if (input.empty()) return;
  const op::Descriptor& step = op::descriptors()[static_cast<op::u8>(input[0]) % op::descriptors().size()];
  const op::Array& image = images[input.size() % images.size()];
  const op::ArrayLookup lookup = [&](const std::string&) { return image; };
  std::optional<op::AnyChain> chain;
  try {
    chain = op::parse(std::string(step.name).append(" ").append(input.substr(1)), lookup);
  } catch (const op::SyntaxError&) {
    return;
  }
  const std::string printed = to_string(*chain);
  require(to_string(op::parse(printed, lookup)) == printed);
  try {
    op::explain(std::array{op::AnyExpr(image) | *chain});
  } catch (const op::Error& refusal) {
    require(*refusal.what() != '\0');
  }
}

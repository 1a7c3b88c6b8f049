// Steps that move whole channels. A complex channel moves as one.
#include <algorithm>

#include "ops/arithmetic/scaling.hpp"
#include "ops/families.hpp"
#include "ops/operands.hpp"

namespace onepass::ops {
namespace {

constexpr std::array<std::string_view, 3> order_names{"unnamed", "rgb", "bgr"};
constexpr std::array<std::string_view, max_channels> split_names{"first", "second", "third", "fourth"};
/// In place of a channel's index: the operand.
constexpr int from_value = -1;

struct Picks {
  std::array<i8, max_channels> sources{};
  OperandRef value = {};
  bool has_value = false;
};

/// Planes stay planes.
void set_layout(Draft& draft, int channels, Order order) {
  const Shape& input = draft.node.inputs[0]->shape;
  if (channels > max_channels) fail("expected a result of at most {} channels, got {}", max_channels, channels);
  if (order != Order::unnamed && channels < 3) fail("expected 3 or 4 channels for an order, got {}", channels);
  draft.set_channels(channels * parts_of(input), order);
  draft.node.shape.complex = input.complex;
  draft.node.shape.planar = input.planar && channels > 1;
  draft.node.shape.channel_axis = false;
}

Pixel pick_formula(Scope& scope) {
  const auto picks = scope.options<Picks>();
  const int parts = parts_of(scope.format());
  const Pixel pixel = scope.read(0);
  const Pixel value = picks.has_value ? read_operand(scope, picks.value) : pixel;
  return per_channel(scope.format().channels, [&](int c) {
    const auto source = picks.sources.at(c / parts);
    return source == from_value ? to_element(value[c % value.size()], scope.format().type)
                                : pixel[source * parts + c % parts];
  });
}

AnyExpr picked(const AnyExpr& input, const Arguments& arguments, const std::vector<Number>& sources, Order order) {
  Draft draft(arguments.step(), Kind::map, input, pick_formula);
  set_layout(draft, static_cast<int>(sources.size()), order);
  Picks picks;
  std::ranges::copy(sources, picks.sources.begin());
  picks.has_value = std::ranges::count(sources, from_value) != 0;
  if (picks.has_value) picks.value = draft.add_operand("value", arguments["value"]);
  return draft.finish(picks);
}

i64 index_of(const AnyExpr& input, const Arguments& arguments) {
  return arguments.integer("index", 0, channels_of(input.shape()) - 1);
}

AnyExpr swap_channels(const AnyExpr& input, const Arguments& arguments) {
  if (arguments.matrix_size("sources").height != 1) fail("expected sources to be a list, got a matrix");
  const int last = channels_of(input.shape()) - 1;
  for (const Number source : arguments["sources"].numbers) {
    if (source < from_value || source > last || source != static_cast<int>(source)) {
      fail("expected sources to be integers from -1 to {}, got {}", last, static_cast<double>(source));
    }
  }
  return picked(input, arguments, arguments["sources"].numbers, arguments.choice<Order>("order"));
}

AnyExpr extract_channel(const AnyExpr& input, const Arguments& arguments) {
  return picked(input, arguments, {static_cast<Number>(index_of(input, arguments))}, Order::unnamed);
}

AnyExpr duplicate_channel(const AnyExpr& input, const Arguments& arguments) {
  if (channels_of(input.shape()) != 1) fail("expected one channel, got {}", to_string(input.shape()));
  return picked(input, arguments, std::vector<Number>(arguments.integer("channels", 1, max_channels)),
                arguments.choice<Order>("order"));
}

AnyExpr insert_channel(const AnyExpr& input, const Arguments& arguments) {
  Draft draft(arguments.step(), Kind::map, input, pick_formula);
  Picks picks{{0, 1, 2, 3}, draft.add_operand("value", arguments["value"]), true};
  picks.sources.at(index_of(input, arguments)) = from_value;
  return draft.finish(picks);
}

AnyExpr split(const AnyExpr& input, const Arguments& arguments) {
  std::vector<std::pair<std::string_view, AnyExpr>> parts(channels_of(input.shape()));
  for (std::size_t c = 0; c < parts.size(); ++c) {
    parts[c] = {split_names.at(c), picked(input, arguments, {static_cast<Number>(c)}, Order::unnamed)};
  }
  return graph::make_bundle(parts);
}

Pixel merge_formula(Scope& scope) {
  Pixel pixel;
  for (int input = 0; pixel.size() < scope.format().channels; ++input) {
    std::ranges::copy(scope.read(input), std::back_inserter(pixel));
  }
  return pixel;
}

AnyExpr merge(const AnyExpr& input, const Arguments& arguments) {
  Draft draft(arguments.step(), Kind::map, input, merge_formula);
  int channels = channels_of(input.shape());
  for (const std::string_view name : std::span(split_names).subspan(1)) {
    if (!arguments.has(name)) continue;
    const AnyExpr more = arguments[name].array ? arguments.array(name)
                                               : picked(input, arguments, {0}, Order::unnamed) |
                                                     AnyChain("fill", {{"value", arguments[name]}});
    if (more.shape().type != input.shape().type || more.shape().complex != input.shape().complex) {
      fail("expected {} to have the input's type ({}), got {}", name, to_string(input.shape()),
           to_string(more.shape()));
    }
    add_same_size(draft, name, more);
    channels += channels_of(more.shape());
  }
  set_layout(draft, channels, arguments.has("order") ? arguments.choice<Order>("order") : input.shape().order);
  return draft.finish();
}

std::vector<Descriptor> steps() {
  const Parameter index{"index", "the channel, from 0"};
  const Parameter order{"order", "what colour steps take the result to be", "unnamed", order_names};
  return {
      {"swap_channels",
       "Reorders, drops, repeats or adds channels.",
       {{"sources", "for each channel of the result, one of the input's, or -1 for the value"},
        {"value", "a number, a constant or an array", "0"},
        order},
       {"nppiSwapChannels"},
       swap_channels,
       moves_pixels},
      {"extract_channel", "One channel of the input.", {index}, {}, extract_channel, moves_pixels},
      {"insert_channel",
       "Replaces one channel.",
       {index, {"value", "a number, a constant, a one-channel array, or one whose same channel is taken"}},
       {},
       insert_channel,
       moves_pixels},
      {"duplicate_channel",
       "Repeats the input's only channel.",
       {{"channels", "how many the result has", "3"}, order},
       {"nppiDup"},
       duplicate_channel,
       moves_pixels},
      {"split", "An array per channel: the parts first, second, third and fourth.", {}, {}, split, moves_pixels},
      {"merge",
       "Appends the channels of other arrays.",
       {{"second", "an array of the input's size and type, or a number for one channel"},
        {"third", "likewise", "auto"},
        {"fourth", "likewise", "auto"},
        {"order", "what colour steps take the result to be; by default the input's", "auto", order_names}},
       {},
       merge,
       moves_pixels},
  };
}

const Family family("Conversion", steps);

}  // namespace
}  // namespace onepass::ops

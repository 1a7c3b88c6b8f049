// lut, lut_3d and palette.
#include <onepass/steps/lookup.hpp>

#include "ops/colour/levels.hpp"
#include "ops/colour/rgb.hpp"
#include "ops/families.hpp"
#include "ops/filter/window.hpp"

namespace onepass::ops {
namespace {

/// Each step's table is its first operand.
constexpr int table = 1;

Value lerp(const Value& from, const Value& to, const Value& fraction) { return fma(to - from, fraction, from); }

struct LutSpec {
  LevelsRef levels;
  LutInterpolation interpolation;
  bool clamps;
};

/// The cubic through the four nearest points, by Neville's scheme.
Value cubic_at(Scope& scope, LevelsRef levels, const Interval& at, int channel) {
  const Value first = fold(at.index - 1, scope.width(table) - 3);
  Pixel values =
      per_channel(4, [&](int k) { return cast(table_entry(scope, table, first + k, channel), at.fraction.type()); });
  const Pixel places = per_channel(4, [&](int k) { return distance_of(scope, levels, at, first + k, channel); });
  for (int span = 1; span < 4; ++span) {
    for (int k = 0; k + span < 4; ++k) {
      const Value offset = at.fraction - places[k];
      values[k] = lerp(values[k], values[k + 1],
                       levels.depth == 0 ? offset * (1.0 / span) : offset / (places[k + span] - places[k]));
    }
  }
  return values[0];
}

Pixel lut_formula(Scope& scope) {
  const auto spec = scope.options<LutSpec>();
  const Pixel own = scope.read(0);
  const Pixel reals = read_reals(scope);
  return per_channel(scope.format().channels, [&](int c) {
    const Interval found = locate(scope, spec.levels, reals[c], c, spec.interpolation == LutInterpolation::step);
    const Interval at{found.index, clamp(found.fraction, 0, 1)};
    const auto entry = [&](const Value& index) { return table_entry(scope, table, index, c); };
    Value value;
    if (spec.interpolation == LutInterpolation::step) {
      value = entry(select(at.fraction < 1, at.index, at.index + 1));
    } else if (spec.interpolation == LutInterpolation::linear) {
      value = lerp(cast(entry(at.index), reals[c].type()), cast(entry(at.index + 1), reals[c].type()), at.fraction);
    } else {
      value = cubic_at(scope, spec.levels, at, c);
    }
    const Value covered = spec.clamps ? is_number(reals[c]) : covers(scope, spec.levels, reals[c], c);
    return select(covered, to_element(value, scope.format().type), own[c]);
  });
}

AnyExpr lut(const AnyExpr& input, const Arguments& arguments) {
  const Shape& shape = input.shape();
  const auto interpolation = arguments.choice<LutInterpolation>("interpolation");
  const AnyExpr values = table_of(arguments, "values", real_type(shape.type));
  const i64 count = values.shape().width;
  const i64 least = interpolation == LutInterpolation::cubic ? 4 : 2;
  if (count < least) fail("expected at least {} values in a row, got {}", least, count);
  Draft draft(arguments.step(), Kind::map, input, lut_formula);
  add_channel_table(draft, "values", values, shape.channels);
  return draft.finish(LutSpec{add_levels(draft, arguments, "levels", count, count - 1, shape.channels), interpolation,
                              arguments.choice<bool>("clamp")});
}

struct CubeSpec {
  std::array<LevelsRef, 3> levels;
  bool in_words;
};

/// The bits of 2^23. A whole number laid into its fraction becomes an f32 with no conversion.
constexpr i32 raised_zero = 0x4b000000;

/// Each corner and the next along the red edge in one i64, so that they cost one gather instead of six. A word holds
/// red, green and blue below `raised_zero`. As a window it is stored once, where a map would be repeated at each
/// corner.
AnyExpr cube_in_words(const AnyExpr& cube) {
  Draft draft = draft_window({}, cube, Window({2, 1}, 0, 0), [](Scope& scope) {
    const auto word = [&](int dx) {
      const auto byte = [&](int c) { return cast(scope.tap(place_of(c, scope.format(0).order), dx, 0), Scalar::i32); };
      return cast(byte(0) | byte(1) << 8 | byte(2) << 16 | raised_zero, Scalar::i64);
    };
    return Pixel{word(0) | word(1) << 32};
  });
  draft.set_channels(1, Order::unnamed);
  draft.node.shape.type = Type::i64;
  return draft.finish(WindowSpec{});
}

/// Channel `c` of the cube between a corner and the next along the red edge. From words, green is 256 times as large.
Value along_red(Scope& scope, const Interval& red, const Value& row, int c) {
  const auto corner = [&](int k) { return scope.read(table, red.index + k, row); };
  const auto real = [&](const Value& value) { return cast(value, red.fraction.type()); };
  if (!scope.options<CubeSpec>().in_words) {
    const int place = place_of(c, scope.format(table).order);
    return lerp(real(corner(0)[place]), real(corner(1)[place]), red.fraction);
  }
  const auto raised = [&](int k) {
    const Value pair = corner(0)[0];
    const Value word = cast(k == 0 ? pair : pair >> 32, Scalar::i32);
    return bitcast(c == 2 ? (word >> 16) + (raised_zero - (raised_zero >> 16)) : word & (raised_zero | 255 << 8 * c),
                   Scalar::f32);
  };
  return fma(real(raised(1) - raised(0)), red.fraction, real(raised(0) - 0x1p23));
}

Pixel cube_formula(Scope& scope) {
  const Format& format = scope.format();
  const Format& cube = scope.format(table);
  const bool in_words = scope.options<CubeSpec>().in_words;
  const Pixel rgb = ordered(read_reals(scope), format.order);
  std::array<Interval, 3> at;
  for (int axis = 0; axis < 3; ++axis) {
    const Interval found = locate(scope, scope.options<CubeSpec>().levels.at(axis), rgb[axis], 0);
    at.at(axis) = {found.index, clamp(found.fraction, 0, 1)};
  }
  const Value slice = scope.number(0, Scalar::i32);
  const Value first_row = at[2].index * slice + at[1].index;
  Pixel pixel = scope.read(0);
  for (int c = 0; c < 3; ++c) {
    const auto along_green = [&](const Value& row) {
      const Value first = along_red(scope, at[0], row, c);
      return lerp(first, along_red(scope, at[0], row + 1, c), at[1].fraction);
    };
    const Value first = along_green(first_row);
    const Value mixed = lerp(first, along_green(first_row + slice), at[2].fraction);
    const Number cube_white = !in_words ? white_of(cube.type) : c == 1 ? 255 << 8 : 255;
    pixel[place_of(c, format.order)] = to_element(mixed * (white_of(format.type) / cube_white), format.type);
  }
  return pixel;
}

AnyExpr lut_3d(const AnyExpr& input, const Arguments& arguments) {
  require_colours(input.shape());
  const AnyExpr cube = arguments.array("cube");
  const Shape& shape = cube.shape();
  const Operand& green = arguments["green"];
  const i64 listed = green.array ? arguments.array("green").shape().width : std::ssize(green.numbers);
  // Two numbers may be just the ends of the levels.
  const bool cubic = listed == 0 || (listed == 2 && !green.array && shape.height == shape.width * shape.width);
  const i64 slice = cubic ? shape.width : listed;
  if (shape.channels < 3 || shape.complex || shape.width < 2 || slice < 2 || shape.height % slice != 0 ||
      shape.height < 2 * slice || shape.width * shape.height > max_table_entries) {
    fail(
        "expected cube to be a colour image of at most {} pixels, with 2 or more columns, and slices of {} rows; got "
        "{}",
        max_table_entries, std::max<i64>(slice, 2), to_string(shape));
  }
  require_same_items("cube", shape, input.shape());
  Draft draft(arguments.step(), Kind::map, input, cube_formula);
  const bool in_words = shape.type == Type::u8;
  draft.add_input(in_words ? cube_in_words(cube) : cube);
  draft.add_number(slice);
  const auto axis = [&](std::string_view name, i64 count) {
    return add_levels(draft, arguments, name, count, white_of(input.shape().type), 1);
  };
  return draft.finish(
      CubeSpec{{axis("red", shape.width), axis("green", slice), axis("blue", shape.height / slice)}, in_words});
}

struct PaletteSpec {
  /// Whether the table has a row per entry.
  bool upright;
  bool masks;
};

Pixel palette_formula(Scope& scope) {
  const auto spec = scope.options<PaletteSpec>();
  const Pixel own = scope.read(0);
  return per_channel(scope.format().channels, [&](int c) {
    Value code = cast(own[c % own.size()], ir::stored_as(scope.format(0).type));
    if (spec.masks) code = code & assume(scope.number(0, code.type()), 0, max_table_entries);
    const Value index = cast(clamp(code, 0, max_table_entries), Scalar::i32);
    if (!spec.upright) return table_entry(scope, table, fold(index, scope.width(table)), c);
    return scope.read(table, fold(c, scope.width(table)), fold(index, scope.height(table)))[0];
  });
}

AnyExpr palette(const AnyExpr& input, const Arguments& arguments) {
  const Shape& shape = input.shape();
  if (!is_integer(shape.type)) fail("expected integers to index with, got {}", to_string(shape));
  for (const Number number : arguments["table"].numbers) {
    if (!holds(shape.type, number))
      fail("expected entries that {} holds, got {}", name_of(shape.type), static_cast<double>(number));
  }
  const AnyExpr entries = table_of(arguments, "table", shape.type);
  const Shape& list = entries.shape();
  const bool upright = list.height > 1;
  const i64 channels = upright ? list.width : list.channels;
  const i64 count = upright ? list.height : list.width;
  if (list.complex || (upright && list.channels != 1) || std::min({count, channels, list.height}) < 1 ||
      count > max_table_entries || channels > max_channels ||
      (shape.channels != 1 && channels != 1 && channels != shape.channels)) {
    fail("expected table to be one row of pixels, or a row per entry, that suit {} channels; got {}", shape.channels,
         to_string(list));
  }
  require_same_items("table", list, shape);
  Draft draft(arguments.step(), Kind::map, input, palette_formula);
  draft.add_input(entries);
  draft.node.shape.type = list.type;
  if (shape.channels == 1) draft.set_channels(static_cast<int>(channels), list.order);
  if (arguments.has("bits")) draft.add_number((1 << arguments.integer("bits", 1, 24)) - 1);
  return draft.finish(PaletteSpec{upright, arguments.has("bits")});
}

constexpr std::array<std::string_view, 3> interpolation_words{"step", "linear", "cubic"};

std::vector<Descriptor> steps() {
  const std::string_view edge = "the rising inputs along this edge of the cube; evenly from 0 to white by default";
  return {
      {"lut",
       "Maps each value through a table.",
       {{"values", "one row for all channels, or a row for each; numbers or an array"},
        {"levels", "the rising inputs of the values, or [first,last] if evenly spaced; 0, 1, 2, ... by default",
         "auto"},
        {"interpolation", "between levels", "step", interpolation_words},
        {"clamp", "inputs beyond the levels take the nearest end's value, instead of staying", "false", flag_names}},
       {"nppiLUT", "nppiLUT_Linear", "nppiLUT_Cubic"},
       lut},
      {"lut_3d",
       "Maps each colour through a cube, with trilinear interpolation. A fourth channel stays as it is.",
       {{"cube", "a colour image: red along each row, green down the rows, and one such slice for each blue"},
        {"red", edge, "auto"},
        {"green", edge, "auto"},
        {"blue", edge, "auto"}},
       {"nppiLUT_Trilinear"},
       lut_3d},
      {"palette",
       "Each integer picks an entry, whose type the result has. One channel takes all of it, and several their own "
       "part.",
       {{"table", "a row per entry, or one row of pixels; numbers or an array"},
        {"bits", "only this many low bits count; an index beyond the table takes its nearest end", "auto"}},
       {"nppiLUTPalette", "nppiLUTPaletteSwap"},
       palette},
  };
}

const Family family("Colour", steps);

}  // namespace
}  // namespace onepass::ops

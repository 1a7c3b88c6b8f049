// The driver of template matching, which picks a way by the size of the template.
#pragma once

#include "algorithms/match_directly.hpp"
#include "algorithms/match_tiles.hpp"

namespace onepass::algorithms {

/// The numbers of the node. The overhang is that of the first placement.
enum MatchSlot {
  measure_slot,
  normalize_slot,
  overhang_x_slot,
  overhang_y_slot,
  whole_slot,
  tile_width_slot,
  tile_height_slot
};

template <class T, class Score, class Sum, class Machine>
void match_channels(Machine& machine) {
  const int measure = machine.number(measure_slot);
  const bool normalized = machine.number(normalize_slot) != 0;
  const int layers = measure == match_coefficient ? 3 : measure == match_correlation && !normalized ? 1 : 2;
  const Size size = machine.input_shape(1).size();
  const auto sums = machine.template scratch<Sums>(static_cast<int>(size.height));
  // Sums of bytes are exact either way, so there each device takes the way that is faster on it.
  const bool direct = size.width * size.height <= (sizeof(T) == 1 && Machine::is_gpu ? 900 : 256);
  TileStack spectra{{}, machine.number(tile_width_slot), machine.number(tile_height_slot)};
  Blocks<T, Score> blocks{{}, spectra, layers, machine.number(whole_slot) != 0, 0};
  for (int channel = 0; channel < machine.input_shape(0).channels; ++channel) {
    const Match<T, Score> match{machine.template input<T>(0, channel),
                                machine.template input<T>(1, channel),
                                sums,
                                machine.template output<Score>(0, channel),
                                machine.number(overhang_x_slot),
                                machine.number(overhang_y_slot),
                                measure,
                                normalized};
    machine.each(sums.width, 1, SumRows<T>{match.pattern, sums});
    machine.each(1, 1, AddRows{sums});
    const int groups = groups_of(direct_columns<Machine::is_gpu>, match.scores.width);
    const int bands = groups_of(direct_rows<Machine::is_gpu>, match.scores.height);
    if (direct && layers == 1) {
      machine.each(groups, bands, MatchDirectly<T, Score, Sum, true, Machine::is_gpu>{match});
    } else if (direct) {
      machine.each(groups, bands, MatchDirectly<T, Score, Sum, false, Machine::is_gpu>{match});
    } else {
      blocks.match = match;
      match_by_tiles(machine, blocks, spectra);
    }
  }
}

/// The inputs are the image and the template, both of u8, f32 or f64, and the twiddles.
template <class Machine>
void match_template(Machine& machine) {
  const Type type = machine.input_shape(0).type;
  if (type == Type::u8) return match_channels<u8, f32, int>(machine);
  if (type == Type::f32) return match_channels<f32, f32, f64>(machine);
  match_channels<f64, f64, f64>(machine);
}

}  // namespace onepass::algorithms

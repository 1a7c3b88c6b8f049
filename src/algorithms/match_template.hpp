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

template <class Machine>
Scoring scoring_of(const Machine& machine) {
  return {machine.number(measure_slot), machine.number(normalize_slot) != 0};
}

template <class T, class Score, class Sum, class Machine, class Directly>
void match_channels(Machine& machine, const Directly& directly) {
  constexpr int most_direct_pixels = 256;
  const Scoring scoring = scoring_of(machine);
  const int layers = scoring.needs_values() ? 3 : scoring.needs_squares() ? 2 : 1;
  const Size size = machine.input_shape(1).size();
  const auto sums = machine.template scratch<Sums<Total<T>>>(static_cast<int>(size.height));
  const auto weights = machine.template scratch<Sum>(most_direct_pixels);
  TileStack spectra{{}, machine.number(tile_width_slot), machine.number(tile_height_slot)};
  Blocks<T, Score> blocks{{}, spectra, layers, machine.number(whole_slot) != 0, 0};
  for (int channel = 0; channel < machine.input_shape(0).channels; ++channel) {
    const Match<T, Score> match{machine.template input<T>(0, channel),
                                machine.template input<T>(1, channel),
                                sums,
                                machine.template output<Score>(0, channel),
                                machine.number(overhang_x_slot),
                                machine.number(overhang_y_slot),
                                scoring};
    machine.each(sums.width, 1, SumRows<T>{match.pattern, sums});
    machine.each(1, 1, AddRows<Total<T>>{sums});
    if (size.width * size.height > most_direct_pixels) {
      blocks.match = match;
      match_by_tiles(machine, blocks, spectra);
    } else {
      machine.each(match.pattern.width, match.pattern.height, ListWeights<T, Sum>{match.pattern, weights});
      directly(match, weights);
    }
  }
}

/// The inputs are the image and the template, both of u8, f32 or f64, and the twiddles. For a small template,
/// `directly(match, weights)` scores a channel with DirectSums.
template <class Machine, class Directly>
void match_template(Machine& machine, const Directly& directly) {
  const Type type = machine.input_shape(0).type;
  if (type == Type::u8) return match_channels<u8, f32, int>(machine, directly);
  if (type == Type::f32) return match_channels<f32, f32, f64>(machine, directly);
  match_channels<f64, f64, f64>(machine, directly);
}

}  // namespace onepass::algorithms

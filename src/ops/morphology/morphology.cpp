// Dilation, erosion, and the steps made of them.
#include "ops/families.hpp"
#include "ops/morphology/extremes.hpp"

namespace onepass::ops {
namespace {

template <Pick... picks>
AnyExpr in_turn(const AnyExpr& input, const Arguments& arguments) {
  const StructuringElement element = footprint_of(input, arguments);
  AnyExpr result = input;
  for (const Pick pick : {picks...}) result = pick_under(element, pick, result, arguments);
  return result;
}

constexpr auto opened = in_turn<Pick::least, Pick::greatest>;
constexpr auto closed = in_turn<Pick::greatest, Pick::least>;

AnyExpr top_hat(const AnyExpr& input, const Arguments& arguments) {
  return difference_of(input, opened(input, arguments));
}

AnyExpr black_hat(const AnyExpr& input, const Arguments& arguments) {
  return difference_of(closed(input, arguments), input);
}

std::vector<Descriptor> steps() {
  const std::vector<Parameter> footprint = footprint_parameters();
  return {
      {"dilate",
       "The greatest value under a structuring element. NaN is skipped.",
       footprint,
       {"nppiDilate", "nppiDilate3x3", "nppiGrayDilate", "nppiFilterMax"},
       in_turn<Pick::greatest>},
      {"erode",
       "The least value under a structuring element. NaN is skipped.",
       footprint,
       {"nppiErode", "nppiErode3x3", "nppiGrayErode", "nppiFilterMin"},
       in_turn<Pick::least>},
      {"opening", "Erodes, then dilates.", footprint, {"nppiMorphOpen"}, opened},
      {"closing", "Dilates, then erodes.", footprint, {"nppiMorphClose"}, closed},
      {"top_hat", "The input less its opening.", footprint, {"nppiMorphTopHat"}, top_hat},
      {"black_hat", "The closing less the input.", footprint, {"nppiMorphBlackHat"}, black_hat},
      {"morph_gradient", "The dilation less the erosion.", footprint, {"nppiMorphGradient"}, in_turn<Pick::range>},
  };
}

const Family family("Morphology", steps);

}  // namespace
}  // namespace onepass::ops

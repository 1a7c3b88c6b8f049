#include "cases/case.hpp"

namespace onepass::bench {
namespace {

// The numbers go on from item to item, so an item of a batch is not the image alone.
std::vector<Case> list() {
  const Input real{Type::f32};
  return {
      {.name = "random_uniform", .steps = "random_uniform seed=7 low=-1 high=3", .input = real, .single = true},
      {.name = "random_normal", .steps = "random_normal seed=7 stddev=2", .input = real, .single = true},
      {.name = "random_lognormal", .steps = "random_lognormal seed=7", .input = real, .single = true},
      {.name = "random_poisson", .steps = "random_poisson seed=7 rate=20", .input = {Type::i32}, .single = true},
  };
}

const Cases cases(list);

}  // namespace
}  // namespace onepass::bench

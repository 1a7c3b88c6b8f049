#include "cpu/algorithm.hpp"
#include "plan/curand.hpp"

namespace onepass::cpu {
namespace {

const Algorithm random_bits(graph::random_bits_algorithm, [](const plan::Call& call) {
  plan::Generator(call.options.get<graph::CurandEngine>(), true).generate(call);
});

}  // namespace
}  // namespace onepass::cpu

#include "plan/curand.hpp"

#include "base/toolkit.hpp"

namespace onepass::plan {
namespace {

struct Curand {
  using Handle = void*;
  Library library;
  int (*create)(Handle*, graph::CurandEngine) = library["curandCreateGenerator"];
  int (*create_on_host)(Handle*, graph::CurandEngine) = library["curandCreateGeneratorHost"];
  int (*destroy)(Handle) = library["curandDestroyGenerator"];
  int (*set_stream)(Handle, void*) = library["curandSetStream"];
  int (*set_ordering)(Handle, int) = library["curandSetGeneratorOrdering"];
  int (*set_seed)(Handle, unsigned long long) = library["curandSetPseudoRandomGeneratorSeed"];
  int (*set_offset)(Handle, unsigned long long) = library["curandSetGeneratorOffset"];
  int (*set_dimensions)(Handle, unsigned) = library["curandSetQuasiRandomGeneratorDimensions"];
  int (*generate)(Handle, void*, std::size_t) = library["curandGenerate"];
  int (*generate_wide)(Handle, void*, std::size_t) = library["curandGenerateLongLong"];
};

const Curand& curand() {
  static const Curand& api =
      *new Curand{open_toolkit_library({"libcurand.so.10"},
                                       "cuRAND, which has the random engines other than philox, was not found "
                                       "(libcurand.so.10); install NVIDIA's or conda-forge's libcurand package")};
  return api;
}

void check(int status) {
  if (status != 0) fail("cuRAND failed with status {}", status);
}

}  // namespace

Generator::Generator(graph::CurandEngine engine, bool on_host) : engine_(engine) {
  check((on_host ? curand().create_on_host : curand().create)(&handle_, engine));
  // cuRAND promises to keep this order in all its releases.
  constexpr int legacy_ordering = 103;
  if (!is_quasirandom(engine)) check(curand().set_ordering(handle_, legacy_ordering));
}

// NOLINTNEXTLINE(bugprone-exception-escape): the constructor has loaded the library
Generator::~Generator() { curand().destroy(handle_); }

void Generator::require_library() { curand(); }

void Generator::set_stream(void* stream) { check(curand().set_stream(handle_, stream)); }

void Generator::generate(const Call& call) {
  const Tensor& bits = call.outputs[0];
  const i64 count = bits.shape.elements();
  check(is_quasirandom(engine_) ? curand().set_dimensions(handle_, count / bits.shape.width)
                                : curand().set_seed(handle_, static_cast<i64>(call.numbers[0])));
  if (has_offset(engine_)) check(curand().set_offset(handle_, static_cast<i64>(call.numbers[1])));
  check((bits.shape.type == Type::i64 ? curand().generate_wide : curand().generate)(handle_, bits.data, count));
}

}  // namespace onepass::plan

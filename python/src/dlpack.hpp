// What nanobind's declarations lack of DLPack's ABI, version 1.3. Its own array caster has no stream handshake.
#pragma once

#include <nanobind/ndarray.h>

#include <array>
#include <onepass/device.hpp>

namespace onepass::python::dlpack {

using Tensor = nanobind::dlpack::dltensor;
using Code = nanobind::dlpack::dtype_code;

enum DeviceType : i32 { cpu = 1, cuda = 2, cuda_host = 3, cuda_managed = 13 };
enum Flags : std::uint64_t { read_only = 1, is_copied = 2 };
/// Values of `stream` that are not handles.
enum StreamCode : std::intptr_t { no_handshake = -1, legacy_default = 1 };

struct Version {
  u32 major = 1;
  u32 minor = 1;
};

struct Legacy {
  static constexpr const char* name = "dltensor";
  static constexpr const char* used_name = "used_dltensor";
  Tensor tensor;
  void* context = nullptr;
  void (*deleter)(Legacy*) = nullptr;
};

struct Versioned {
  static constexpr const char* name = "dltensor_versioned";
  static constexpr const char* used_name = "used_dltensor_versioned";
  Version version;
  void* context = nullptr;
  void (*deleter)(Versioned*) = nullptr;
  std::uint64_t flags = 0;
  Tensor tensor;
};

/// What `__dlpack_c_exchange_api__` points to.
struct ExchangeApi {
  Version version;
  const ExchangeApi* older;
  int (*allocate)(Tensor* like, Versioned** made, void* context,
                  void (*report)(void* context, const char* kind, const char* message));
  int (*from_python)(void* object, Versioned** tensor);
  void* to_python;
  void* view_from_python;
  int (*current_stream)(i32 device_type, i32 device_index, void** stream);
};

/// In the order of Type.
inline constexpr std::array codes{Code::UInt, Code::Int,   Code::UInt,   Code::Int,   Code::UInt, Code::Int,
                                  Code::Int,  Code::Float, Code::Bfloat, Code::Float, Code::Float};

inline nanobind::dlpack::device device_of(Device device) {
  return {device.kind == Device::Kind::cpu ? cpu : cuda, device.index};
}

}  // namespace onepass::python::dlpack

// What a case's NPP call needs for one frame. Results have the shapes of onepass's, are dense, and start as zeros.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "npp_support.hpp"

namespace onepass::bench {

class Staged;

class NppCall {
 public:
  /// `scratch` may be shared by calls on one stream.
  NppCall(const Staged& staged, int frame, Array scratch);
  static Array make_scratch(const Stream& stream, Size size);

  /// Queues the case's call.
  void operator()();
  const std::vector<Array>& results() const { return results_; }

  NppStreamContext cx;
  /// The input's size, its pitch in bytes, and as a signal its length.
  NppiSize size;
  int step;
  std::size_t length;

  template <class T = Npp8u>
  T* in(const std::string& name = "input") const {
    return static_cast<T*>(array(name).data());
  }
  int step_of(const std::string& name) const { return static_cast<int>(array(name).strides().row); }
  NppiSize size_of(const std::string& name) const { return npp_size(array(name).shape().size()); }

  template <class T = Npp8u>
  T* out(int result = 0) const {
    return static_cast<T*>(results_.at(result).data());
  }
  int out_step(int result = 0) const { return static_cast<int>(results_.at(result).strides().row); }
  NppiSize out_size(int result = 0) const { return npp_size(results_.at(result).shape().size()); }

  /// Two separate areas, each of at least 64 bytes a pixel.
  template <class T = Npp8u>
  T* scratch(int area = 0) const {
    return reinterpret_cast<T*>(static_cast<Npp8u*>(scratch_.data()) + area * scratch_.shape().width / 2);
  }

  /// A copy on the device, made by the first call alone.
  template <class T>
  T* upload(const std::vector<T>& values) {
    return static_cast<T*>(upload_bytes(std::as_bytes(std::span(values))));
  }

 private:
  const Array& array(const std::string& name) const;
  void* upload_bytes(std::span<const std::byte> bytes);

  const Staged* staged_;
  int frame_;
  Array scratch_;
  std::vector<Array> results_;
  mutable std::map<std::string, Array> arrays_;
  std::vector<Array> uploads_;
  std::size_t next_upload_ = 0;
};

/// For calls that a graph cannot hold, such as those that read results on the host until they settle.
template <class Call>
NppStatus unless_capturing(const NppCall& c, const Call& call) {
  cudaStreamCaptureStatus status{};
  cudaStreamIsCapturing(c.cx.hStream, &status);
  return status == cudaStreamCaptureStatusNone ? call() : NPP_NOT_SUPPORTED_MODE_ERROR;
}

}  // namespace onepass::bench

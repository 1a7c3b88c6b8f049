// Frame: a typed handle to the planes of a video frame, each with its own pointer and pitch.
#pragma once

#include <onepass/chain.hpp>
#include <onepass/error.hpp>
#include <onepass/yuv_format.hpp>
#include <tuple>

namespace onepass {

struct PlaneMemory {
  void* data = nullptr;
  /// In bytes.
  i64 pitch = 0;
};

/// Wraps memory on `device`. `release` is called once, when the work on every plane is done; see `Array::borrow`.
std::vector<Array> borrow_planes(YuvFormat format, Size size, Type type, std::span<const PlaneMemory> planes,
                                 Device device, const std::function<void()>& release = {});

/// One input for `from_yuv` or `convert_yuv`, from planes in the order of memory.
AnyExpr frame_of(YuvFormat format, std::span<const AnyExpr> planes);

namespace detail {
template <YuvFormat F, class Any, Type Fixed = layout_of(F).element(Type::f64)>
using PlaneElement =
    std::conditional_t<Fixed == Type::f64, Any,
                       std::conditional_t<Fixed == Type::u8, u8, std::conditional_t<Fixed == Type::u16, u16, u32>>>;

template <class T, int Count, bool Batched>
using Plane = Storage<T, Channels<Count>, Form::image, Batched>;

template <YuvFormat F, class T, bool Batched, int Count = layout_of(F).planes()>
struct Planes {
  Plane<T, layout_of(F).channels(0), Batched> packed;
  auto parts() { return std::tie(packed); }
};

template <YuvFormat F, class T, bool Batched>
struct Planes<F, T, Batched, 2> {
  Plane<T, 1, Batched> y;
  Plane<T, 2, Batched> chroma;
  auto parts() { return std::tie(y, chroma); }
};

template <YuvFormat F, class T, bool Batched>
struct Planes<F, T, Batched, 3> {
  Plane<T, 1, Batched> y;
  Plane<T, 1, Batched> u;
  Plane<T, 1, Batched> v;
  auto parts() { return layout_of(F).v_first ? std::tie(y, v, u) : std::tie(y, u, v); }
};
}  // namespace detail

/// Its planes are `y`, `u` and `v`; `y` and `chroma`; or `packed` alone.
template <YuvFormat F, class T = detail::PlaneElement<F, u8>, bool Batched = false>
struct Frame : detail::Planes<F, T, Batched> {
  static_assert(layout_of(F).element(type_of<T>) == type_of<T>, "onepass: this video format has another element type");
  using Element = T;
  static constexpr YuvFormat yuv_format = F;
  static constexpr bool batched = Batched;

  Frame() = default;
  /// From planes in the order of memory.
  explicit Frame(std::span<const Array> planes) {
    if (std::ssize(planes) != layout_of(F).planes())
      throw Error("expected " + std::to_string(layout_of(F).planes()) + " planes");
    auto next = planes.begin();
    std::apply([&]<class... S>(S&... plane) { ((plane = S(*next++)), ...); }, this->parts());
  }
  /// Starts as zeros.
  Frame(Size size, const Stream& stream, Memory memory = Memory::linear) requires(!Batched)
      : Frame(zeros(size, stream, memory)) {}

  /// `planes` are in the order of memory. The caller keeps them until `release` is called.
  static Frame borrow(Size size, const std::array<PlaneMemory, layout_of(F).planes()>& planes, Device device,
                      const std::function<void()>& release = {}) requires(!Batched) {
    return Frame(borrow_planes(F, size, type_of<T>, planes, device, release));
  }

  template <class... Rules>
  auto operator|(const Chain<Rules...>& chain) const {
    return expr() | chain;
  }
  AnyExpr operator|(const AnyChain& chain) const { return expr() | chain; }

  Expr<Frame> expr() const {
    Frame copy = *this;
    const auto join = [](const auto&... plane) { return frame_of(F, std::array{AnyExpr(plane.array())...}); };
    return Expr<Frame>(std::apply(join, copy.parts()));
  }

 private:
  static std::vector<Array> zeros(Size size, const Stream& stream, Memory memory) {
    std::vector<Array> planes;
    for (const Shape& shape : plane_shapes(F, size, type_of<T>)) planes.push_back(Array::zeros(shape, stream, memory));
    return planes;
  }
};

}  // namespace onepass

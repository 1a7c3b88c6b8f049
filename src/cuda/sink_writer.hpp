// What the last stage does with its outputs: stores, accumulators and the histogram.
#pragma once

#include "cuda/expression.hpp"
#include "cuda/tiling.hpp"

namespace onepass::cuda {

/// Pieces of the stage's struct.
struct SinkText {
  std::string members;
  std::string begin;
  std::string before_pixels;
  std::string per_pixel;
  std::string after_pixels;
  std::string end;
};

/// The last stage, with the bytes that it stores left as the f32 before their clamp, since a store rounds and
/// saturates.
ir::Program with_real_bytes(const plan::Kernel& kernel);

SinkText write_sinks(const plan::Kernel& kernel, const ir::Program& program, const Tiling& tiling, Variant variant,
                     const Namer& name);

/// Declares each value of a program that runs once, as `{prefix}{id}`. Its inputs come from `input`.
std::string write_once(const plan::Kernel& kernel, const ir::Program& program, char prefix,
                       const std::function<std::string(int)>& input);

}  // namespace onepass::cuda

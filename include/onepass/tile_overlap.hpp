// For running a chain on an image in tiles, such as one that is larger than memory.
#pragma once

#include <onepass/chain.hpp>

namespace onepass {

/// How many columns and rows a tile needs on each side, where the image has them, for the chain's result in the tile to
/// be that of the whole image. Only the shape of `image` matters. Throws, naming the step, if no overlap is enough.
Size tile_overlap(const AnyExpr& image, const AnyChain& chain);

}  // namespace onepass

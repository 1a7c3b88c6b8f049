// For the skeletons in which a warp slides down a strip. One load a warp is too few to keep memory busy, so each fetch
// also has the row that lies `prefetched_rows` further down brought into the cache.

/// Does that for the rows in between too.
template <class Stage>
INLINE void fetch_first(const Arguments& a, Stage& stage, int x, int y) {
  stage.fetch(a, x, y);
  UNROLLED(k, prefetched_rows) Stage(stage).fetch(a, x, y, k + 1);
}

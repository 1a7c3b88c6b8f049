// Sorts files into what nvJPEG decodes and what the CPU does.
#include <tbb/task_arena.h>

#include <onepass/any_run.hpp>
#include <onepass/gpu_jpeg.hpp>

#include "base/parallel.hpp"
#include "io/codecs.hpp"
#include "io/nvjpeg.hpp"

namespace onepass {
namespace {

std::vector<Array> decode_named(std::span<const Bytes> files, std::span<const std::string> names, const Stream& stream,
                                const GpuReadOptions& options) {
  if (stream.device() == Device::cpu()) fail("decoding with nvJPEG needs a cuda device, got cpu");
  const ReadOptions limit{options.max_pixels};
  const auto decode_on_cpu = [&](std::size_t k) {
    return io::naming(names[k], [&] { return decode_array(files[k], stream, limit); });
  };
  std::vector<Array> pictures(files.size());
  std::vector<io::JpegHeader> headers(files.size());
  const auto inspect_all = [&] {
    in_parallel(0, std::ssize(files), [&](std::size_t k) {
      io::naming(names[k], [&] {
        if (io::is_jpeg(files[k])) headers[k] = io::inspect_jpeg(files[k], limit);
        if (headers[k].plain && !options.trusted) io::verify_jpeg(files[k]);
      });
      if (!headers[k].plain) pictures[k] = decode_on_cpu(k);
    });
  };
  has_worker_threads() ? tbb::this_task_arena::isolate(inspect_all) : inspect_all();
  for (const int channels : {1, 3}) {
    std::vector<std::size_t> places;
    std::vector<io::JpegJob> jobs;
    for (std::size_t k = 0; k < files.size(); ++k) {
      if (!headers[k].plain || headers[k].shape.channels != channels) continue;
      places.push_back(k);
      jobs.push_back({files[k], headers[k].shape});
    }
    if (jobs.empty()) continue;
    std::vector<Array> decoded;
    try {
      decoded = io::decode_with_nvjpeg(jobs, stream.device());
    } catch (const Error&) {
      // nvJPEG does not say which file it could not decode, or why.
      for (const std::size_t k : places) decode_on_cpu(k);
      throw;
    }
    for (std::size_t job = 0; job < jobs.size(); ++job) {
      const int orientation = headers[places[job]].orientation;
      pictures[places[job]] = orientation == 1
                                  ? decoded[job]
                                  : run(stream, std::array{AnyExpr(io::upright_view(decoded[job], orientation))})[0];
    }
  }
  return pictures;
}

}  // namespace

std::vector<Array> decode_on_gpu(std::span<const Bytes> files, const Stream& stream, GpuReadOptions options) {
  std::vector<std::string> names(files.size());
  for (std::size_t k = 0; k < files.size(); ++k) names[k] = fmt::format("item {}", k);
  return decode_named(files, names, stream, options);
}

std::vector<Array> read_on_gpu(std::span<const std::string> paths, const Stream& stream, GpuReadOptions options) {
  std::vector<std::vector<std::byte>> contents(paths.size());
  for (std::size_t k = 0; k < paths.size(); ++k) contents[k] = read_file(paths[k]);
  return decode_named(std::vector<Bytes>(contents.begin(), contents.end()), paths, stream, options);
}

}  // namespace onepass

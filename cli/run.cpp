// `run` and `explain`.
#include <fmt/core.h>
#include <tbb/enumerable_thread_specific.h>
#include <tbb/global_control.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <cstring>
#include <fstream>
#include <onepass/any_run.hpp>
#include <onepass/gpu_jpeg.hpp>
#include <onepass/raw_frames.hpp>
#include <sstream>

#include "progress.hpp"
#include "results.hpp"

namespace onepass::cli {
namespace {

std::ifstream open_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (file) file.peek();
  if (file.fail()) throw Error(fmt::format("cannot read {}: {}", path, std::strerror(errno)));
  return file;
}

/// In a file, a line that starts with # is a comment.
std::string text_of(const std::string& steps) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (!steps.starts_with('@')) return steps;
  std::ifstream file = open_file(steps.substr(1));
  std::string saved(std::istreambuf_iterator<char>(file), {});
  std::ranges::replace(saved, '\r', '\n');
  std::istringstream lines(saved);
  std::string text;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(byte_order_mark)) line.erase(0, byte_order_mark.size());
    const std::size_t first = line.find_first_not_of(" \t");
    if (first != std::string::npos && line[first] != '#') text += line + '\n';
  }
  return text;
}

AnyChain parse_steps(const RunRequest& request, const Stream& stream) {
  const ReadOptions whole{request.read.max_pixels};
  return parse(text_of(request.steps),
               [&](const std::string& path) { return AnyExpr(read_array(path, stream, whole)); });
}

struct Item {
  Task task;
  std::optional<i64> frame = {};
  /// Empty until it is read.
  Array input = {};
  Printed printed = {};
  std::string failure = {};
};
/// What one thread takes at a time.
using Group = std::vector<Item>;

GpuReadOptions gpu_options(const RunRequest& request) { return {request.read.max_pixels, request.trusted}; }

/// If one file is bad, each is left to be read alone, so that only that one fails.
void read_together(const RunRequest& request, Group& group, const Stream& stream) {
  std::vector<std::string> paths(group.size());
  for (std::size_t k = 0; k < group.size(); ++k) paths[k] = group[k].task.input;
  try {
    const std::vector<Array> pictures = read_on_gpu(paths, stream, gpu_options(request));
    for (std::size_t k = 0; k < group.size(); ++k) group[k].input = pictures[k];
  } catch (const Error&) {
    return;
  }
}

void process(const RunRequest& request, const AnyChain& chain, Item& item, Stream& stream) {
  const std::string& path = item.task.input;
  try {
    Array input = std::move(item.input);
    if (!input)
      input = request.nvjpeg ? read_on_gpu({&path, 1}, stream, gpu_options(request))[0]
                             : read_array(path, stream, request.read);
    item.printed = deliver(request, item.task, item.frame, AnyExpr(input) | chain, stream);
  } catch (const SyntaxError&) {
    throw;
  } catch (const std::exception& error) {
    if (item.frame) throw;  // the next frame would fail in the same way
    item.failure = dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "out of memory" : error.what();
    if (stream.device() == Device::cpu()) stream = Stream(Device::cpu());  // a stream fails for good
    if (has_many_inputs(request) && item.failure.find(path) == std::string::npos)
      item.failure = fmt::format("{}: {}", path, item.failure);
  }
}

/// Each thread decodes, computes and encodes its own inputs on its own stream, so that those stages overlap between
/// threads. What they print keeps the inputs' order. `next` gives an empty group at the end.
void run_overlapped(const RunRequest& request, const AnyChain& chain, Device device, int threads,
                    const std::function<Group()>& next, Progress& progress) {
  tbb::enumerable_thread_specific<Stream> streams(device);
  const auto take = [&](tbb::flow_control& flow) {
    Group group = next();
    if (group.empty()) flow.stop();
    return group;
  };
  const auto work = [&](Group group) {
    if (group.size() > 1) read_together(request, group, streams.local());
    for (Item& item : group) process(request, chain, item, streams.local());
    return group;
  };
  const auto print = [&](const Group& group) {
    for (const Item& item : group) {
      if (!item.printed.text.empty()) progress.erase();
      item.printed.print(streams.local());
      progress.advance(item.failure);
    }
  };
  tbb::task_arena(threads).execute([&] {
    using enum tbb::filter_mode;
    tbb::parallel_pipeline(std::size_t{2} * threads, tbb::make_filter<void, Group>(serial_in_order, take) &
                                                         tbb::make_filter<Group, Group>(parallel, work) &
                                                         tbb::make_filter<Group, void>(serial_in_order, print));
  });
}

int run_on_files(const RunRequest& request, const std::vector<Task>& tasks, const AnyChain& chain, Device device,
                 int jobs) {
  const std::size_t group_size = request.nvjpeg ? 16 : 1;
  Progress progress("file", std::ssize(tasks), has_many_inputs(request) && !request.quiet);
  auto task = tasks.begin();
  const auto next = [&] {
    Group group;
    while (task != tasks.end() && group.size() < group_size) group.push_back({*task++});
    return group;
  };
  run_overlapped(request, chain, device, static_cast<int>(std::min<i64>(jobs, std::ssize(tasks))), next, progress);
  return progress.finish();
}

int run_on_frames(const RunRequest& request, const Shape& shape, const Task& video, const AnyChain& chain,
                  const Stream& stream, int jobs) {
  // One each to read, compute and write. A frame's own work spreads over the other cores.
  const int threads = writes_to_folder(request) ? jobs : std::min(jobs, 3);
  std::ifstream file = open_file(video.input);
  Progress progress("frame", 0, !request.quiet);
  i64 index = 0;
  std::exception_ptr broken;  // the whole frames before it still count
  const auto next = [&]() -> Group {
    try {
      const std::optional<Array> frame = read_raw_frame(file, shape, stream);
      if (!frame) return {};
      const i64 number = index++;
      return {{{video.input, output_for_frame(request, number)}, number, *frame}};
    } catch (const Error&) {
      broken = std::current_exception();
      return {};
    }
  };
  run_overlapped(request, chain, stream.device(), threads, next, progress);
  if (broken) std::rethrow_exception(broken);
  return progress.finish();
}

}  // namespace

int run_chain(const RunRequest& request) {
  const std::vector<Task> tasks = tasks_for(request);
  const Stream stream(Device::parse(request.device));
  if (request.nvjpeg && stream.device() == Device::cpu())
    throw SyntaxError("--nvjpeg needs a GPU; see onepass devices");
  const AnyChain chain = parse_steps(request, stream);
  const int jobs = request.jobs > 0 ? request.jobs : tbb::this_task_arena::max_concurrency();
  const tbb::global_control threads(tbb::global_control::max_allowed_parallelism, jobs);
  // Pictures of ever new sizes would otherwise fill the pool with blocks that nothing reuses.
  constexpr i64 spare_bytes_per_thread = 64 << 20;
  if (!request.raw) Device::cpu().set_pool_cap(jobs * spare_bytes_per_thread);
  return request.raw ? run_on_frames(request, *request.raw, tasks[0], chain, stream, jobs)
                     : run_on_files(request, tasks, chain, stream.device(), jobs);
}

int explain_chain(const RunRequest& request) {
  // The plan is the same on every device.
  Device::parse(request.device == "auto" ? "cpu" : request.device);
  const Stream stream(Device::cpu());
  const AnyChain chain = parse_steps(request, stream);
  for (const Task& task : tasks_for(request)) {
    const Array input = request.raw ? Array::zeros(*request.raw, stream) : read_array(task.input, stream, request.read);
    const AnyExpr expr = AnyExpr(input) | chain;
    fmt::print("{}", explain(std::array{expr}, {.fuse = !request.unfused}).text);
  }
  return 0;
}

}  // namespace onepass::cli

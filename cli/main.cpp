#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <onepass/raw_frames.hpp>

#include "commands.hpp"

namespace onepass::cli {

void report(std::string message) {
  std::ranges::replace_if(
      message, [](unsigned char c) { return c < ' '; }, ' ');
  std::fputs(("onepass: " + message + "\n").c_str(), stderr);
}

namespace {

/// WIDTHxHEIGHT, and nothing else.
Size parse_size(std::string_view option, std::string_view text) {
  Size size;
  const char* first = std::to_address(text.begin());
  const char* end = first + text.size();
  const char* cross = std::from_chars(first, end, size.width).ptr;
  const bool whole = cross != end && *cross == 'x' && std::from_chars(cross + 1, end, size.height).ptr == end;
  if (!whole || size.width < 1 || size.height < 1)
    throw SyntaxError(fmt::format("expected the size for {} as in 1920x1080, got '{}'", option, text));
  return size;
}

Shape parse_raw(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos)
    throw SyntaxError(fmt::format("expected --raw as in 1920x1080:rgb24, got '{}'", text));
  return raw_frame_shape(text.substr(colon + 1), parse_size("--raw", text.substr(0, colon)));
}

void add_chain_options(CLI::App& command, RunRequest& request) {
  command.add_option("STEPS", request.steps, "name key=value ... | name ..., or @FILE")->required();
  command.add_option("INPUT", request.inputs, "JPEG, PNG, TIFF or NPY files, folders of them, or - for stdin")
      ->required();
  command.add_flag("-r,--recursive", request.recursive, "Look in the folders inside a folder too");
  command
      .add_option_function<std::string>(
          "--raw", [&](const std::string& text) { request.raw = parse_raw(text); },
          "The input is raw video, as in 1920x1080:rgb24")
      ->type_name("WxH:FORMAT");
  command
      .add_option_function<std::string>(
          "--draft", [&](const std::string& text) { request.read.draft = parse_size("--draft", text); },
          "Decode JPEGs at down to 1/8 size, but at least this large")
      ->type_name("WxH");
  command.add_option("--device", request.device, "auto, cpu, cuda or cuda:N")->capture_default_str();
  command.add_flag("--no-fuse", request.unfused, "Store each step before the next; the results are the same");
  command.add_option("--max-pixels", request.read.max_pixels, "Refuse a picture with more pixels")
      ->capture_default_str();
}

void add_run_options(CLI::App& run, RunRequest& request) {
  constexpr int most_jobs = 256;
  run.add_option("-o,--output", request.output, "A .npy, .png, .jpg or .tiff file, a folder, or - for stdout");
  run.add_option("--format", request.format, "For results in a folder or on stdout")
      ->check(CLI::IsMember({"npy", "png", "jpg", "jpeg", "tif", "tiff"}));
  run.add_option("--quality", request.write.quality, "For JPEG results")
      ->check(CLI::Range(1, 100))
      ->capture_default_str();
  run.add_option("-j,--jobs", request.jobs, "Threads; by default one per core")->check(CLI::Range(1, most_jobs));
  run.add_flag("--nvjpeg", request.nvjpeg, "Decode JPEGs on the GPU, in batches")->excludes("--draft", "--raw");
  run.add_flag("--trusted", request.trusted, "With --nvjpeg, do not check JPEGs for damage on the CPU")
      ->needs("--nvjpeg");
  run.add_flag("-q,--quiet", request.quiet, "Print no progress bar and no summary");
}

int dispatch(int argc, char** argv) {
  CLI::App app("Runs chains of image and signal steps, fused into few passes over memory.", "onepass");
  app.set_version_flag("--version", ONEPASS_VERSION);
  app.require_subcommand(0, 1);

  RunRequest request;
  CLI::App& run = *app.add_subcommand("run", "Run a chain on files; a statistic prints as JSON");
  add_chain_options(run, request);
  add_run_options(run, request);
  CLI::App& explain = *app.add_subcommand("explain", "Print the kernels that a chain becomes");
  add_chain_options(explain, request);

  std::string name;
  CLI::App& ops = *app.add_subcommand("ops", "List the steps, or describe one");
  ops.add_option("NAME", name, "A step");
  CLI::Option* json = ops.add_flag("--json")->description("As JSON");
  CLI::Option* markdown = ops.add_flag("--markdown")->description("As the reference page")->excludes(json);
  const CLI::Option* npp =
      ops.add_flag("--npp")->description("As a page from NPP's functions to steps")->excludes(json, markdown);
  const CLI::App& devices = *app.add_subcommand("devices", "List the devices, and say why one cannot be used");

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request_for_help) {
    return app.exit(request_for_help);
  } catch (const CLI::ParseError& error) {
    throw SyntaxError(fmt::format("{}; see onepass --help", error.what()));
  }
  if (run) return run_chain(request);
  if (explain) return explain_chain(request);
  if (ops && *npp) return list_steps(name, Listing::npp_table);
  if (ops) return list_steps(name, *json ? Listing::json : *markdown ? Listing::markdown : Listing::text);
  if (devices) return list_devices();
  throw SyntaxError("expected run, explain, ops or devices; see onepass --help");
}

}  // namespace
}  // namespace onepass::cli

int main(int argc, char** argv) try {
  const int code = onepass::cli::dispatch(argc, argv);
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) throw onepass::Error("cannot write to standard output");
  return code;
} catch (const onepass::SyntaxError& error) {
  onepass::cli::report(error.what());
  return 2;
} catch (const std::bad_alloc&) {
  onepass::cli::report("out of memory");
  return 1;
} catch (const std::exception& error) {
  onepass::cli::report(error.what());
  return 1;
}

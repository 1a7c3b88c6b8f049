#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "commands.hpp"

namespace onepass::cli {

void report(std::string message) {
  std::ranges::replace_if(
      message, [](unsigned char c) { return c < ' '; }, ' ');
  std::fputs(("onepass: " + message + "\n").c_str(), stderr);
}

namespace {

void add_chain_options(CLI::App& command, RunRequest& request) {
  command.add_option("STEPS", request.steps, "name key=value ... | name ...")->required();
  command.add_option("INPUT", request.inputs, "JPEG, PNG or NPY files")->required();
  command.add_option("--device", request.device, "auto, cpu, cuda or cuda:N")->capture_default_str();
  command.add_flag("--no-fuse", request.unfused, "Store each step before the next; the results are the same");
  command.add_option("--max-pixels", request.read.max_pixels, "Refuse a JPEG or PNG with more pixels")
      ->capture_default_str();
}

int dispatch(int argc, char** argv) {
  CLI::App app("Runs chains of image and signal steps, fused into few passes over memory.", "onepass");
  app.set_version_flag("--version", ONEPASS_VERSION);
  app.require_subcommand(0, 1);

  RunRequest request;
  CLI::App& run = *app.add_subcommand("run", "Run a chain on files; a statistic prints as JSON");
  add_chain_options(run, request);
  run.add_option("-o,--output", request.output, "A .npy, .png or .jpg file; a folder for several inputs");
  CLI::App& explain = *app.add_subcommand("explain", "Print the kernels that a chain becomes");
  add_chain_options(explain, request);

  std::string name;
  CLI::App& ops = *app.add_subcommand("ops", "List the steps, or describe one");
  ops.add_option("NAME", name, "A step");
  CLI::Option* json = ops.add_flag("--json")->description("As JSON");
  const CLI::Option* markdown = ops.add_flag("--markdown")->description("As the reference page")->excludes(json);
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

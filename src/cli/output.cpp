#include "cli/output.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "finding/rule_pages.h"
#include "report/anchors.h"
#include "report/configuration.h"
#include "report/json_format.h"
#include "report/wording.h"
#include "util/error.h"
#include "util/printable.h"
#include "util/version.h"

namespace cuda_doctor {
namespace {

using Destination = OutputOptions::Destination;

std::optional<fs::path> configuration_file(const OutputOptions& options) {
  if (options.no_configuration) return std::nullopt;
  if (options.configuration.empty()) return find_configuration(fs::current_path());
  return options.configuration;
}

Configuration chosen_configuration(const OutputOptions& options) {
  constexpr std::uintmax_t kSizeLimit = 1 << 20;
  const std::optional<fs::path> file = configuration_file(options);
  return file ? parse_configuration(read_file(*file, kSizeLimit), *file) : Configuration();
}

void prepare_silencing(OutputOptions& options, const Configuration& configuration) {
  std::vector<RuleId>& ignored = options.silencing.ignored_rules;
  for (const std::string& id : options.ignore) ignored.push_back(rule_page(id).id);
  ignored.insert(ignored.end(), configuration.ignore.begin(), configuration.ignore.end());
  if (options.baseline.empty()) options.baseline = configuration.baseline;
  if (options.baseline.empty()) return;
  if (std::error_code error; !fs::exists(options.baseline, error)) {
    throw Error("the baseline {} does not exist; write one with --no-config --output FILE.json",
                display_path(options.baseline));
  }
  anchor_findings(options.silencing.baseline.emplace(load_report(options.baseline)));
}

// "report.json", or "junit=results".
Destination parse_save(const std::string& value) {
  for (const std::string& format : format_names()) {
    if (value.size() > format.size() + 1 && value.starts_with(format + "=")) {
      return {format, value.substr(format.size() + 1)};
    }
  }
  if (const auto format = format_of_file(value)) return {*format, value};
  throw Error("--save {}: end the name in .json, .md, .sarif, .xml or .txt, or write FORMAT=FILE",
              value);
}

// The files that the command line or the configuration names as inputs.
std::vector<fs::path> named_inputs(const OutputOptions& options, const Destination& destination) {
  std::vector<fs::path> inputs = {"/dev/stdin", configuration_file(options).value_or("")};
  // To write JSON over the baseline is to refresh it.
  if (destination.format != "json") inputs.emplace_back(options.baseline);
  for (const CLI::Option* option : options.command->get_options()) {
    if (!option->get_positional()) continue;
    inputs.insert(inputs.end(), option->results().begin(), option->results().end());
  }
  return inputs;
}

void prepare_destinations(OutputOptions& options) {
  Destination& main = options.main;
  if (main.file == "-") main.file.clear();
  if (main.format.empty()) main.format = format_of_file(main.file).value_or("text");
  // Files first: they are saved even if whatever reads standard output has gone.
  for (const std::string& save : options.saves) options.destinations.push_back(parse_save(save));
  options.destinations.push_back(main);
  std::set<fs::path> files;
  for (Destination& destination : options.destinations) {
    if (destination.file == "/dev/stdout") destination.file.clear();
    if (destination.file.empty()) continue;
    destination.output =
        std::make_shared<OutputFile>(destination.file, named_inputs(options, destination));
    std::error_code ignored;
    const fs::path real = fs::weakly_canonical(fs::absolute(destination.file), ignored);
    if (!real.empty() && !files.insert(real).second) {
      throw Error("{} is named for two reports", destination.file);
    }
  }
}

void write_report(const Report& report, const Destination& destination, RenderOptions style) {
  style.text.colour = !destination.output && use_colour();
  const std::string text = render(report, destination.format, style);
  if (!destination.output) return write_standard_output(text);
  destination.output->write(text);
}

}  // namespace

void add_output_options(CLI::App& command, OutputOptions& options) {
  options.command = &command;
  command
      .add_option("--format", options.main.format,
                  "Format of the report (default: by the name of --output, or text)")
      ->check(CLI::IsMember(format_names()));
  command
      .add_option("-o,--output", options.main.file,
                  "Write the report there, not to standard output")
      ->type_name("FILE");
  command
      .add_option("--save", options.saves,
                  "Also write it there, in the format that the name implies")
      ->allow_extra_args(false)
      ->type_name("[FORMAT=]FILE");
  command
      .add_option("--fail-on", options.fail_on, "The least severity that exits 1 (default: error)")
      ->check(CLI::IsMember(fail_on_names()));
  command.add_option("--ignore", options.ignore, "Silence these rules")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("RULE");
  command.add_option("--baseline", options.baseline, "Silence the findings of this JSON report")
      ->type_name("FILE");
  CLI::Option* configuration = command
                                   .add_option("--config", options.configuration,
                                               "Read this, not the nearest .cuda-doctor.toml")
                                   ->type_name("FILE");
  command.add_flag("--no-config", options.no_configuration, "Read no .cuda-doctor.toml")
      ->excludes(configuration);
  command.add_flag("--no-redact", options.no_redact, "Keep home folders, names and secrets");
  command.add_flag("-v,--verbose", options.render.text.verbose,
                   "Show all notes, tables and the environment, and what was silenced");
}

void prepare_output(OutputOptions& options) {
  const Configuration configuration = chosen_configuration(options);
  if (options.fail_on.empty()) options.fail_on = configuration.fail_on;
  if (options.fail_on.empty()) options.fail_on = "error";
  prepare_silencing(options, configuration);
  prepare_destinations(options);
  if (!options.no_redact) options.render.redact = current_identity();
}

int deliver(Report report, const OutputOptions& options) {
  if (report.version.empty()) report.version = tool_version();
  report.fail_on = parse_fail_on(options.fail_on);
  anchor_findings(report);
  silence(report, options.silencing);
  std::ranges::stable_sort(report.findings, std::greater(), &Finding::severity);
  // Past a file size limit, fail with a message and leave no draft behind.
  std::signal(SIGXFSZ, SIG_IGN);
  for (const Destination& destination : options.destinations) {
    if (destination.output) destination.output->require_unread();
  }
  report.secrets.learn_from_environment();
  for (const Destination& destination : options.destinations) {
    write_report(report, destination, options.render);
  }
  if (!options.main.file.empty() && isatty(STDERR_FILENO) != 0) {
    fmt::print(stderr, "{} The report is in {}\n", verdict_of(report),
               printable(options.main.file));
  }
  return static_cast<int>(status_of(report));
}

bool use_colour() {
  return isatty(STDOUT_FILENO) != 0 && environment_variable("NO_COLOR").empty() &&
         environment_variable("TERM") != "dumb";
}

void write_standard_output(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw Error("cannot write to standard output: {}", std::generic_category().message(errno));
  }
}

}  // namespace cuda_doctor

#include "cli/app.h"

#include <algorithm>
#include <csignal>
#include <sstream>

#include "cli/commands.h"
#include "cli/output.h"
#include "exec/interrupt.h"
#include "util/error.h"
#include "util/printable.h"
#include "util/text.h"
#include "util/version.h"

namespace cuda_doctor {
namespace {

constexpr int kExitUsage = 2;

// Taken out before parsing, because the parser would split a value such as `code=[sm_80,sm_90]`.
std::vector<std::string> take_words_after_dashes(std::vector<std::string>& arguments) {
  const auto separator = std::ranges::find(arguments, "--");
  if (separator == arguments.end() ||
      (arguments.front() != "check" && arguments.front() != "build"))
    return {};
  std::vector<std::string> words(separator + 1, arguments.end());
  arguments.erase(separator, arguments.end());
  return words;
}

// The words that `command` accepts in the place of `word`: its options, or its commands.
std::vector<std::string> words_like(const CLI::App& command, const std::string& word) {
  std::vector<std::string> words;
  if (word.starts_with('-')) {
    for (const CLI::Option* option : command.get_options()) words.push_back(option->get_name());
  } else {
    for (const CLI::App* child : command.get_subcommands({})) words.push_back(child->get_name());
  }
  return words;
}

[[noreturn]] void fail_on_usage(const CLI::App& app, const CLI::ParseError& error) {
  const bool chosen = !app.get_subcommands().empty();
  const CLI::App& command = chosen ? *app.get_subcommands().front() : app;
  std::string message = chosen ? error.what() : "give a command";
  if (const std::vector<std::string> unknown = command.remaining(); !unknown.empty()) {
    const std::string word = unknown.front().substr(0, unknown.front().find('='));
    const char* kind = word.starts_with('-') ? "option" : chosen ? "argument" : "command";
    message = fmt::format("unknown {} \"{}\"", kind, word);
    if (const auto meant = closest_word(word, words_like(command, word))) {
      message += fmt::format("; did you mean \"{}\"?", *meant);
    } else if (command.get_name() == "build") {
      message += "; the build's command goes after `--`";
    }
  }
  throw Error(
      "{}\nRun `cuda-doctor {}--help` for the {}.", message, chosen ? command.get_name() + " " : "",
      chosen ? "options" : "commands: check, build, inspect, env, explain, report and rules");
}

int parse_and_run(std::vector<std::string> arguments) {
  const std::vector<std::string> after_dashes = take_words_after_dashes(arguments);
  CLI::App app("Tells why CUDA code will not build, load or run right, and how to fix it.",
               "cuda-doctor");
  app.set_version_flag("--version", fmt::format("cuda-doctor {}", tool_version()));
  app.require_subcommand(1);
  std::map<std::string, CommandRunner> runners;
  runners["check"] =
      define_check(*app.add_subcommand("check", "Check the toolchain, and your sources or project"),
                   after_dashes);
  runners["build"] = define_build(
      *app.add_subcommand("build", "Run a build, and check what it compiles and links"),
      after_dashes);
  runners["inspect"] =
      define_inspect(*app.add_subcommand("inspect", "Tell whether a binary will load and run"));
  runners["env"] =
      define_env(*app.add_subcommand("env", "Check a Python environment's CUDA packages"));
  runners["explain"] =
      define_explain(*app.add_subcommand("explain", "Find the root cause in a build or run log"));
  runners["report"] =
      define_report(*app.add_subcommand("report", "Merge, compare or convert saved reports"));
  runners["rules"] = define_rules(*app.add_subcommand("rules", "List the rules, or show one"));
  runners["generate"] =
      define_generate(*app.add_subcommand("generate", "Print the man page or shell completions"));
  try {
    std::ranges::reverse(arguments);  // the order that CLI11 takes
    app.parse(arguments);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0) fail_on_usage(app, error);
    std::ostringstream help;
    app.exit(error, help);
    write_standard_output(help.str());
    return 0;
  }
  return runners.at(app.get_subcommands().front()->get_name())();
}

}  // namespace

int run_app(std::vector<std::string> arguments) {
  try {
    return parse_and_run(std::move(arguments));
  } catch (const Interrupted& interrupted) {
    std::fputs("cuda-doctor: interrupted; nothing was reported\n", stderr);
    // Dying of the signal, rather than exiting, lets a calling shell or make stop too.
    std::signal(interrupted.signal, SIG_DFL);
    std::raise(interrupted.signal);
    return 128 + interrupted.signal;
  } catch (const std::exception& error) {
    const std::string message = replace_all(printable_lines(error.what()), "\n", "\n  ");
    std::fputs(fmt::format("cuda-doctor: {}\n", message).c_str(), stderr);
    return kExitUsage;
  }
}

}  // namespace cuda_doctor

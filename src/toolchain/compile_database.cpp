#include "toolchain/compile_database.h"

#include <algorithm>
#include <set>
#include <tuple>

#include <fmt/ranges.h>

#include "toolchain/build_rule.h"
#include "util/error.h"
#include "util/json.h"

namespace cuda_doctor {
namespace {

constexpr std::uintmax_t kMaxDatabaseBytes = 512ULL << 20;

// The word by which a step names the entry's file, as a path; empty if none does.
fs::path source_named_by(const CompileCommand& command) {
  fs::path named;
  for (const std::string& word : command.arguments) {
    if (word.starts_with('-') || fs::path(word).filename() != fs::path(command.file).filename())
      continue;
    const fs::path path = normal_path(fs::path(command.directory) / word);
    if (named.empty() || path == command.file) named = path;
  }
  return named;
}

// Keeps the steps that meet `wanted`, if any does.
template <class Wanted>
void prefer(std::vector<RuleStep>& steps, Wanted wanted) {
  if (std::ranges::any_of(steps, wanted)) std::erase_if(steps, std::not_fn(wanted));
}

// For Ninja, CMake leaves the path of an object unquoted even if it has spaces.
void rejoin_output(Words& words, const std::string& output) {
  const auto option = std::ranges::find(words, "-o");
  const auto phase = std::find(option, words.end(), "-c");
  if (phase == words.end() || phase - option < 3) return;
  const std::string path = fmt::to_string(fmt::join(option + 1, phase, " "));
  if (output.ends_with(path)) words.insert(words.erase(option + 1, phase), path);
}

// A rule may also make a folder, print a line or list dependencies.
std::vector<RuleStep> compiling_steps(const nlohmann::json& item, const fs::path& database) {
  const fs::path directory =
      normal_path(database.parent_path() / item.at("directory").get<std::string>());
  CompileCommand start{directory, normal_path(directory / item.at("file").get<std::string>())};
  if (item.contains("arguments")) start.arguments = item["arguments"].get<Words>();
  std::vector<RuleStep> steps = item.contains("arguments")
                                    ? steps_of_arguments(start)
                                    : steps_of_line(item.at("command"), start);
  prefer(steps,
         [](const RuleStep& step) { return looks_like_compiler(step.command.arguments[0]); });
  prefer(steps, [](const RuleStep& step) { return !source_named_by(step.command).empty(); });
  prefer(steps,
         [](const RuleStep& step) { return std::ranges::count(step.command.arguments, "-c") > 0; });
  if (item.contains("output")) {
    for (RuleStep& step : steps) rejoin_output(step.command.arguments, item["output"]);
  }
  // After a `cd`, the entry's file may be meant from either folder. The compiler's word decides.
  for (RuleStep& step : steps) {
    const fs::path named = step.command.directory == directory ? "" : source_named_by(step.command);
    if (!named.empty()) step.command.file = named;
  }
  return steps;
}

// `ninja -t compdb` also lists links and custom steps, and CMake other languages.
bool concerns_types(const DatabaseEntry& entry) {
  if (entry.language != Language::unknown) return entry.language != Language::other;
  const Words& words = entry.command.arguments;
  const bool compiles = std::ranges::count(words, "-c") + std::ranges::count(words, "-dc") +
                            std::ranges::count(words, "-x") >
                        0;
  return compiles && looks_like_compiler(words[0]);
}

}  // namespace

std::vector<DatabaseEntry> parse_compile_database(std::string_view text, const fs::path& file) {
  std::vector<DatabaseEntry> entries;
  std::set<std::pair<CompileCommand, std::string>> seen;
  std::size_t number = 0;
  try {
    const auto database = nlohmann::json::parse(text);
    if (!database.is_array()) throw Error("{} is not a list of compile commands", file.string());
    for (const auto& item : database) {
      ++number;
      for (const RuleStep& step : compiling_steps(item, file)) {
        DatabaseEntry entry = describe_command(step.command);
        if (!step.problem.empty()) entry.problem = step.problem;
        if (concerns_types(entry) && seen.emplace(entry.command, entry.problem).second)
          entries.push_back(std::move(entry));
      }
    }
  } catch (const nlohmann::json::exception& error) {
    const std::string_view cause = error.what();
    throw Error("{}{}: {}", file.string(), number > 0 ? fmt::format(", entry {}", number) : "",
                cause.substr(cause.find(' ') + 1));
  }
  return entries;
}

std::vector<DatabaseEntry> read_compile_database(const fs::path& location) {
  const fs::path file =
      fs::is_regular_file(location) ? location : location / "compile_commands.json";
  if (!fs::exists(file)) {
    throw Error(
        "there is no {}. To make one:\n"
        "  CMake:           cmake -B BUILD -DCMAKE_EXPORT_COMPILE_COMMANDS=ON\n"
        "  Meson:           meson setup BUILD\n"
        "  Make, pip:       cuda-doctor build --compile-commands . -- COMMAND\n"
        "  Ninja:           ninja -C BUILD -t compdb > BUILD/compile_commands.json\n"
        "Or name the files: cuda-doctor check FILE.cu -- NVCC_FLAGS",
        file.string());
  }
  return parse_compile_database(read_file(file, kMaxDatabaseBytes), fs::absolute(file));
}

}  // namespace cuda_doctor

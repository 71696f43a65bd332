#include "toolchain/compile_database.h"

#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "toolchain/nvcc_arguments.h"
#include "toolchain/scan_flags.h"
#include "toolchain/shell_words.h"
#include "util/error.h"
#include "util/json.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

using Words = std::vector<std::string>;

constexpr std::uintmax_t kMaxDatabaseBytes = 512ULL << 20;
constexpr int kMaxResponseFiles = 64;

bool matches_whole(const std::string& text, const RE2& pattern) {
  return RE2::FullMatch(text, pattern);
}

bool is_c_family_source(const fs::path& file) {
  static const RE2 kSuffix(R"(\.(cu|c|cc|cp|cpp|cxx|c\+\+|C|CPP|hip))");
  return matches_whole(file.extension(), kSuffix);
}

Words without_launchers(Words words) {
  static const RE2 kLauncher(R"(s?ccache|buildcache|distcc|icecc|env|time|nice)");
  static const RE2 kAssignment(R"(\w+=.*)", RE2::Latin1);
  // Any other launcher shows by the nvcc that stands before the first option.
  const auto options =
      std::ranges::find_if(words, [](const std::string& word) { return word.starts_with('-'); });
  const auto nvcc = std::find_if(words.begin(), options, [](const std::string& word) {
    return fs::path(word).filename() == "nvcc";
  });
  if (nvcc != options) words.erase(words.begin(), nvcc);
  while (words.size() > 1 && (matches_whole(fs::path(words[0]).filename(), kLauncher) ||
                              matches_whole(words[0], kAssignment))) {
    words.erase(words.begin());
  }
  return words;
}

// A build rule may be `cd DIR && compiler ... && more`: the compile is the part naming the file.
void take_compile_from(const std::string& line, CompileCommand& command) {
  const std::vector<Words> parts = split_shell_line(line).commands;
  const fs::path name = fs::path(command.file).filename();
  for (const Words& part : parts) {
    if (part.size() == 2 && part[0] == "cd") {
      command.directory = fs::path(command.directory) / part[1];
      continue;
    }
    command.arguments = part;
    const auto names_file = [&](const std::string& word) {
      return fs::path(word).filename() == name;
    };
    if (std::ranges::any_of(part, names_file)) return;
  }
}

Words with_response_files_expanded(Words words, const fs::path& directory) {
  int expanded = 0;
  for (auto word = words.begin(); word != words.end();) {
    if (!word->starts_with('@')) {
      ++word;
      continue;
    }
    if (++expanded > kMaxResponseFiles) throw Error("over {} response files", kMaxResponseFiles);
    const Words held = split_response_file(read_file(directory / word->substr(1)), true);
    word = words.insert(words.erase(word), held.begin(), held.end());
  }
  return words;
}

// CMake writes objects to `NAME.dir/` and Meson to `NAME.p/`.
std::string target_of(const CompileCommand& command) {
  static const RE2 kTargetFolder(R"(^(.*[^/]\.(?:dir|p))/)", RE2::Latin1);
  const auto output = std::ranges::find(command.arguments, "-o");
  if (output == command.arguments.end() || output + 1 == command.arguments.end()) return "";
  std::string folder;
  if (!RE2::PartialMatch(output[1], kTargetFolder, &folder)) return "";
  return (fs::path(command.directory) / folder).lexically_normal();
}

void describe_nvcc_command(DatabaseEntry& entry) {
  CompileCommand& command = entry.command;
  entry.compiler = Compiler::nvcc;
  const std::vector<NvccOption> options = parse_nvcc_options(
      {command.arguments.begin() + 1, command.arguments.end()}, command.directory);
  bool is_cuda = command.file.ends_with(".cu");
  for (const NvccOption& option : options) {
    if (option.name == "-x") is_cuda = option.value == "cu";
  }
  if (!is_cuda) entry.compiler = Compiler::nvcc_as_host;
  const Words words = words_of(options);
  command.arguments.resize(1);
  command.arguments.insert(command.arguments.end(), words.begin(), words.end());
}

void describe_other_command(DatabaseEntry& entry, const std::string& program) {
  CompileCommand& command = entry.command;
  command.arguments = with_response_files_expanded(command.arguments, command.directory);
  const auto selects_cuda = [](const std::string& word) {
    return word == "cuda" || word == "-xcuda" || word == "-cuda" || word.starts_with("--cuda-gpu");
  };
  static const RE2 kGcc(R"((.*-)?(gcc|g\+\+|cc|c\+\+)(-[\d.]+)?)");
  const bool is_cuda = std::ranges::any_of(command.arguments, selects_cuda) ||
                       program == "nvcc_wrapper" || command.file.ends_with(".hip") ||
                       (command.file.ends_with(".cu") && !matches_whole(program, kGcc) &&
                        std::ranges::count(command.arguments, "c++") == 0);
  if (!is_cuda) return;
  entry.compiler = Compiler::unsupported;
  entry.problem = fmt::format("it is compiled by {}, and only nvcc's CUDA can be checked", program);
}

CompileCommand command_of_entry(const nlohmann::json& entry, const fs::path& database) {
  CompileCommand command;
  const fs::path directory = database.parent_path() / entry.at("directory").get<std::string>();
  command.directory = directory.lexically_normal();
  command.file = (directory / entry.at("file").get<std::string>()).lexically_normal();
  if (entry.contains("arguments")) {
    command.arguments = entry["arguments"].get<Words>();
  } else {
    take_compile_from(entry.at("command"), command);
  }
  return command;
}

}  // namespace

DatabaseEntry describe_command(CompileCommand command) {
  command.arguments = without_launchers(std::move(command.arguments));
  if (contains(command.arguments.at(0), "/")) {
    command.arguments[0] = fs::path(command.directory) / command.arguments[0];
  }
  DatabaseEntry entry{std::move(command)};
  const std::string program = fs::path(entry.command.arguments[0]).filename();
  try {
    if (contains(program, "nvcc") && program != "nvcc_wrapper") {
      describe_nvcc_command(entry);
    } else {
      describe_other_command(entry, program);
    }
  } catch (const Error& error) {
    entry.problem = error.what();
  }
  entry.target = target_of(entry.command);
  return entry;
}

std::vector<DatabaseEntry> parse_compile_database(std::string_view text, const fs::path& file) {
  std::vector<DatabaseEntry> entries;
  std::set<std::tuple<std::string, Words>> seen;
  std::size_t number = 0;
  try {
    const auto database = nlohmann::json::parse(text);
    if (!database.is_array()) throw Error("{} is not a list of compile commands", file.string());
    for (const auto& item : database) {
      ++number;
      CompileCommand command = command_of_entry(item, file);
      // `ninja -t compdb` also lists links and phony steps.
      if (command.arguments.empty()) continue;
      const bool is_source = is_c_family_source(command.file);
      DatabaseEntry entry = describe_command(std::move(command));
      if (!is_source && entry.compiler != Compiler::nvcc) continue;
      if (!is_source && !entry.problem.empty()) continue;
      if (seen.emplace(entry.command.file, entry.command.arguments).second) {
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
        "  Make:            bear -- make\n"
        "  Ninja, PyTorch:  ninja -C BUILD -t compdb > BUILD/compile_commands.json\n"
        "Or name the files: cuda-doctor check FILE.cu -- NVCC_FLAGS",
        file.string());
  }
  return parse_compile_database(read_file(file, kMaxDatabaseBytes), fs::absolute(file));
}

}  // namespace cuda_doctor

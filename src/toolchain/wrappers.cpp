#include "toolchain/wrappers.h"

#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "exec/process.h"
#include "toolchain/build_rule.h"
#include "util/error.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

constexpr int kMostWrappers = 4;
constexpr const char* kKokkosLauncher = "kokkos_launch_compiler";
constexpr const char* kNvccWrapper = "nvcc_wrapper";

bool is_program(const std::string& path, std::string_view name) {
  return fs::path(path).filename() == name;
}

// Stands for the source in a question, so that one answer serves many files.
std::string stand_in_source(const CompileCommand& command) {
  return "cuda-doctor-source" + fs::path(command.file).extension().string();
}

bool depends_on_kokkos(const Words& words) {
  return std::ranges::any_of(
      words, [](const std::string& word) { return word.ends_with("KOKKOS_DEPENDENCE"); });
}

// CMake leaves Kokkos's launcher out of a database, which then shows nvcc's flags given to g++.
bool has_hidden_launcher(const CompileCommand& command) {
  return depends_on_kokkos(command.arguments) &&
         !contains(fs::path(command.arguments[0]).filename().string(), "nvcc") &&
         std::ranges::any_of(command.arguments, [](const std::string& word) {
           return word.starts_with("-arch=sm_") || word.ends_with("-extended-lambda");
         });
}

// Kokkos's scripts are in `bin`, one folder above its headers once installed and two in its source.
fs::path kokkos_scripts(const CompileCommand& command) {
  for (const std::string& folder :
       Invocation::of(command, Dialect::host).values_of(kHeaderFolder)) {
    for (const char* way : {"../bin", "../../bin"}) {
      const fs::path scripts = fs::path(command.directory) / folder / way;
      if (find_program(scripts / kKokkosLauncher)) return normal_path(scripts);
    }
  }
  if (const auto launcher = find_program(kKokkosLauncher)) return launcher->parent_path();
  throw Error("Kokkos builds it through {}, which is neither near its headers nor on PATH",
              kKokkosLauncher);
}

}  // namespace

const Words& WrapperResolver::shown_by(const CompileCommand& command, Words question) {
  const CompileCommand key{command.directory, "", std::move(question), command.environment};
  if (const auto known = answers_.find(key); known != answers_.end()) return known->second;
  const std::string name = fs::path(key.arguments[0]).filename();
  const ProcessResult result = run_process({key.arguments, key.directory, key.environment});
  if (!result.succeeded())
    throw Error("{}, asked for its command, {}: {}", name, result.describe_end(),
                abbreviate(trim(result.output), 200));
  // Warnings may come first. A wrapper cuts its command at blanks, and gives it to no shell.
  for (const std::string_view line : split_lines(result.output)) {
    Words words = split(line.substr(0, line.find(" && ")), ' ');
    if (std::ranges::count(words, stand_in_source(command)) > 0)
      return answers_[key] = std::move(words);
  }
  throw Error("{} did not show the command that it runs", name);
}

CompileCommand WrapperResolver::behind_nvcc_wrapper(CompileCommand command, Words wrapper,
                                                    const Words& flags) {
  Invocation given = Invocation::parse(Dialect::host, "", flags, command.directory);
  const std::string output = given.last_value("-o");
  // The last would make it write a copy of the source.
  given.remove([&](const Option& option) {
    return option.name == "-o" || option.name.starts_with("-M") ||
           option.name == "--replace-pragma-ident" ||
           (option.is_input() &&
            fs::path(option.value).filename() == fs::path(command.file).filename());
  });
  given.add({"--show", stand_in_source(command)});
  std::ranges::copy(given.flags(), std::back_inserter(wrapper));
  Words shown = shown_by(command, std::move(wrapper));
  std::ranges::replace(shown, stand_in_source(command), command.file);
  if (!output.empty()) shown.insert(shown.end(), {"-o", output});
  command.arguments = std::move(shown);
  return command;
}

// Its arguments are Kokkos's compiler, the project's, and a command. It replaces the project's
// compiler in a command that depends on Kokkos, and runs any other as it is.
std::optional<CompileCommand> WrapperResolver::behind_kokkos_launcher(CompileCommand command) {
  Words words = std::exchange(command.launcher, {});
  words.insert(words.end(), command.arguments.begin(), command.arguments.end());
  if (words.size() < 5) return std::nullopt;
  const bool replaces =
      depends_on_kokkos(words) && find_program(words[2]) == find_program(words[3]);
  if (replaces && is_program(words[1], kNvccWrapper)) {
    return behind_nvcc_wrapper(std::move(command), {words.begin(), words.begin() + 4},
                               {words.begin() + 4, words.end()});
  }
  command.arguments.assign(words.begin() + 3, words.end());
  if (replaces) command.arguments[0] = words[1];
  return steps_of_arguments(command).at(0).command;
}

// The build's flags stay out of the question, since the answer would lose their quotes.
std::optional<CompileCommand> WrapperResolver::behind_mpi(CompileCommand command) {
  static const RE2 kChoice("-(cc|cxx|CC|config|profile)=.*", RE2::Latin1);
  Words question = {command.arguments[0], "-show"};
  Words flags;
  for (auto word = command.arguments.begin() + 1; word != command.arguments.end(); ++word)
    (RE2::FullMatch(*word, kChoice) ? question : flags).push_back(*word);
  question.insert(question.end(), {"-c", stand_in_source(command)});
  try {
    command.arguments = shown_by(command, std::move(question));
  } catch (const Error&) {
    return std::nullopt;  // it can still be run as a host compiler
  }
  Words& shown = command.arguments;
  std::erase(shown, "-c");
  shown.insert(shown.erase(std::ranges::find(shown, stand_in_source(command))), flags.begin(),
               flags.end());
  return steps_of_arguments(command).at(0).command;
}

std::optional<CompileCommand> WrapperResolver::unwrap(const CompileCommand& command) {
  static const RE2 kMpi(R"(mpi\w*(cc|cxx|CC|c\+\+|icp[cx]|icx)([.-].*)?)");
  const Words& words = command.arguments;
  if (is_program(command.launcher.empty() ? words[0] : command.launcher[0], kKokkosLauncher))
    return behind_kokkos_launcher(command);
  if (is_program(words[0], kNvccWrapper))
    return behind_nvcc_wrapper(command, {words[0]}, {words.begin() + 1, words.end()});
  if (RE2::FullMatch(fs::path(words[0]).filename().string(), kMpi)) return behind_mpi(command);
  if (!has_hidden_launcher(command)) return std::nullopt;
  const fs::path scripts = kokkos_scripts(command);
  CompileCommand launched = command;
  launched.launcher = {scripts / kKokkosLauncher, scripts / kNvccWrapper, words[0]};
  return behind_kokkos_launcher(std::move(launched));
}

DatabaseEntry WrapperResolver::resolve(DatabaseEntry entry) {
  if (!entry.problem.empty() && entry.compiler != Compiler::unsupported) return entry;
  try {
    for (int depth = 0; depth < kMostWrappers; ++depth) {
      const std::optional<CompileCommand> inner = unwrap(entry.command);
      if (!inner) break;
      entry = describe_command(*inner);
    }
  } catch (const Error& error) {
    entry.compiler = Compiler::unsupported;
    entry.problem = error.what();
  }
  return entry;
}

}  // namespace cuda_doctor

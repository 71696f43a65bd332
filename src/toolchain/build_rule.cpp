#include "toolchain/build_rule.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <span>

#include "toolchain/shell_words.h"
#include "util/files.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

constexpr int kDeepestShell = 8;

bool is_named(const std::string& program, const RE2& pattern) {
  return RE2::FullMatch(fs::path(program).filename().string(), pattern);
}

void assign(const std::string& word, Variables& variables) {
  const std::size_t equals = word.find('=');
  variables[word.substr(0, equals)] = word.substr(equals + 1);
}

void change_folder(const std::string& folder, CompileCommand& command) {
  command.directory = normal_path(fs::path(command.directory) / folder);
}

// The options of `env` and of `cmake -E env`. Returns where the command starts.
std::size_t apply_env(const Words& words, std::size_t at, RuleStep& step) {
  for (; at < words.size() && words[at].starts_with('-'); ++at) {
    const std::string& word = words[at];
    const bool has_value = at + 1 < words.size();
    if (word == "-C" && has_value) {
      change_folder(words[++at], step.command);
    } else if (word.starts_with("--chdir=")) {
      change_folder(word.substr(word.find('=') + 1), step.command);
    } else if (word == "-u" && has_value) {
      step.command.environment[words[++at]] = "";
    } else if (word.starts_with("--unset=")) {
      step.command.environment[word.substr(word.find('=') + 1)] = "";
    } else if (word != "--") {
      step.problem = fmt::format("its command has `env {}`, whose effect is not known here", word);
    }
  }
  return at;
}

// Takes off, and applies, what stands in front of the program that does the work.
void unwrap(RuleStep& step) {
  static const RE2 kPassesOn(
      R"(s?ccache|buildcache|distcc|icecc|time|timeout|i?o?nice|nohup|stdbuf|taskset|exec|command)");
  Words& words = step.command.arguments;
  std::size_t at = 0;
  const auto is_cmake = [&](const char* mode) {
    return at + 3 < words.size() && fs::path(words[at]).filename() == "cmake" &&
           words[at + 1] == "-E" && words[at + 2] == mode;
  };
  while (at + 1 < words.size()) {
    if (is_assignment(words[at])) {
      assign(words[at++], step.command.environment);
    } else if (fs::path(words[at]).filename() == "env") {
      at = apply_env(words, at + 1, step);
    } else if (is_cmake("env")) {
      at = apply_env(words, at + 3, step);
    } else if (is_cmake("chdir")) {
      change_folder(words[at + 3], step.command);
      at += 4;
    } else if (is_cmake("__run_co_compile")) {
      at = std::ranges::find(words, "--") - words.begin() + 1;
    } else if (is_named(words[at], kPassesOn)) {
      static const RE2 kOwnOption(R"(-.*|[\d.,-]+[smh]?)");
      for (++at; at + 1 < words.size() && RE2::FullMatch(words[at], kOwnOption);) ++at;
    } else {
      break;
    }
  }
  words.erase(words.begin(),
              words.begin() + static_cast<std::ptrdiff_t>(std::min(at, words.size())));
  // Any other launcher shows by a compiler that stands before the first option.
  const auto options =
      std::ranges::find_if(words, [](const std::string& word) { return word.starts_with('-'); });
  const auto compiler = std::find_if(words.begin(), options, looks_like_compiler);
  if (compiler == options) return;
  step.command.launcher.assign(words.begin(), compiler);
  words.erase(words.begin(), compiler);
}

class RuleReader {
 public:
  explicit RuleReader(std::vector<RuleStep>& steps, int depth = 0) : steps_(steps), depth_(depth) {}

  void read_line(const std::string& line, const RuleStep& start) {
    scopes_ = {{start}};
    ShellReader reader(line, [this](const std::string& name) { return value_of(name); });
    while (const std::optional<Words> words = reader.next()) {
      if (reader.needs_shell())
        give_up("its command needs a shell to tell its words, as for $(...) or backquotes");
      if (apply_builtin(*words)) continue;
      RuleStep step = scopes_.back().step;
      step.command.arguments = *words;
      start_program(std::move(step));
    }
  }

  void start_program(RuleStep step) {
    static const RE2 kShell("(ba|da|z|k)?sh");
    unwrap(step);
    const Words& words = step.command.arguments;
    if (words.size() > 2 && is_named(words[0], kShell) && words[1].starts_with('-') &&
        words[1].ends_with('c')) {
      if (depth_ < kDeepestShell) return RuleReader(steps_, depth_ + 1).read_line(words[2], step);
      step.problem = "its command nests too many shells";
    }
    if (!words.empty()) steps_.push_back(std::move(step));
  }

 private:
  struct Scope {
    RuleStep step;
    Variables unexported;
  };

  void give_up(const std::string& why) {
    if (scopes_.back().step.problem.empty()) scopes_.back().step.problem = why;
  }

  bool is_exported(const std::string& name) const {
    return scopes_.back().step.command.environment.contains(name) ||
           std::getenv(name.c_str()) != nullptr;
  }

  std::string value_of(const std::string& name) {
    const Scope& scope = scopes_.back();
    if (name == "PWD") return scope.step.command.directory;
    if (is_exported(name)) return scope.step.command.variable(name);
    if (scope.unexported.contains(name)) return scope.unexported.at(name);
    give_up(fmt::format("its command uses ${}, which is not set here", name));
    return "$" + name;
  }

  bool apply_builtin(const Words& words) {
    static const std::set<std::string_view> kOpaque = {".",     "source", "eval", "module", "conda",
                                                       "spack", "alias",  "read", "popd",   "if",
                                                       "for",   "while",  "case", "then",   "do"};
    const std::string& name = words[0];
    Scope& scope = scopes_.back();
    Variables& exported = scope.step.command.environment;
    if (name == "(") {
      scopes_.push_back(Scope(scope));
    } else if (name == ")") {
      if (scopes_.size() > 1) scopes_.pop_back();
    } else if ((name == "cd" || name == "pushd") && words.size() > 1 && words.back() != "-") {
      change_folder(words.back(), scope.step.command);
    } else if (name == "export" || name == "unset") {
      for (const std::string& word : std::span(words).subspan(1)) {
        if (is_assignment(word)) {
          assign(word, exported);
        } else if (name == "unset" || scope.unexported.contains(word)) {
          exported[word] = name == "unset" ? "" : scope.unexported[word];
        }
      }
    } else if (std::ranges::all_of(words, is_assignment)) {
      for (const std::string& word : words) {
        assign(word, is_exported(word.substr(0, word.find('='))) ? exported : scope.unexported);
      }
    } else {
      if (kOpaque.contains(name) || name == "cd") {
        give_up(fmt::format("its command has `{}`, whose effect only a shell can tell", name));
      }
      return false;
    }
    return true;
  }

  std::vector<RuleStep>& steps_;
  int depth_;
  std::vector<Scope> scopes_;
};

}  // namespace

bool looks_like_compiler(const std::string& program) {
  static const RE2 kCompiler(
      R"((.*-)?(nvcc|nvcc_wrapper|gcc|g\+\+|cc|c\+\+|CC|clang|clang\+\+|nvc|nvc\+\+|hipcc|ic[xc]|icp[xc]|mpi\w*(cc|cxx|CC|c\+\+))(-[\d.]+)?)");
  return is_named(program, kCompiler);
}

std::vector<RuleStep> steps_of_line(const std::string& line, const CompileCommand& start) {
  std::vector<RuleStep> steps;
  // CMake leaves make's and ninja's own escape of a dollar in the database.
  RuleReader(steps).read_line(replace_all(line, "\\$$", "\\$"), {start});
  return steps;
}

std::vector<RuleStep> steps_of_arguments(const CompileCommand& start) {
  std::vector<RuleStep> steps;
  RuleReader(steps).start_program({start});
  return steps;
}

}  // namespace cuda_doctor

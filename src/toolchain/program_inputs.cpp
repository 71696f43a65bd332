#include "toolchain/program_inputs.h"

#include <re2/re2.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <set>

#include "toolchain/shell_words.h"
#include "util/error.h"
#include "util/files.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

constexpr int kLongestWrapperChain = 4;

struct ProgramFile {
  ProgramKind kind = ProgramKind::unknown;
  bool is_ccache = false;
  std::string script;  // of a shell script
};

// A compiler shows by the name of a variable that only it reads, whatever its file is called.
ProgramFile read_program(const fs::path& file) {
  static const RE2 kShellScript(R"(^#! ?\S*/(env )?(ba|da)?sh\b)", RE2::Latin1);
  if (file.filename() == "cicc" || file.filename() == "cudafe++")
    return {ProgramKind::toolkit_step};
  const std::string bytes = read_file(file);
  if (RE2::PartialMatch(bytes, kShellScript)) return {.script = bytes};
  const auto mentions = [&](std::string_view name) {
    return bytes.starts_with("\177ELF") &&
           memmem(bytes.data(), bytes.size(), name.data(), name.size()) != nullptr;
  };
  if (mentions("CCACHE_CONFIGPATH")) return {.is_ccache = true};
  if (mentions("NVCC_APPEND_FLAGS")) return {ProgramKind::nvcc};
  if (mentions("CCC_OVERRIDE_OPTIONS")) return {ProgramKind::clang};
  return {mentions("COLLECT_GCC_OPTIONS") ? ProgramKind::gcc : ProgramKind::unknown};
}

const ProgramFile& program_file(const fs::path& file) {
  static std::mutex mutex;
  static std::map<fs::path, ProgramFile> known;
  const std::lock_guard lock(mutex);
  const auto [entry, is_new] = known.try_emplace(file);
  try {
    if (is_new) entry->second = read_program(file);
  } catch (const Error&) {
    // It may be run but not read, so it stays unknown.
  }
  return entry->second;
}

class ProgramFollower {
 public:
  ProgramFollower(const std::string& search_path, Inputs& inputs)
      : search_path_(search_path), inputs_(inputs) {}

  ProgramKind follow(const std::string& name, int depth = 0) {
    if (depth > kLongestWrapperChain) return ProgramKind::unknown;
    // Each place is noted up to the one that has it, so that it must stay absent from the others.
    for (const std::string& folder : contains(name, "/") ? Words{""} : split(search_path_, ':')) {
      const fs::path candidate = fs::absolute(fs::path(folder) / name);
      inputs_.files.insert(candidate);
      if (!find_program(candidate)) continue;
      const ProgramFile& file = program_file(candidate);
      if (!file.is_ccache)
        return file.script.empty() ? file.kind : follow_script(file.script, depth);
      // In a compiler's place, ccache runs the next one of that name.
      if (folder.empty()) return follow(candidate.filename(), depth + 1);
    }
    return ProgramKind::unknown;
  }

 private:
  ProgramKind follow_script(const std::string& script, int depth) {
    static const std::set<std::string_view> kInert = {":", "echo", "printf", "set", "exit"};
    ShellReader reader(script, [&](const std::string& name) {
      inputs_.variables.insert(name);
      return environment_variable(name);
    });
    ProgramKind kind = ProgramKind::unknown;
    while (const std::optional<Words> words = reader.next()) {
      const std::string& program =
          words->at(0) == "exec" && words->size() > 1 ? words->at(1) : words->at(0);
      if (kInert.contains(program)) continue;
      kind = follow(program, depth + 1);
      // Its flags are seen by no one, and these name files that shape the result.
      const auto names_file = [](const std::string& word) {
        return word.starts_with('@') || contains(word, "-optf") ||
               contains(word, "-options-file") || contains(word, "=native");
      };
      if (kind == ProgramKind::unknown || std::ranges::any_of(*words, names_file))
        return ProgramKind::unknown;
    }
    return reader.needs_shell() ? ProgramKind::unknown : kind;
  }

  const std::string& search_path_;
  Inputs& inputs_;
};

}  // namespace

ProgramKind note_program(const std::string& name, const std::string& search_path, Inputs& inputs) {
  const ProgramKind kind = ProgramFollower(search_path, inputs).follow(name);
  if (kind == ProgramKind::unknown) inputs.repeatable = false;
  return kind;
}

}  // namespace cuda_doctor

#include "compile/module_map.h"

#include <re2/re2.h>

#include "util/text.h"

namespace cuda_doctor {
namespace {

using ModuleFiles = std::map<std::string, fs::path>;

// Lines of a name and a path, after one `$root FOLDER`.
ModuleFiles modules_in_map(const fs::path& map, const fs::path& directory) {
  static const RE2 kLine(R"(\s*(\S+)\s+(.*\S)\s*)", RE2::Latin1);
  ModuleFiles modules;
  fs::path root = directory;
  const std::string text = fs::is_regular_file(map) ? read_file(map) : "";
  for (const std::string_view line : split_lines(text)) {
    std::string name;
    std::string path;
    if (!RE2::FullMatch(line, kLine, &name, &path)) continue;
    if (name == "$root") {
      root /= path;
    } else {
      modules[name] = root / path;
    }
  }
  return modules;
}

// Where gcc keeps them when it has no map.
ModuleFiles modules_in_default_folder(const fs::path& directory) {
  ModuleFiles modules;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory / "gcm.cache", absent)) {
    if (entry.path().extension() == ".gcm")
      modules[replace_all(entry.path().stem().string(), "-", ":")] = entry.path();
  }
  return modules;
}

}  // namespace

void keep_modules_private(Invocation& invocation, const std::string& file,
                          const Workspace& workspace, Inputs& inputs) {
  static const RE2 kDeclaration(
      R"((?m)^\W*(?:export\s+module\s+([\w.:]+)|module\s+([\w.]+:[\w.]+)))", RE2::Latin1);
  const std::string map = invocation.last_value("-fmodule-mapper");
  const bool has_gccs_flag = invocation.has("-fmodules-ts") ||
                             (invocation.has("-fmodules") &&
                              !contains(fs::path(invocation.program).filename().string(), "clang"));
  if (map.empty() && !has_gccs_flag) return;
  const fs::path directory = workspace.directory();
  if (!map.empty()) inputs.files.insert(directory / map);
  ModuleFiles modules = map.empty() ? modules_in_default_folder(directory)
                                    : modules_in_map(directory / map, directory);
  std::string exported;
  std::string partition;
  if (RE2::PartialMatch(read_file(file), kDeclaration, &exported, &partition))
    modules[exported + partition] = workspace / "own.gcm";
  std::string text;
  for (const auto& [name, path] : modules) {
    inputs.files.insert(path);
    text += fmt::format("{} {}\n", name, path.string());
  }
  write_file(workspace / "modules", text);
  invocation.remove([](const Option& option) { return option.name == "-fmodule-mapper"; });
  invocation.add({"-fmodule-mapper=" + (workspace / "modules").string()});
}

}  // namespace cuda_doctor

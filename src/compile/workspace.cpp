#include "compile/workspace.h"

#include "util/text.h"

namespace cuda_doctor {
namespace {

// Some of nvcc's steps stop short on a full disk without saying so.
bool is_nearly_full(const fs::path& folder) {
  std::error_code error;
  return fs::space(folder, error).available < (64 << 10) && !error;
}

}  // namespace

Workspace::Workspace(const CompileCommand& command, const CheckContext& context)
    : command_(command), time_limit_(context.time_limit) {
  set_variables(without_nvcc_variables());
  set_variables({{"TMPDIR", path()}, {"CCACHE_DISABLE", "1"}, {"LC_ALL", "C"}});
  // With one of these, gcc writes a file of dependencies where it says.
  for (const char* name : {"DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES"}) {
    if (!variable(name).empty()) set_variables({{name, folder_ / "dependencies"}});
  }
}

void Workspace::set_variables(const Variables& variables) {
  for (const auto& [name, value] : variables) command_.environment[name] = value;
}

std::string Workspace::located(const std::string& name) const {
  if (contains(name, "/")) return directory() / name;
  for (const std::string& folder : split(variable("PATH"), ':')) {
    if (const auto program = find_program(directory() / folder / name)) return *program;
  }
  return name;
}

std::string Workspace::run(Words arguments) const {
  if (!fs::is_directory(directory()))
    throw Error("its folder {} does not exist", command_.directory);
  const std::string program = fs::path(arguments.at(0)).filename();
  arguments[0] = located(arguments[0]);
  ProcessResult result = run_process({std::move(arguments), directory(), variables(), time_limit_});
  if (is_nearly_full(path())) {
    throw Error("the temporary folder {} is full", path().parent_path().string());
  }
  return output_or_throw(program, std::move(result));
}

std::string Workspace::run_compiler(const Words& arguments) const {
  Words launched = command_.launcher;
  launched.insert(launched.end(), arguments.begin(), arguments.end());
  return run(std::move(launched));
}

}  // namespace cuda_doctor

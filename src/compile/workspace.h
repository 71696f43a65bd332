#pragma once

#include "compile/context.h"
#include "compile/outcome.h"
#include "toolchain/invocation.h"

namespace cuda_doctor {

// A temporary folder in which the compilers for one file run and write.
class Workspace {
 public:
  Workspace(const CompileCommand& command, const CheckContext& context);

  fs::path operator/(const fs::path& name) const { return folder_ / name; }
  const fs::path& path() const { return folder_.path(); }
  // Where the build runs its command; relative paths start there.
  fs::path directory() const { return command_.directory; }

  // As the programs see it.
  std::string variable(const std::string& name) const { return command_.variable(name); }
  const Variables& variables() const { return command_.environment; }
  void set_variables(const Variables& variables);

  // The path of the program that `name` stands for here, or else `name`.
  std::string located(const std::string& name) const;

  // Returns what it printed. Throws Rejection, or Error for a hang, a crash or a full disk.
  std::string run(Words arguments) const;
  // The same for the command's own compiler, which goes through its launcher.
  std::string run_compiler(const Words& arguments) const;

 private:
  TempDir folder_;
  CompileCommand command_;
  std::chrono::seconds time_limit_;
};

}  // namespace cuda_doctor

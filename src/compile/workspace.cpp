#include "compile/workspace.h"

#include <re2/re2.h>

#include "util/error.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

// nvcc and gcc exit with an ordinary status when a program that they started dies.
std::string line_showing_fault(const std::string& output) {
  static const RE2 kFault(
      "(?m)^(.{0,400}(No space left on device|Disk quota exceeded|Read-only file system|"
      "File size limit exceeded|died due to signal|internal compiler error|[Ii]nternal error|"
      "[Cc]annot allocate memory|out of memory allocating|error: out of memory|"
      "signal terminated program|error while writing|LLVM ERROR|error writing to).{0,400}|"
      "(Segmentation fault|Killed|Aborted|Bus error).{0,20})$",
      RE2::Latin1);
  std::string line;
  RE2::PartialMatch(output, kFault, &line);
  return line;
}

// Some of nvcc's steps stop short on a full disk without saying so.
bool is_nearly_full(const fs::path& folder) {
  std::error_code error;
  return fs::space(folder, error).available < (64 << 10) && !error;
}

}  // namespace

std::string_view Rejection::first_error() const {
  const std::vector<std::string_view> lines = split_lines(trim(output));
  const auto error =
      std::ranges::find_if(lines, [](std::string_view line) { return contains(line, "error"); });
  return error != lines.end() ? *error : trim(output);
}

std::string Workspace::run(std::vector<std::string> arguments) const {
  const std::string program = fs::path(arguments.at(0)).filename();
  Command command{std::move(arguments), directory_, variables_, time_limit_};
  command.environment["TMPDIR"] = path();
  command.environment["CCACHE_DISABLE"] = "1";
  if (!fs::is_directory(directory_))
    throw Error("its folder {} does not exist", directory_.string());
  ProcessResult result = run_process(command);
  if (is_nearly_full(path())) {
    throw Error("the temporary folder {} is full", path().parent_path().string());
  }
  if (result.succeeded()) return std::move(result.output);
  if (result.end != ProcessResult::End::exited || result.code > 128) {
    throw Error("{} {}", program, result.describe_end());
  }
  if (const std::string line = line_showing_fault(result.output); !line.empty()) {
    throw Error("{} failed: {}", program, trim(line));
  }
  if (trim(result.output).empty()) throw Error("{} {}", program, result.describe_end());
  throw Rejection{std::move(result.output)};
}

UnitScan with_outcome(Inputs& inputs, const std::function<void(UnitScan&)>& scan) {
  UnitScan result;
  try {
    scan(result);
    result.outcome = UnitScan::Outcome::compiled;
  } catch (const Rejection& rejection) {
    result.outcome = UnitScan::Outcome::rejected;
    result.output = rejection.output;
  } catch (const std::runtime_error& error) {
    result.outcome = UnitScan::Outcome::fault;
    result.why = error.what();
    inputs.repeatable = false;
  }
  return result;
}

}  // namespace cuda_doctor

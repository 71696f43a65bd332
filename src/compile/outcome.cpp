#include "compile/outcome.h"

#include <re2/re2.h>

#include <algorithm>

#include "util/text.h"

namespace cuda_doctor {
namespace {

// nvcc and gcc exit with an ordinary status when a program that they started dies.
std::string line_showing_fault(const std::string& output) {
  static const RE2 kFault(
      "(?m)^(.{0,400}(No space left on device|Disk quota exceeded|Read-only file system|"
      "File size limit exceeded|died due to signal|internal compiler error|[Ii]nternal error|"
      "[Cc]annot allocate memory|out of memory allocating|error ?: [Oo]ut of memory|memory "
      "exhausted|"
      "signal terminated program|terminated with signal|error while writing|LLVM ERROR|error "
      "writing to).{0,400}|"
      "(Segmentation fault|Killed|Aborted|Bus error).{0,20})$",
      RE2::Latin1);
  std::string line;
  RE2::PartialMatch(output, kFault, &line);
  return line;
}

// A shell reports a signal as 128 and its number. ptxas ends an ordinary error with 255.
bool died(const ProcessResult& result) {
  return result.end != ProcessResult::End::exited || (result.code > 128 && result.code <= 128 + 64);
}

}  // namespace

std::string_view Rejection::first_error() const {
  const std::vector<std::string_view> lines = split_lines(trim(output));
  const auto error =
      std::ranges::find_if(lines, [](std::string_view line) { return contains(line, "error"); });
  return error != lines.end() ? *error : trim(output);
}

bool Rejection::is_about_source() const {
  static const RE2 kAtLine(R"((?m)(\(\d+\)|:\d+): error[ :])", RE2::Latin1);
  static const RE2 kElsewhere(R"((?mi)(fatal|catastrophic) error|^[^\s:(]+ ?: (error|fatal))",
                              RE2::Latin1);
  return RE2::PartialMatch(output, kAtLine) && !RE2::PartialMatch(output, kElsewhere);
}

std::string output_or_throw(const std::string& program, ProcessResult result) {
  if (result.succeeded()) return std::move(result.output);
  if (result.end == ProcessResult::End::timed_out)
    throw TimedOut("{} {}", program, result.describe_end());
  if (const std::string line = line_showing_fault(result.output); !line.empty()) {
    throw Error("{} {}: {}", program, result.describe_end(), trim(line));
  }
  if (died(result) || trim(result.output).empty())
    throw Error("{} {}", program, result.describe_end());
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
    inputs.repeatable = inputs.repeatable && rejection.is_about_source();
  } catch (const std::runtime_error& error) {
    result.outcome = UnitScan::Outcome::fault;
    result.why = error.what();
    result.timed_out = dynamic_cast<const TimedOut*>(&error) != nullptr;
    inputs.repeatable = false;
  }
  return result;
}

}  // namespace cuda_doctor

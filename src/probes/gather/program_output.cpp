#include "probes/gather/program_output.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "util/text.h"

namespace cuda_doctor {
namespace {

void read_probe_line(const std::string& line, ProbeRun& run) {
  static const RE2 kType(R"(type (.+): host (\d+), device (\d+))", RE2::Latin1);
  static const RE2 kMember(R"(  member (.+): host (-?\d+), device (-?\d+))", RE2::Latin1);
  static const RE2 kLimit(R"(limit (\w+): (\d+))");
  static const RE2 kPast(
      R"(past (\w+): kernel (ran|skipped), synchronize (\w+), last error (\w+))");
  static const RE2 kCudaError(R"(.*:\d+: (cudaError\w+) \(.*)", RE2::Latin1);
  std::string name;
  std::int64_t host = 0;
  std::int64_t device = 0;
  LaunchPastLimit launch;
  if (RE2::FullMatch(line, kType, &name, &host, &device)) {
    run.types.push_back({name, host, device});
  } else if (!run.types.empty() && RE2::FullMatch(line, kMember, &name, &host, &device)) {
    run.types.back().places.push_back({name, host, device});
  } else if (RE2::FullMatch(line, kLimit, &name, &device)) {
    run.limits.emplace_back(name, device);
  } else if (RE2::FullMatch(line, kPast, &launch.limit, &name, &launch.after_synchronize,
                            &launch.last_error)) {
    launch.kernel_ran = name == "ran";
    run.launches.push_back(std::move(launch));
  } else if (RE2::FullMatch(line, kCudaError, &run.cuda_error)) {
    run.why = line;
  }
}

}  // namespace

ProbeRun read_probe_run(const ProcessResult& result) {
  ProbeRun run;
  const std::vector<std::string_view> lines = split_lines(trim(result.output));
  for (const std::string_view line : lines) read_probe_line(std::string(line), run);
  if (result.succeeded()) {
    run.end = ProbeRun::End::passed;
  } else if (!run.cuda_error.empty()) {
    run.end = ProbeRun::End::cuda_error;
  } else {
    // A shell's and the loader's own statuses begin at 126.
    const bool answered = result.end == ProcessResult::End::exited && result.code < 126;
    run.end = answered ? ProbeRun::End::failed : ProbeRun::End::fault;
    run.why = "the program " + result.describe_end();
    if (!lines.empty()) run.why += ": " + abbreviate(lines.back(), 300);
  }
  return run;
}

Driver read_driver_answer(std::string_view output) {
  static const RE2 kGpu(R"(gpu (sm_\d+): (.*))", RE2::Latin1);
  static const RE2 kVersion(R"(cuda version: (\d+))");
  static const RE2 kStatus(R"(status: (\d+))");
  static const RE2 kNoLibrary("no library: (.*)", RE2::Latin1);
  Driver driver{.state = Driver::State::unknown};
  for (const std::string_view view : split_lines(output)) {
    const std::string line(view);
    if (Gpu gpu; RE2::FullMatch(line, kGpu, &gpu.arch, &gpu.name)) driver.gpus.push_back(gpu);
    RE2::FullMatch(line, kVersion, &driver.cuda_version);
    if (RE2::FullMatch(line, kNoLibrary, &driver.why)) driver.state = Driver::State::absent;
    if (RE2::FullMatch(line, kStatus, &driver.error)) {
      driver.state = driver.error == 0 ? Driver::State::working : Driver::State::failing;
    }
  }
  if (driver.state == Driver::State::unknown) driver.why = "the driver gave no answer";
  if (driver.state != Driver::State::working) driver.gpus.clear();
  return driver;
}

}  // namespace cuda_doctor

#include "probes/rules/machine.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "util/files.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

// CUresult values.
constexpr int kDriverIsStub = 34;
constexpr int kDriverSeesNoDevice = 100;
constexpr int kDriverModuleMismatch = 803;
constexpr int kDriverCompatUnsupported = 804;

// As the driver counts: 12040 for 12.4.131.
int cuda_version_number(const Toolkit& toolkit) {
  int major = 0;
  int minor = 0;
  RE2::PartialMatch(toolkit.version, R"(^(\d{1,3})\.(\d{1,2}))", &major, &minor);
  return 1000 * major + 10 * minor;
}

const Toolkit* toolkit_found_by(const Machine& machine, const std::string& source) {
  const auto toolkit = std::ranges::find_if(machine.toolkits, [&](const Toolkit& each) {
    return std::ranges::count(each.found_by, source) > 0;
  });
  return toolkit == machine.toolkits.end() ? nullptr : &*toolkit;
}

Fix put_on_path(const Toolkit& toolkit) {
  return {
      fmt::format("Put CUDA {} first on PATH", toolkit.version), false,
      fmt::format("export PATH={}:\"$PATH\"", shell_join({fs::path(toolkit.nvcc).parent_path()}))};
}

Finding no_toolkit_finding() {
  return {.rule = Rule::kCudaToolkitNotFound,
          .subject = "nvcc",
          .message = "No CUDA Toolkit was found, so no CUDA code can be compiled",
          .details = {"nvcc is not on PATH, nor under CUDACXX, CUDA_HOME, CUDA_PATH, a conda",
                      "environment, /usr/local/cuda* or /opt. A driver alone does not include it."},
          .fixes = {{"Install one from conda-forge; this needs no root rights", false,
                     "conda install -c conda-forge cuda-nvcc cuda-cudart-dev"},
                    {"Or install NVIDIA's packages: https://developer.nvidia.com/cuda-downloads"},
                    {"If one is installed elsewhere, name it", false,
                     "cuda-doctor check --nvcc PATH/TO/bin/nvcc"}}};
}

Finding off_path_finding(const Toolkit& toolkit) {
  return {.rule = Rule::kCudaToolkitNotFound,
          .severity = Severity::note,
          .subject = "PATH",
          .message =
              fmt::format("{} is not on PATH, so a shell or CMake may not find it", toolkit.nvcc),
          .fixes = {put_on_path(toolkit)}};
}

std::optional<Finding> disagreement(const Machine& machine, const Toolkit& on_path,
                                    const std::string& variable) {
  const auto value = machine.variables.find(variable);
  if (value == machine.variables.end() || value->second.empty()) return std::nullopt;
  const Toolkit* named = toolkit_found_by(machine, variable);
  if (named != nullptr && named->version == on_path.version) return std::nullopt;
  const bool works = named != nullptr && !named->version.empty();
  Finding finding{
      .rule = Rule::kMixedToolkitVersions, .severity = Severity::warning, .subject = variable};
  finding.message = fmt::format(
      "PATH gives CUDA {} and {} {}: builds that read {}, such as PyTorch extensions, {}",
      on_path.version, variable, works ? "gives CUDA " + named->version : "has no working nvcc",
      variable, works ? "use another toolkit than the rest" : "will fail");
  finding.evidence = {{"PATH", on_path.nvcc}, {variable, value->second}};
  finding.details = {"PATH: " + on_path.nvcc, fmt::format("{}: {}", variable, value->second)};
  finding.fixes = {{fmt::format("Point {} at the toolkit on PATH", variable), false,
                    fmt::format("export {}={}", variable, shell_join({on_path.root}))}};
  if (works) finding.fixes.push_back(put_on_path(*named));
  return finding;
}

void judge_toolkit_choice(const Machine& machine, const CheckIntent& intent, Findings& findings) {
  if (machine.toolkits.empty()) {
    findings.add_gap({"the toolchain", "there is no nvcc"});
    return findings.add_once(no_toolkit_finding());
  }
  if (!intent.compiled) return;
  const Toolkit* on_path = toolkit_found_by(machine, "PATH");
  if (on_path == nullptr) {
    if (intent.named_toolkit || toolkit_found_by(machine, "CUDACXX") != nullptr) return;
    return findings.add_once(off_path_finding(machine.toolkits.front()));
  }
  if (on_path->version.empty()) return;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    std::optional<Finding> finding = disagreement(machine, *on_path, variable);
    if (!finding) continue;
    // The build at hand names its own nvcc.
    if (intent.named_toolkit || intent.has_sources) finding->severity = Severity::note;
    findings.add_once(std::move(*finding));
  }
}

std::optional<Finding> failing_driver_finding(const Driver& driver, const CheckIntent& intent) {
  Finding finding{.rule = Rule::kNoDriverOrDevice, .subject = "libcuda.so.1"};
  finding.message = "No CUDA program can run here: " + describe_state(driver);
  finding.evidence = {{"cuInit", driver.error}};
  // On a machine that only builds, none of this is a fault.
  finding.severity =
      intent.has_sources || driver.release.empty() ? Severity::note : Severity::warning;
  if (driver.state == Driver::State::absent) {
    if (driver.release.empty()) return std::nullopt;
    finding.message = "The NVIDIA kernel module is loaded, but libcuda.so.1 cannot be";
    finding.evidence = {{"dlopen", driver.why}};
    finding.severity = Severity::note;
    finding.fixes = {
        {"Give the container the GPU (docker run --gpus all), or install the driver's libraries"}};
  } else if (driver.state != Driver::State::failing || driver.error == kDriverSeesNoDevice) {
    return std::nullopt;
  } else if (driver.error == kDriverModuleMismatch || driver.error == kDriverCompatUnsupported) {
    finding.rule = Rule::kDriverLibraryMismatch;
    finding.severity = intent.has_sources ? Severity::note : Severity::error;
    finding.fixes = {
        {"Reboot if the driver was just upgraded; in a container, take the `compat` folder off the "
         "library path"}};
  } else if (driver.error == kDriverIsStub) {
    finding.fixes = {
        {"Take the toolkit's `stubs` folder off LD_LIBRARY_PATH: it is only for linking"}};
  } else {
    finding.fixes = {{"See what nvidia-smi and the kernel log say; a reboot often clears it"}};
  }
  return finding;
}

std::optional<Finding> old_driver_finding(const Toolkit& toolkit, const Driver& driver,
                                          const CheckIntent& intent) {
  if (driver.gpus.empty() || driver.cuda_version >= cuda_version_number(toolkit))
    return std::nullopt;
  const std::string& arch = driver.gpus.front().arch;
  Finding finding{.rule = Rule::kDriverTooOld,
                  .severity = intent.serious(),
                  .subject = "CUDA " + toolkit.version};
  finding.evidence = {{"driver_cuda", cuda_version_of(driver)}, {"toolkit", toolkit.version}};
  finding.message =
      fmt::format("The driver supports CUDA {}, so no program built with {} starts here",
                  cuda_version_of(driver), finding.subject);
  finding.fixes = {{fmt::format("Upgrade the driver, or use a toolkit no newer than {}",
                                cuda_version_of(driver))}};
  if (can_run_programs_of(toolkit, driver)) {
    finding.rule = Rule::kPtxTooNew;
    finding.severity = intent.has_sources ? Severity::note : Severity::warning;
    finding.message = fmt::format(
        "The driver supports CUDA {}, so programs built with {} run only if they have machine code "
        "for {}",
        cuda_version_of(driver), finding.subject, arch);
    finding.fixes.insert(finding.fixes.begin(),
                         {"Build for this GPU, so that no PTX is needed", false, "-arch=" + arch});
  }
  return finding;
}

}  // namespace

bool can_run_programs_of(const Toolkit& toolkit, const Driver& driver) {
  return !driver.gpus.empty() && driver.cuda_version / 1000 >= cuda_version_number(toolkit) / 1000;
}

std::string cuda_version_of(const Driver& driver) {
  return fmt::format("{}.{}", driver.cuda_version / 1000, driver.cuda_version % 1000 / 10);
}

std::string describe_state(const Driver& driver) {
  if (driver.state == Driver::State::not_asked) return "not asked";
  if (driver.state == Driver::State::absent) return "not found";
  if (driver.state == Driver::State::unknown) return "unknown: " + driver.why;
  if (!driver.gpus.empty()) return "working";
  switch (driver.error) {
    case 0:
    case kDriverSeesNoDevice:
      return "no GPU is visible";
    case kDriverIsStub:
      return "the loader finds the toolkit's stub in place of the driver";
    case kDriverModuleMismatch:
      return "the driver's library and its kernel module are of different versions";
    case kDriverCompatUnsupported:
      return "the forward-compatibility library does not support this GPU";
    default:
      return fmt::format("the driver does not start (error {})", driver.error);
  }
}

void judge_machine(const Machine& machine, const CheckIntent& intent, Findings& findings) {
  judge_toolkit_choice(machine, intent, findings);
  const Driver& driver = machine.driver;
  if (auto finding = failing_driver_finding(driver, intent)) findings.add_once(std::move(*finding));
  for (std::size_t i = 0; i < machine.chosen; ++i) {
    if (auto finding = old_driver_finding(machine.toolkits[i], driver, intent)) {
      findings.add_once(std::move(*finding));
    }
  }
  const bool unknown = driver.state == Driver::State::unknown && intent.compiled;
  if (unknown || (intent.gpu == GpuMode::require && driver.gpus.empty())) {
    findings.add_gap(
        {"running on a GPU", "there is none to use (driver: " + describe_state(driver) + ")"});
  }
}

}  // namespace cuda_doctor

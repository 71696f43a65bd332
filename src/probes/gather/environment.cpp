#include "probes/gather/environment.h"

#include <re2/re2.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "probes/rules/machine.h"
#include "util/files.h"

namespace cuda_doctor {
namespace {

std::string operating_system() {
  utsname system{};
  uname(&system);
  std::string name = system.sysname;
  constexpr const char* kRelease = "/etc/os-release";
  if (access(kRelease, R_OK) == 0) {
    RE2::PartialMatch(read_file(kRelease), R"re((?m)^PRETTY_NAME="?([^"\n]+))re", &name);
  }
  return name + ", " + system.machine;
}

Environment::Driver driver_in_environment(const Driver& driver) {
  Environment::Driver shown{describe_state(driver)};
  if (!driver.release.empty()) shown.version = driver.release;
  if (driver.cuda_version != 0) shown.cuda = cuda_version_of(driver);
  return shown;
}

Environment::Toolkit toolkit_in_environment(const Toolkit& toolkit, bool checked) {
  const std::string& compiler = toolkit.default_host_compiler;
  Environment::Toolkit shown{toolkit.version, toolkit.nvcc, checked,
                             find_program(compiler).value_or(compiler), toolkit.found_by};
  if (toolkit.version.empty()) shown.problem = toolkit.why_unusable;
  return shown;
}

}  // namespace

std::map<std::string, std::string> cuda_variables() {
  std::map<std::string, std::string> variables;
  for (const char* name : {"CUDA_HOME", "CUDA_PATH", "CUDACXX", "CUDAHOSTCXX", "NVCC_CCBIN",
                           "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "CUDA_VISIBLE_DEVICES"}) {
    if (const char* value = std::getenv(name)) variables[name] = value;
  }
  return variables;
}

Environment describe_environment(const Machine& machine, const std::vector<TargetFacts>& targets) {
  Environment environment{.os = operating_system(),
                          .driver = driver_in_environment(machine.driver),
                          .variables = machine.variables};
  environment.toolkits.emplace();
  for (std::size_t i = 0; i < machine.toolkits.size(); ++i) {
    environment.toolkits->push_back(
        toolkit_in_environment(machine.toolkits[i], i < machine.chosen));
  }
  if (!targets.empty()) environment.host_compilers.emplace();
  std::set<std::pair<std::string, std::string>> listed;
  for (const TargetFacts& target : targets) {
    const HostCompiler& compiler = target.compiler;
    if (!listed.emplace(compiler.name, compiler.path).second) continue;
    environment.host_compilers->push_back({compiler.name, compiler.path, compiler.glibc});
  }
  environment.gpus.emplace();
  for (const Gpu& gpu : machine.driver.gpus) environment.gpus->push_back({gpu.name, gpu.arch});
  return environment;
}

}  // namespace cuda_doctor

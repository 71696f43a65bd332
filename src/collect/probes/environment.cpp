#include "collect/probes/environment.h"

#include <re2/re2.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>

#include "rules/toolchain/machine.h"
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

Json driver_in_environment(const Driver& driver) {
  Json json = {{"state", describe_state(driver)}};
  if (!driver.release.empty()) json["version"] = driver.release;
  if (driver.cuda_version != 0) json["cuda"] = cuda_version_of(driver);
  return json;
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

Json describe_environment(const Machine& machine, const std::vector<TargetFacts>& targets) {
  Json environment = {{"os", operating_system()}, {"toolkits", Json::array()}};
  for (std::size_t i = 0; i < machine.toolkits.size(); ++i) {
    const Toolkit& toolkit = machine.toolkits[i];
    Json json = {
        {"version", toolkit.version}, {"nvcc", toolkit.nvcc}, {"checked", i < machine.chosen}};
    json["default_host_compiler"] =
        find_program(toolkit.default_host_compiler).value_or(toolkit.default_host_compiler);
    json["found_by"] = toolkit.found_by;
    if (toolkit.version.empty()) json["problem"] = toolkit.why_unusable;
    environment["toolkits"].push_back(std::move(json));
  }
  for (const TargetFacts& target : targets) {
    const HostCompiler& compiler = target.compiler;
    const Json json = {{"name", compiler.name}, {"path", compiler.path}, {"glibc", compiler.glibc}};
    Json& compilers = environment["host_compilers"];
    if (std::count(compilers.begin(), compilers.end(), json) == 0) compilers.push_back(json);
  }
  environment["driver"] = driver_in_environment(machine.driver);
  environment["gpus"] = Json::array();
  for (const Gpu& gpu : machine.driver.gpus) {
    environment["gpus"].push_back({{"name", gpu.name}, {"arch", gpu.arch}});
  }
  environment["variables"] = machine.variables;
  return environment;
}

}  // namespace cuda_doctor

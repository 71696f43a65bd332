#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "inspect/rules/cuda_packages.h"

namespace cuda_doctor::binaries {
namespace {

constexpr const char* kSupportWords[] = {"natively", "by JIT", "partly", "needs a newer driver",
                                         "no",       "unknown"};

std::string source_of(const Dependency& dependency) {
  const Binary& copy = *dependency.found;
  const std::string folder = fs::path(dependency.found_at).parent_path();
  if (dependency.route == Route::library_path) return "LD_LIBRARY_PATH: " + folder;
  if (dependency.route == Route::preload) return "LD_PRELOAD: " + folder;
  if (copy.owner == nullptr) return (dependency.route == Route::system ? "system: " : "") + folder;
  return (copy.owner->installer == Installer::conda ? "conda: " : "pip: ") + copy.owner->name;
}

// "sm_90 natively": the worst of the files that `counts` takes. Also recorded in `entry`.
template <class Counts>
std::vector<std::string> support_words(const CudaPackage& package, const Question& question,
                                       Json& entry, const Counts& counts) {
  std::vector<std::string> words;
  for (const int sm : question.gpus) {
    std::set<Support> all;
    for (const DeviceFile& file : package.files) {
      if (counts(*file.binary)) all.insert(file.support.at(sm));
    }
    if (all.empty()) continue;
    const Support support =
        *all.begin() <= Support::partly ? std::min(*all.rbegin(), Support::partly) : *all.rbegin();
    entry["runs"][Arch{sm}.real_name()] = kSupportWords[int(support)];
    words.push_back(fmt::format("{}: {}", Arch{sm}.real_name(), kSupportWords[int(support)]));
  }
  return words;
}

Json add_package_rows(const CudaPackage& package, const Question& question, Table& table) {
  Json entry = {{"name", package.name}, {"version", package.version}, {"libraries", Json::array()}};
  std::vector<std::string> state =
      support_words(package, question, entry, [](const Binary& file) { return !file.nvidia; });
  if (package.extends_torch) {
    const bool fits = !package.lacks_torch_symbols && !package.wants_other_torch;
    entry["fits_torch"] = fits;
    state.insert(state.begin(), fits ? "fits torch" : "does not fit torch");
  }
  if (package.cuda_major) entry["cuda_major"] = *package.cuda_major;
  if (package.cuda_major && question.driver)
    state.emplace_back(*package.cuda_major <= question.driver->major ? "driver suits"
                                                                     : "driver too old");
  table.rows.push_back(
      {package.name, package.version,
       package.cuda_major ? fmt::format("built for CUDA {}", *package.cuda_major) : "",
       fmt::format("{}", fmt::join(state, "; "))});
  for (const auto& [name, dependency] : package.libraries) {
    const Binary* copy = dependency->found;
    Json library = {{"name", name}};
    if (copy != nullptr)
      library.update({{"path", dependency->found_at},
                      {"release", copy->release},
                      {"from", source_of(*dependency)}});
    const auto words = support_words(package, question, library,
                                     [&](const Binary& file) { return &file == copy; });
    table.rows.push_back({"  " + name, copy ? copy->release : "",
                          copy ? source_of(*dependency) : "not found",
                          fmt::format("{}", fmt::join(words, "; "))});
    entry["libraries"].push_back(std::move(library));
  }
  return entry;
}

Json add_compiler_row(const std::optional<ExtensionCompiler>& nvcc, Release cuda, Table& table) {
  if (!nvcc) {
    table.rows.push_back({"nvcc", "", "not found", "cannot build extensions"});
    return nullptr;
  }
  const bool builds = nvcc->release && nvcc->release->major == cuda.major && nvcc->failure.empty();
  const std::string release = nvcc->release ? nvcc->release->text() : "";
  table.rows.push_back(
      {"nvcc", release, nvcc->path, builds ? "can build extensions" : "cannot build extensions"});
  return {{"path", nvcc->path}, {"release", release}, {"builds_extensions", builds}};
}

}  // namespace

void add_package_table(const Inventory& inventory, const std::vector<CudaPackage>& packages,
                       const Machine& machine, const Question& question, Report& report) {
  const PythonEnvironment& environment = inventory.environments.front();
  const std::string place =
      environment.prefix.empty() ? environment.sites.front() : environment.prefix;
  Table table{"CUDA in " + place, {"Package, and what it loads", "Release", "From", "Here"}};
  if (question.driver)
    table.legend = "The driver is that of " + describe_driver(*question.driver) + ".";
  Json section = {{"prefix", place},
                  {"interpreter", environment.interpreter.string()},
                  {"version", environment.version},
                  {"packages", Json::array()}};
  for (const CudaPackage& package : packages)
    section["packages"].push_back(add_package_rows(package, question, table));
  if (environment.torch && environment.torch->cuda)
    section["nvcc"] = add_compiler_row(machine.nvcc, *environment.torch->cuda, table);
  if (table.rows.empty()) table.rows.push_back({"none uses CUDA", "", "", ""});
  report.tables.push_back(std::move(table));
  report.sections["python"] = std::move(section);
  report.summary = {.files = inventory.binaries.size()};
}

}  // namespace cuda_doctor::binaries

#include <fmt/format.h>

#include <algorithm>

#include "cuda/known_libraries.h"
#include "inspect/rules/families.h"
#include "inspect/rules/install_advice.h"
#include "inspect/variants.h"
#include "util/text.h"

namespace cuda_doctor::binaries {
namespace {

// The files that need each CUDA library, by its major version.
class MajorUsers {
 public:
  void add(const CudaLibraryName& cuda, const std::string& name, const std::string& user) {
    if (cuda.library == nullptr || cuda.major == 0) return;
    auto& [shown, files] =
        users_[cuda.library].try_emplace(cuda.major, name, std::set<std::string>()).first->second;
    files.insert(user);
  }

  void add(const Load& load) {
    for (const Dependency* each : load.dependencies)
      add(each->cuda, each->name, each->needed_by->path);
  }

  // Of the libraries that are needed in more than one major version.
  std::vector<std::string> mixed_names() const {
    std::vector<std::string> names;
    for_each_mixed([&](const std::string& name, const auto& /*files*/) { names.push_back(name); });
    return names;
  }

  Finding report(const Binary& root, std::string_view who, Severity severity) const {
    Finding finding{Rule::kMixedCudaRuntimes, severity, list_some(mixed_names(), 8), "",
                    Location{root.file}};
    for_each_mixed([&](const std::string& name, const std::set<std::string>& files) {
      finding.details.push_back(
          fmt::format("{} is needed by {}", name, list_some({files.begin(), files.end()})));
      finding.evidence["runtimes"][name] = files;
    });
    finding.message = fmt::format(
        "{} {}: each has its own state, so an error or a handle of one means nothing to the other",
        who, finding.subject);
    finding.fixes = {{"Build every part against the same major version of CUDA"}};
    if (root.owner != nullptr) finding.fixes = {rebuild_package_fix(*root.owner)};
    return finding;
  }

 private:
  template <class Visit>
  void for_each_mixed(const Visit& visit) const {
    for (const auto& [library, majors] : users_) {
      for (const auto& [major, entry] : majors) {
        if (majors.size() > 1) visit(entry.first, entry.second);
      }
    }
  }

  std::map<const CudaLibrary*, std::map<int, std::pair<std::string, std::set<std::string>>>> users_;
};

// A static runtime is private to its file by design, so this is only worth knowing.
void note_static_beside_shared(const Load& load, MajorUsers users, Findings& findings) {
  const Module& root = load.root->module();
  if (load.root->nvidia || !root.static_runtime || !root.toolkit) return;
  const int major = root.toolkit->major;
  users.add({cuda_library_named("libcudart.so").library, major},
            fmt::format("the static libcudart of CUDA {}", major), load.root->path);
  if (!users.mixed_names().empty())
    findings.add(users.report(*load.root, load.root->path + " uses", Severity::note));
}

// The roots that are meant for one process: the libraries that are named, with the program if just
// one is, and the libraries of each package, but for its builds for each CUDA version.
std::map<std::string, std::vector<const Load*>> processes_of(const Inventory& inventory) {
  const auto is_named_program = [](const Load& load) {
    return load.root->named && load.root->is_program();
  };
  const bool several_programs = std::ranges::count_if(inventory.loads, is_named_program) > 1;
  std::map<std::string, std::set<std::optional<int>>> variants;
  for (const Load& load : inventory.loads)
    variants[variant_pattern(load.root->path)].insert(cuda_major_of(load));
  std::map<std::string, std::vector<const Load*>> processes;
  for (const Load& load : inventory.loads) {
    const Binary& root = *load.root;
    if (root.named && !(several_programs && root.is_program()))
      processes["in one process, these files load"].push_back(&load);
    if (root.package == nullptr || root.is_program() || root.nvidia ||
        names_cuda_version(root.path) || variants[variant_pattern(root.path)].size() > 1)
      continue;
    processes[fmt::format("the {} libraries of {} load",
                          root.module().windows ? "Windows" : root.module().machine,
                          root.package->path)]
        .push_back(&load);
  }
  return processes;
}

// The layouts of structs such as cudaDeviceProp, and some functions' parameters, change with it.
void judge_compiler_and_runtime(const Load& load, const Dependency& runtime, Findings& findings) {
  const Binary& user = *runtime.needed_by;
  const Module& module = user.module();
  if (!runtime.cuda.is("cudart") || runtime.cuda.major == 0 || user.nvidia || module.static_runtime)
    return;
  if (!module.toolkit || module.toolkit->major == runtime.cuda.major) return;
  const auto reader = std::ranges::find_if(module.imports, [](const Import& each) {
    return each.name.starts_with("cudaGetDeviceProperties");
  });
  const bool misreads = reader != module.imports.end();
  Finding finding{
      Rule::kMixedToolkitVersions,
      misreads ? Severity::error : Severity::warning,
      user.path,
      fmt::format("{} was compiled with CUDA {} and linked to {}: {}", user.path,
                  module.toolkit->text(), runtime.name,
                  misreads
                      ? "it calls " + reader->name +
                            ", and reads the members of cudaDeviceProp at the wrong offsets"
                      : "it goes wrong wherever a struct or a function differs between the two"),
      Location{load.root->file},
      {{"file", user.path}, {"toolkit", module.toolkit->text()}, {"runtime", runtime.name}}};
  finding.fixes = {
      {fmt::format("Link with the library folder of CUDA {} first: another toolkit's comes before "
                   "it in -L, LIBRARY_PATH or the system's folders",
                   module.toolkit->text())}};
  if (user.owner != nullptr) finding.fixes = {rebuild_package_fix(*user.owner)};
  findings.add(std::move(finding));
}

void judge_archive_toolkits(const Binary& archive, Findings& findings) {
  std::map<int, std::vector<std::string>> members;
  for (const Module& module : archive.modules) {
    if (module.toolkit) members[module.toolkit->major].push_back(module.member);
  }
  if (members.size() < 2) return;
  Finding finding{Rule::kMixedToolkitVersions, Severity::warning, archive.path,
                  archive.path +
                      " holds objects of more than one major version of CUDA, and a link takes the "
                      "runtime of only one",
                  Location{archive.file}};
  for (const auto& [major, names] : members)
    finding.details.push_back(fmt::format("CUDA {} compiled {}", major, list_some(names)));
  finding.fixes = {{"Rebuild in a fresh directory, with one toolkit"}};
  findings.add(std::move(finding));
}

}  // namespace

void judge_mixed_versions(const Inventory& inventory, Findings& findings) {
  std::set<std::vector<std::string>> reported;
  for (const Load& load : inventory.loads) {
    MajorUsers users;
    users.add(load);
    if (users.mixed_names().empty()) {
      note_static_beside_shared(load, users, findings);
      continue;
    }
    const Severity severity =
        load.python.on_demand || load.python.is_spare ? Severity::note : Severity::warning;
    findings.add_once(users.report(*load.root, load.root->path + " loads", severity),
                      load.python.environment ? load.python.package : load.root->path);
    reported.insert(users.mixed_names());
  }
  for (const auto& [who, loads] : processes_of(inventory)) {
    MajorUsers users;
    for (const Load* load : loads) users.add(*load);
    if (users.mixed_names().empty() || reported.contains(users.mixed_names())) continue;
    findings.add(users.report(*loads.front()->root, who, Severity::warning));
  }
  for_each_dependency(inventory, [&](const Load& load, const Dependency& dependency) {
    judge_compiler_and_runtime(load, dependency, findings);
  });
  for (const Binary* binary : given_binaries(inventory)) {
    if (binary->is_archive && !binary->nvidia) judge_archive_toolkits(*binary, findings);
  }
}

}  // namespace cuda_doctor::binaries

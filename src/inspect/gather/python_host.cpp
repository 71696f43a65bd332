#include "inspect/gather/python_host.h"

#include <re2/re2.h>

#include <algorithm>

#include "cuda/known_libraries.h"
#include "inspect/gather/folder_walk.h"
#include "util/text.h"

namespace cuda_doctor::binaries {
namespace {

bool requires_package(const Binary& binary, std::string_view name) {
  return binary.owner != nullptr && binary.owner->requirement_on(name) != nullptr;
}

// JAX and TensorFlow link no CUDA library: they open each by name.
std::vector<std::string> opened_by_framework(const Binary& root) {
  static const RE2 kJax(R"(/jax_plugins/xla_cuda(\d\d)/xla_cuda_plugin\.so$)");
  static const RE2 kBuiltFor(R"(cuda_version\W+(\d\d)\.)");
  int major = 0;
  if (root.name().starts_with("libtensorflow_framework.so")) {
    const fs::path facts = fs::path(root.location).parent_path() / "python/platform/build_info.py";
    RE2::PartialMatch(text_or_nothing(facts), kBuiltFor, &major);
  }
  if (major == 0 && !RE2::PartialMatch(root.location, kJax, &major)) return {};
  std::vector<std::string> names;
  for (const CudaLibrary& library : cuda_libraries()) {
    const bool used = library.core && library.stem != "curand" && library.stem != "nvJitLink" &&
                      library.stem != "nvrtc";
    if (used && !library.soname(major).empty()) names.push_back(library.soname(major));
    const Requirement* cudnn =
        library.stem == "cudnn" && root.owner ? root.owner->requirement_on(library) : nullptr;
    if (cudnn && !cudnn->version.empty())
      names.push_back("libcudnn.so." + cudnn->version.substr(0, cudnn->version.find('.')));
  }
  return names;
}

}  // namespace

bool is_python_extension(const Binary& binary) {
  const std::string name = binary.name();
  return binary.module().exports_symbol("PyInit_" + name.substr(0, name.find('.')));
}

bool needs_torch(const Binary& binary) {
  return std::ranges::any_of(binary.module().needed, is_torch_library);
}

PythonHost::PythonHost(Loader& loader, const PythonEnvironment* environment,
                       std::vector<const Binary*> torch_libraries)
    : loader_(loader), environment_(environment), torch_libraries_(std::move(torch_libraries)) {
  any_python_ = &loader.start(HostProcess::python, {"libc.so.6", "libm.so.6", "libpthread.so.0",
                                                    "libdl.so.2", "libutil.so.1"});
}

const Process& PythonHost::interpreter() {
  if (interpreter_ != nullptr) return *interpreter_;
  interpreter_ = any_python_;
  const Binary* program =
      environment_ ? loader_.shelf().on_disk(environment_->interpreter).binary : nullptr;
  if (program == nullptr) return *interpreter_;
  const Load started = loader_.load(*program, loader_.start(HostProcess::python, {}));
  const auto is_python = [](const Binary* file) {
    return file->module().exports_symbol("Py_Initialize");
  };
  if (std::ranges::any_of(started.files, is_python)) interpreter_ = &loader_.after(started, true);
  return *interpreter_;
}

const Process& PythonHost::with_torch() {
  if (torch_ != nullptr) return *torch_;
  torch_ = &interpreter();
  const Torch* installed = environment_ && environment_->torch ? &*environment_->torch : nullptr;
  LoadingAid aid;
  const auto open = [&](const Binary* library, bool global) {
    if (library == nullptr || torch_->loaded.contains(library)) return;
    Load step = loader_.load(*library, *torch_, aid);
    if (installed != nullptr)
      step.python = {.environment = environment_, .package = "torch", .is_import = true};
    Process& next = loader_.after(step, global);
    next.has_torch = installed != nullptr || library->package != nullptr;
    torch_ = &next;
    torch_loads.push_back(std::move(step));
  };
  if (installed == nullptr) {
    for (const Binary* library : torch_libraries_) open(library, false);
    return *torch_;
  }
  const auto at = [&](const fs::path& path) {
    return loader_.shelf().on_disk(installed->folder / path).binary;
  };
  aid.last = environment_->pip_folders;
  open(at("lib/libtorch_global_deps.so"), true);
  if (installed->prefers_pip && !torch_loads.empty()) aid.first = aid.last;
  for (const fs::path& file : list_folder(installed->folder)) {
    if (file.filename().string().starts_with("_C.") && file.extension() == ".so")
      open(at(file), false);
  }
  for (const std::string_view name : kTorchLibraries) open(at(fs::path("lib") / name), false);
  return *torch_;
}

bool PythonHost::is_for_other_python(const Binary& binary) const {
  static const RE2 kTag(R"(\.cpython-3(\d+t?))");
  std::string minor;
  return environment_ != nullptr && !environment_->version.empty() &&
         RE2::PartialMatch(binary.name(), kTag, &minor) && "3." + minor != environment_->version;
}

bool PythonHost::preloads_for(const Binary& root) {
  // With PyTorch, that is how the extension itself is loaded.
  return !needs_torch(root) && habits_of(package_folder(root)).loads_libraries;
}

fs::path PythonHost::package_folder(const Binary& binary) const {
  fs::path folder = normal_path(binary.location);
  for (; folder.has_relative_path(); folder = folder.parent_path()) {
    const auto holds = [](const std::vector<fs::path>& list, const fs::path& path) {
      return std::ranges::count(list, path) > 0;
    };
    if (holds(environment_->sites, folder.parent_path()) ||
        holds(environment_->projects, folder.parent_path()) ||
        holds(environment_->editable, folder))
      return folder;
  }
  return binary.location;
}

// What runs before an extension is loaded lies near the top of its package.
const PythonHabits& PythonHost::habits_of(const fs::path& package) {
  constexpr std::ptrdiff_t kDeepest = 3;
  const auto [known, is_new] = habits_.try_emplace(package);
  if (!is_new) return known->second;
  const std::ptrdiff_t limit = std::distance(package.begin(), package.end()) + kDeepest;
  const auto wanted = [&](const fs::directory_entry& entry) {
    const fs::path& path = entry.path();
    return (path.extension() == ".py" || !path.has_extension()) &&
           std::distance(path.begin(), path.end()) <= limit;
  };
  std::vector<NotChecked> ignored;
  for (const fs::path& file : walk_folder(package, wanted, ignored)) {
    if (file.extension() == ".py") known->second.add(text_or_nothing(file));
  }
  // An optional module of any package may import torch.
  PythonHabits top;
  top.add(text_or_nothing(package / "__init__.py"));
  known->second.imports_torch = top.imports_torch;
  return known->second;
}

LoadingAid PythonHost::aid_for(const Binary& root, const PythonHabits& habits,
                               bool after_torch) const {
  LoadingAid aid{.opens = opened_by_framework(root)};
  const bool pathfinder = requires_package(root, "cuda-pathfinder");
  // JAX's loader is in another distribution than its extensions.
  const bool is_jax = contains(root.location, "/jax_cuda");
  if (pathfinder || habits.prefers_pip) aid.first = environment_->pip_folders;
  aid.first_for_all = pathfinder;
  if (after_torch || habits.loads_libraries || is_jax) aid.last = environment_->pip_folders;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    const std::string toolkit = environment_variable(variable);
    if (pathfinder && !toolkit.empty())
      aid.last.insert(aid.last.end(), {toolkit + "/lib64", toolkit + "/lib"});
  }
  return aid;
}

Load PythonHost::load(const Binary& root) {
  const Process& plain = is_for_other_python(root) ? *any_python_ : interpreter();
  Load result = loader_.load(root, plain);
  const auto any_dependency = [&](const auto& test) {
    return std::ranges::any_of(result.dependencies, test);
  };
  bool after_torch =
      any_dependency([](const Dependency* each) { return is_torch_library(each->name); });
  if (environment_ == nullptr) return after_torch ? loader_.load(root, with_torch()) : result;

  const fs::path folder = package_folder(root);
  const bool in_torch = environment_->torch && folder == environment_->torch->folder;
  const bool is_plain =
      root.nvidia ||
      (opened_by_framework(root).empty() && !any_dependency([](const Dependency* each) {
         return each->found == nullptr || each->cuda.library != nullptr;
       }));
  const bool on_demand = !root.named && !is_python_extension(root) && (in_torch || !after_torch);
  const PythonHabits habits = is_plain || in_torch ? PythonHabits() : habits_of(folder);

  after_torch = after_torch || in_torch ||
                (!is_plain && environment_->torch &&
                 (habits.imports_torch || requires_package(root, "torch")));
  if (after_torch || !is_plain)
    result =
        loader_.load(root, after_torch ? with_torch() : plain, aid_for(root, habits, after_torch));
  const std::string top = folder.filename();
  result.python = {
      .environment = environment_,
      .package = root.owner && !in_torch ? root.owner->name : top.substr(0, top.find('.')),
      .on_demand = on_demand,
      .preloads = habits.loads_libraries && preloads_for(root)};
  return result;
}

}  // namespace cuda_doctor::binaries

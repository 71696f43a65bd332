#include "inspect/gather/python_layout.h"

#include <re2/re2.h>

#include <algorithm>
#include <span>
#include <utility>

#include "binary/byte_source.h"
#include "exec/process.h"
#include "inspect/gather/folder_walk.h"
#include "inspect/gather/python_metadata.h"
#include "util/error.h"
#include "util/matches.h"
#include "util/text.h"

namespace cuda_doctor::binaries {
namespace {

bool is_there(const fs::path& path) {
  return file_id(path) != FileId();
}

std::string python_version_in(const std::string& text) {
  static const RE2 kVersion(R"((?:^|python)(3\.\d+t?))");
  std::string version;
  RE2::PartialMatch(text, kVersion, &version);
  return version;
}

void add_folder_once(const fs::path& folder, std::vector<fs::path>& folders) {
  std::error_code ignored;
  const auto same = [&](const fs::path& other) { return file_id(other) == file_id(folder); };
  if (fs::is_directory(folder, ignored) && std::ranges::none_of(folders, same))
    folders.push_back(normal_path(folder));
}

void add_sites_of(const fs::path& prefix, PythonEnvironment& environment) {
  const std::string python = "python" + environment.version;
  for (const fs::path& site :
       {prefix / "local/lib64" / python / "site-packages",
        prefix / "local/lib" / python / "site-packages",
        prefix / "local/lib" / python / "dist-packages", prefix / "lib" / python / "site-packages",
        prefix / "lib64" / python / "site-packages", prefix / "lib/python3/dist-packages"}) {
    add_folder_once(site, environment.sites);
  }
}

// conda links lib/python3.1 to lib/python3.12, so links do not count.
std::string version_of_prefix(const fs::path& prefix) {
  for (const fs::path& folder : list_folder(prefix / "lib")) {
    std::error_code ignored;
    std::string version = python_version_in(folder.filename());
    if (!version.empty() && !fs::is_symlink(folder, ignored) && is_there(folder / "site-packages"))
      return version;
  }
  return "";
}

fs::path interpreter_of(const fs::path& prefix, const std::string& version) {
  for (const std::string& name :
       {"python" + version, std::string("python"), std::string("python3")}) {
    if (is_there(prefix / "bin" / name)) return prefix / "bin" / name;
  }
  return {};
}

// A shim, such as pyenv's, is asked. With -S no package and no .pth file runs.
fs::path interpreter_behind(const fs::path& program) {
  if (!ByteSource::open(program).read_up_to(0, 2).starts_with("#!")) return program;
  const ProcessResult result =
      run_process({.arguments = {program, "-I", "-S", "-c", "import sys; print(sys.executable)"},
                   .time_limit = std::chrono::seconds(30)});
  const std::vector<std::string_view> lines = split_lines(trim(result.output));
  return result.succeeded() && !lines.empty() && is_there(lines.back()) ? fs::path(lines.back())
                                                                        : program;
}

void start_from_interpreter(const fs::path& program, PythonEnvironment& environment) {
  const auto is_python = [](const fs::path& path) {
    return path.filename().string().starts_with("python");
  };
  if (!is_python(program) && !is_python(fs::canonical(program))) {
    throw Error("{} is not a Python interpreter; `cuda-doctor inspect` takes other files",
                program.string());
  }
  environment.interpreter = normal_path(interpreter_behind(program));
  const fs::path real = fs::canonical(environment.interpreter);
  environment.prefix = environment.interpreter.parent_path().parent_path();
  if (!is_there(environment.prefix / "pyvenv.cfg") && !is_there(environment.prefix / "conda-meta"))
    environment.prefix = real.parent_path().parent_path();
  environment.version = python_version_in(real.filename());
  if (!is_there(environment.prefix / "lib" / ("python" + environment.version)))
    environment.version = version_of_prefix(environment.prefix);
}

void add_search_path(PythonEnvironment& environment) {
  const std::string settings = text_or_nothing(environment.prefix / "pyvenv.cfg");
  const bool is_virtual = !settings.empty();
  for (const std::string& folder : split(environment_variable("PYTHONPATH"), ':')) {
    add_folder_once(folder, is_site(folder) ? environment.sites : environment.projects);
  }
  environment.early_projects = environment.projects.size();
  if (is_virtual) add_sites_of(environment.prefix, environment);
  if (is_virtual && field_of(settings, "include-system-site-packages") != "true") return;
  if (environment_variable("PYTHONNOUSERSITE").empty()) {
    const std::string base = environment_variable("PYTHONUSERBASE");
    add_sites_of(base.empty() ? environment_variable("HOME") + "/.local" : base, environment);
  }
  add_sites_of(is_virtual ? fs::path(field_of(settings, "home")).parent_path() : environment.prefix,
               environment);
}

// A .pth file names folders, or imports a finder whose table maps packages to theirs.
void add_editable_installs(const fs::path& site, PythonEnvironment& environment) {
  static const RE2 kMapped(R"re(: '([^']*)')re");
  for (const fs::path& file : list_folder(site)) {
    const bool is_finder =
        file.filename().string().starts_with("__editable__") && file.extension() == ".py";
    if (!is_finder && file.extension() != ".pth") continue;
    const std::string text = text_or_nothing(file);
    if (is_finder) {
      for_each_match(field_of(text, "MAPPING"), kMapped,
                     [&](std::string_view /*whole*/, std::string_view folder) {
                       add_folder_once(folder, environment.editable);
                     });
      continue;
    }
    for (const std::string_view line : split_lines(text)) {
      if (trim(line).empty() || line.starts_with('#') || line.starts_with("import ")) continue;
      const fs::path folder = site / trim(line);
      add_folder_once(folder, is_site(folder) ? environment.sites : environment.projects);
    }
  }
}

std::optional<Torch> read_torch(const fs::path& folder) {
  static const RE2 kVersion(R"((?m)^__version__\b[^=\n]*=\s*['"]([^'"\n]+))");
  static const RE2 kCuda(R"((?m)^cuda\b[^=\n]*=\s*['"](\d{1,2})\.(\d{1,2}))");
  static const RE2 kNoCuda(R"((?m)^cuda\b[^=\n]*=\s*None)");
  if (!is_there(folder / "lib")) return std::nullopt;
  Torch torch{folder};
  const std::string versions = text_or_nothing(folder / "version.py");
  RE2::PartialMatch(versions, kVersion, &torch.version);
  if (Release cuda; RE2::PartialMatch(versions, kCuda, &cuda.major, &cuda.minor)) torch.cuda = cuda;
  torch.is_without_cuda = RE2::PartialMatch(versions, kNoCuda);
  torch.prefers_pip = contains(text_or_nothing(folder / "__init__.py"), " _preload_cuda_deps()");
  return torch;
}

void read_packages(PythonEnvironment& environment) {
  environment.is_conda = !environment.prefix.empty() && is_there(environment.prefix / "conda-meta");
  for (const fs::path& site : std::vector(environment.sites))
    add_editable_installs(site, environment);
  for (const fs::path& site : environment.sites) {
    for (std::string& folder : nvidia_folders(site))
      environment.pip_folders.push_back(std::move(folder));
  }
  for (const fs::path& entry : importable_entries(environment)) {
    if (!environment.torch && entry.filename() == "torch") environment.torch = read_torch(entry);
  }
  read_distributions(environment);
}

fs::path active_python() {
  fs::path python = find_program("python").value_or(find_program("python3").value_or(""));
  for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    const std::string prefix = environment_variable(variable);
    if (!prefix.empty() && is_there(prefix)) return prefix;
  }
  if (python.empty())
    throw Error("no environment is active and no python is on the PATH; name one");
  return python;
}

}  // namespace

bool is_site(const fs::path& folder) {
  if (folder.filename() == "site-packages" || folder.filename() == "dist-packages") return true;
  // As after `pip install --target`.
  const auto holds = [&](const char* name) { return is_there(folder / name); };
  return (holds("torch/lib") || holds("nvidia")) &&
         std::ranges::any_of(list_folder(folder), [](const fs::path& entry) {
           return entry.extension() == ".dist-info";
         });
}

std::vector<std::string> nvidia_folders(const fs::path& site) {
  std::vector<std::string> folders;
  std::vector<fs::path> packages = list_folder(site / "nvidia");
  packages.push_back(site / "cusparselt");
  for (const fs::path& package : packages) {
    if (is_there(package / "lib")) folders.push_back(package / "lib");
  }
  return folders;
}

std::vector<fs::path> importable_entries(const PythonEnvironment& environment) {
  std::vector<fs::path> entries;
  std::set<fs::path> hidden;
  const auto add = [&](const fs::path& entry, bool in_site) {
    const bool is_package = is_there(entry / "__init__.py");
    if (!in_site && !is_package && entry.extension() != ".so") return;
    if (entry.extension() == ".dist-info" || hidden.contains(entry.filename())) return;
    if (is_package) hidden.insert(entry.filename());
    entries.push_back(entry);
  };
  const auto add_all = [&](std::span<const fs::path> folders, bool are_sites) {
    for (const fs::path& folder : folders) {
      for (const fs::path& entry : list_folder(folder)) add(entry, are_sites);
    }
  };
  add_all(std::span(environment.projects).first(environment.early_projects), false);
  add_all(environment.sites, true);
  add_all(std::span(environment.projects).subspan(environment.early_projects), false);
  for (const fs::path& package : environment.editable) add(package, false);
  return entries;
}

void read_environment_of_site(const fs::path& site, PythonEnvironment& environment) {
  environment.sites = {site};
  environment.version = python_version_in(site.parent_path().filename());
  if (!environment.version.empty()) {
    environment.prefix = site.parent_path().parent_path().parent_path();
    environment.interpreter = interpreter_of(environment.prefix, environment.version);
    const std::string settings = text_or_nothing(environment.prefix / "pyvenv.cfg");
    if (field_of(settings, "include-system-site-packages") == "true") add_search_path(environment);
  }
  read_packages(environment);
}

void read_environment(const std::string& where, PythonEnvironment& environment) {
  fs::path path = where.empty() ? active_python() : fs::path(where);
  if (!is_there(path)) path = find_program(where).value_or(path);
  if (!is_there(path)) throw Error("{}: no such interpreter or folder", where);
  if (fs::is_directory(path)) {
    environment.prefix = normal_path(path);
    environment.version = version_of_prefix(environment.prefix);
    environment.interpreter = interpreter_of(environment.prefix, environment.version);
    if (environment.version.empty() && !environment.interpreter.empty()) {
      start_from_interpreter(environment.interpreter, environment);
    } else if (environment.version.empty() && is_site(environment.prefix)) {
      return read_environment_of_site(std::exchange(environment.prefix, {}), environment);
    }
  } else {
    start_from_interpreter(path, environment);
  }
  if (!environment.version.empty()) add_search_path(environment);
  if (environment.sites.empty()) {
    throw Error("{} is not a Python environment: no site-packages belongs to it", path.string());
  }
  read_packages(environment);
}

}  // namespace cuda_doctor::binaries

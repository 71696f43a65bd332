#include "project/gather/selection.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "cuda/architectures.h"
#include "toolchain/program_search.h"
#include "toolchain/wrappers.h"
#include "util/error.h"

namespace cuda_doctor {
namespace {

using Entries = std::vector<DatabaseEntry>;

Entries entries_of_files(const ProjectRequest& request) {
  const std::string nvcc = default_nvcc().value_or("nvcc");
  Entries entries;
  for (const std::string& name : request.files) {
    if (fs::is_directory(name)) throw Error("{0} is a folder; for a build folder use -p {0}", name);
    if (!fs::exists(name)) throw Error("there is no file {}", name);
    const fs::path file = normal_path(name);
    static const RE2 kHostSource(R"(\.(c|cc|cpp|cxx))");
    CompileCommand command{fs::current_path(), file, {nvcc, "-c", file}};
    if (!RE2::FullMatch(file.extension().string(), kHostSource))
      command.arguments.emplace_back("-x=cu");
    entries.push_back(describe_invocation(command, Invocation::of(command, Dialect::nvcc)));
  }
  return entries;
}

Entries entries_of_database(const ProjectRequest& request) {
  Entries entries = read_compile_database(request.build_folder);
  if (request.files.empty()) return entries;
  std::map<fs::path, std::string> wanted;
  for (const std::string& name : request.files)
    wanted[fs::weakly_canonical(fs::absolute(name))] = name;
  std::map<fs::path, std::string> missing = wanted;
  std::erase_if(entries, [&](const DatabaseEntry& entry) {
    const fs::path file = fs::weakly_canonical(entry.command.file);
    missing.erase(file);
    return !wanted.contains(file);
  });
  if (!missing.empty()) {
    throw Error("{} is not in the compile database of {}", missing.begin()->second,
                request.build_folder);
  }
  return entries;
}

DatabaseEntry with_overrides(const DatabaseEntry& entry, const ProjectRequest& request,
                             const std::string& nvcc, const std::string& host_compiler) {
  Invocation invocation = Invocation::of(entry.command, Dialect::nvcc);
  invocation.add(Invocation::parse(Dialect::nvcc, "", request.flags, fs::current_path()).flags());
  if (!host_compiler.empty()) {
    invocation.remove([](const Option& option) { return option.name == "-ccbin"; });
    invocation.add(
        {"-ccbin=" + find_program(host_compiler).value_or(fs::absolute(host_compiler)).string()});
  }
  if (!request.archs.empty()) invocation.remove(kArchitecture);
  for (const std::string& arch : request.archs) {
    const std::string name = normalise_arch(arch);
    const Arch named = arch_named(name);
    invocation.add({named.sm == 0
                        ? "-arch=" + name
                        : fmt::format("-gencode=arch={},code={}", named.virtual_name(), name)});
  }
  if (!nvcc.empty()) invocation.program = resolve_nvcc(nvcc);
  return describe_invocation(entry.command, invocation);
}

DatabaseEntry for_architectures(const DatabaseEntry& entry, const ProjectRequest& request) {
  if (entry.compiler != Compiler::clang || request.archs.empty()) return entry;
  Invocation invocation = Invocation::of(entry.command, Dialect::host);
  invocation.remove(kArchitecture);
  for (const std::string& arch : request.archs) {
    const std::string name = normalise_arch(arch);
    const Arch named = arch_named(name);
    invocation.add({"--cuda-gpu-arch=" + (named.sm == 0 ? name : named.real_name())});
  }
  return describe_invocation(entry.command, invocation);
}

Entries with_each_toolchain(const Entries& entries, const ProjectRequest& request) {
  const auto or_own = [](const std::vector<std::string>& choices) {
    return choices.empty() ? std::vector<std::string>(1) : choices;
  };
  Entries result;
  WrapperResolver wrappers;
  for (const DatabaseEntry& written : entries) {
    const DatabaseEntry entry = wrappers.resolve(written);
    if (entry.dialect() != Dialect::nvcc || !entry.problem.empty()) {
      result.push_back(for_architectures(entry, request));
      continue;
    }
    for (const std::string& nvcc : or_own(request.nvccs)) {
      for (const std::string& compiler : or_own(request.host_compilers)) {
        result.push_back(with_overrides(entry, request, nvcc, compiler));
      }
    }
  }
  return result;
}

}  // namespace

Selection select_entries(const ProjectRequest& request) {
  Selection selection{request.watched ? request.watched->entries
                                      : with_each_toolchain(request.build_folder.empty()
                                                                ? entries_of_files(request)
                                                                : entries_of_database(request),
                                                            request)};
  std::ranges::stable_sort(selection.entries, {},
                           [](const DatabaseEntry& entry) { return entry.command.file; });
  selection.project_has_cuda =
      std::ranges::any_of(selection.entries, [](const DatabaseEntry& entry) {
        return entry.is_cuda() || entry.compiler == Compiler::unsupported;
      });
  return selection;
}

}  // namespace cuda_doctor

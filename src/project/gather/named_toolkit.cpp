#include "project/gather/named_toolkit.h"

#include <map>

#include "toolchain/invocation.h"
#include "toolchain/toolkits.h"

namespace cuda_doctor {
namespace {

bool has_runtime_header(const fs::path& folder) {
  std::error_code ignored;
  return fs::exists(folder / "cuda_runtime.h", ignored);
}

// The headers lie beside the libraries, in every layout of a toolkit.
fs::path header_folder_of(const Toolkit& toolkit) {
  for (const fs::path libraries : toolkit.library_folders) {
    fs::path folder = libraries.parent_path() / "include";
    if (has_runtime_header(folder)) return folder;
  }
  const fs::path folder = fs::path(toolkit.root) / "include";
  return has_runtime_header(folder) ? folder : fs::path();
}

// As against /usr/include or a conda environment's, which other packages share.
bool holds_only_cuda(const fs::path& folder) {
  const fs::path parent = folder.parent_path();
  return parent.parent_path().filename() == "targets" ||
         parent.filename().string().starts_with("cuda");
}

bool use_headers(const fs::path& headers, const fs::path& directory, Invocation& invocation) {
  std::vector<Option> options;
  bool is_moved = false;
  for (const Option& option : invocation.options) {
    std::error_code ignored;
    fs::path folder;
    if (option.is(kHeaderFolder)) folder = fs::canonical(directory / option.value, ignored);
    const bool is_cccl = folder.filename() == "cccl";
    if (is_cccl) folder = folder.parent_path();
    if (folder.empty() || !has_runtime_header(folder) || fs::equivalent(folder, headers, ignored)) {
      options.push_back(option);
      continue;
    }
    is_moved = true;
    const Words words = {option.name, is_cccl ? headers / "cccl" : headers};
    options.push_back(parse_options(invocation.dialect, words).at(0));
    if (!is_cccl && !holds_only_cuda(folder)) options.push_back(option);
  }
  invocation.options = std::move(options);
  return is_moved;
}

}  // namespace

Toolkit toolkit_of(const std::string& nvcc, const CheckContext& context) {
  return describe_toolkits({{find_program(nvcc).value_or(nvcc)}}, context.cache, context.time_limit)
      .at(0);
}

std::set<std::string> move_to_named_toolkit(const ProjectRequest& request,
                                            const CheckContext& context,
                                            std::vector<DatabaseEntry>& entries) {
  std::set<std::string> host_files;
  if (request.nvccs.empty()) return host_files;
  const std::string first_nvcc = resolve_nvcc(request.nvccs.front());
  std::map<std::string, fs::path> headers;
  for (DatabaseEntry& entry : entries) {
    if (!entry.problem.empty() || entry.compiler == Compiler::clang) continue;
    Invocation invocation = Invocation::of(entry.command, entry.dialect());
    const std::string& nvcc = entry.dialect() == Dialect::nvcc ? invocation.program : first_nvcc;
    if (!headers.contains(nvcc)) headers[nvcc] = header_folder_of(toolkit_of(nvcc, context));
    const bool is_moved =
        !headers[nvcc].empty() && use_headers(headers[nvcc], entry.command.directory, invocation);
    if (is_moved) entry.command.arguments = invocation.arguments();
    if (entry.compiler == Compiler::nvcc_as_host ||
        (is_moved && entry.compiler == Compiler::host)) {
      host_files.insert(entry.command.file);
    }
  }
  return host_files;
}

}  // namespace cuda_doctor

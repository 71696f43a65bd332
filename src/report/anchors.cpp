#include "report/anchors.h"

#include <fmt/format.h>

#include "report/fingerprint.h"

namespace cuda_doctor {
namespace {

std::string path_in_repository(const std::string& name) {
  std::error_code error;
  const fs::path absolute = fs::absolute(name, error);
  const fs::path file = fs::canonical(absolute.parent_path(), error) / absolute.filename();
  if (error || !fs::exists(file, error)) return "";
  // The working directory's repository comes first, so that a submodule's files keep its folder.
  for (const auto& root : {repository_root(fs::current_path()), repository_root(file)}) {
    const fs::path relative = root ? file.lexically_relative(*root) : "";
    if (!relative.empty() && *relative.begin() != "..") return relative.string();
  }
  return "";
}

}  // namespace

std::optional<fs::path> repository_root(fs::path folder) {
  for (std::error_code ignored;; folder = folder.parent_path()) {
    if (fs::exists(folder / ".git", ignored)) return folder;
    if (!folder.has_relative_path()) return std::nullopt;
  }
}

void anchor_findings(Report& report) {
  for (Finding& finding : report.findings) {
    if (!finding.fingerprint.empty()) continue;
    // What a log is called says nothing about the cause found in it.
    finding.fingerprint = fingerprint_of(finding, report.command != "explain");
    if (finding.location) finding.repository_file = path_in_repository(finding.location->file);
  }
}

std::string annotated_file(const Finding& finding) {
  if (!finding.repository_file.empty()) return finding.repository_file;
  return finding.location ? finding.location->file : "";
}

std::string exact_identity(const Finding& finding) {
  return fmt::format("{}\n{}\n{}:{}\n{}", finding.fingerprint, to_string(finding.severity),
                     annotated_file(finding), finding.location ? finding.location->line : 0,
                     without_folders(finding.message));
}

}  // namespace cuda_doctor

#pragma once

#include <string>

#include "report/report.h"
#include "util/files.h"

namespace cuda_doctor {

// The nearest folder at or above `folder` that holds `.git`.
std::optional<fs::path> repository_root(fs::path folder);

// Gives each finding that lacks them its fingerprint and its file within the repository.
void anchor_findings(Report& report);

// The file for an annotation: from the repository's root where that is known. Empty without one.
std::string annotated_file(const Finding& finding);

// Equal for two anchored findings that say the same about the same place.
std::string exact_identity(const Finding& finding);

}  // namespace cuda_doctor

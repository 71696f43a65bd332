#pragma once

#include "project/gather/scanner.h"
#include "project/rules/layout_findings.h"

namespace cuda_doctor {

// These compile the file again with suspect flags changed, and read its sources.
LayoutCause find_cause(const SideDifference& difference, ProjectScanner& scanner);
LayoutCause find_cause(const FileDifference& difference, ProjectScanner& scanner);

// Whether a host compiler's flag is known to move members.
bool changes_layouts(const std::string& flag);

SourceTexts read_sources(const std::vector<std::string>& paths);

}  // namespace cuda_doctor

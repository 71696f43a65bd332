#pragma once

#include <string>
#include <string_view>

#include "report/report.h"
#include "util/files.h"

namespace cuda_doctor {

inline constexpr int kSchemaVersion = 1;

Json report_to_json(const Report& report);

// Fields that this release does not know are kept in `sections`. Throws Error.
Report report_from_json(const Json& json);

// For a report from anywhere: throws Error, naming the cause, unless it is whole and well formed.
Report parse_report(std::string_view text);
Report load_report(const fs::path& path);

// Indented, and safe to show in a terminal.
std::string json_document(const Json& json);

}  // namespace cuda_doctor

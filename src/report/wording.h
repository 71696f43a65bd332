#pragma once

#include <string>
#include <utility>
#include <vector>

#include "report/report.h"

// Phrases that several formats share. They hold users' text as it is: each format escapes it.
namespace cuda_doctor {

// "Failed: 1 error, 2 notes."
std::string verdict_of(const Report& report);

// "Checked 3 files, 12 kernels."; empty when the report counts nothing.
std::string coverage_of(const Report& report);

// "src/a.cu:12"
std::string place_of(const Location& location);

// "fix (verified)" or "fix"
std::string_view fix_label(const Fix& fix);

// The message, evidence, fixes and command as plain lines.
std::string finding_as_plain_text(const Finding& finding);

// A command to paste into a shell, in which a redacted home folder still expands.
std::string command_line(const std::vector<std::string>& arguments);

// A JSON value on one line, without quotes or braces.
std::string value_in_brief(const Json& value);

// One labelled line for each toolkit, GPU, variable and so on.
std::vector<std::pair<std::string, std::string>> environment_rows(const Environment& machine);

// The header, then the rows, as printable lines with their columns aligned.
std::vector<std::string> aligned_lines(const Table& table);

}  // namespace cuda_doctor

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "report/redaction.h"
#include "report/report.h"
#include "report/text_format.h"
#include "util/files.h"

namespace cuda_doctor {

const std::vector<std::string>& format_names();

// "json" for report.json; nothing for an extension that stands for no format.
std::optional<std::string> format_of_file(const fs::path& file);

// Whether a file that begins with `opening` is one that render() wrote, in any format.
bool is_rendered_report(std::string_view opening);

struct RenderOptions {
  TextStyle text;
  std::optional<Identity> redact;  // whom to leave out of every format but text
};

std::string render(const Report& report, std::string_view format, const RenderOptions& options);

std::string render_github(const Report& report);
std::string render_junit(const Report& report);
std::string render_markdown(const Report& report);
std::string render_sarif(const Report& report);

}  // namespace cuda_doctor

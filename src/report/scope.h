#pragma once

#include <string>
#include <vector>

#include "report/report.h"

// What a `check` did and did not look at, in the few lines that text has without --verbose.
namespace cuda_doctor {

// At most two lines: the toolchain that was used, and what nobody asked for or could provide.
std::vector<std::string> scope_of_check(const Report& report);

bool is_about_probe(const Finding& finding);

// One line for all notes on probes; empty if there are none.
std::string probe_notes_in_brief(const Report& report);

}  // namespace cuda_doctor

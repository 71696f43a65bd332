#pragma once

#include "inspect/inventory.h"
#include "inspect/question.h"
#include "report/report.h"

// The families of rules, each in a file of this folder.
namespace cuda_doctor::binaries {

void judge_kernel_images(const Inventory& inventory, const Question& question, Findings& findings);
void judge_launches(const Inventory& inventory, Findings& findings);
void judge_libraries(const Inventory& inventory, Findings& findings);
void judge_runtimes(const Inventory& inventory, const Question& question, Findings& findings);
void judge_symbols(const Inventory& inventory, Findings& findings);
void judge_host_process(const Inventory& inventory, HostProcess host, Findings& findings);
void note_other_platforms(const Inventory& inventory, Findings& findings);
void note_no_native_code(const Inventory& inventory, Findings& findings);

// Fills the tables, the summary and the `binaries` section.
void add_overview(const Inventory& inventory, const Question& question, Report& report);

}  // namespace cuda_doctor::binaries

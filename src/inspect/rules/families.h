#pragma once

#include "inspect/inventory.h"
#include "inspect/question.h"
#include "report/report.h"

// The families of rules, each in a file of this folder.
namespace cuda_doctor::binaries {

void judge_kernel_images(const Inventory& inventory, const Question& question, Findings& findings);
void judge_launches(const Inventory& inventory, Findings& findings);
void judge_libraries(const Inventory& inventory, Findings& findings);
void judge_symbol_versions(const Inventory& inventory, Findings& findings);
void judge_library_releases(const Inventory& inventory, Findings& findings);
void judge_mixed_versions(const Inventory& inventory, Findings& findings);
void judge_runtime_versions(const Inventory& inventory, Release driver, Findings& findings);
void judge_compression(const Inventory& inventory, const Question& question, Findings& findings);
void judge_lost_kernels(const Inventory& inventory, const Question& question, Findings& findings);
void judge_symbols(const Inventory& inventory, Findings& findings);
void judge_host_process(const Inventory& inventory, HostProcess host, Findings& findings);
void report_unseen_code(const Inventory& inventory, Findings& findings);

// Fills the tables, the summary and the `binaries` section.
void add_overview(const Inventory& inventory, const Question& question, Report& report);

}  // namespace cuda_doctor::binaries

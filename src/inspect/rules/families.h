#pragma once

#include <string>
#include <vector>

#include "inspect/inventory.h"
#include "inspect/question.h"
#include "report/report.h"

// The families of rules, and what they share.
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

std::vector<const Binary*> given_binaries(const Inventory& inventory);

// "a", "a and b", "a, b and 3 more". Repeats are dropped.
std::string list_some(const std::vector<std::string>& items, std::size_t most = 3);

// A demangled function without its return type and parameters: "ns::ramp<double>".
std::string function_name(const std::string& symbol);

// "GLIBC_2.34" as {2, 34}, for ordering; empty if it has no number.
std::vector<int> version_numbers(const std::string& version);

}  // namespace cuda_doctor::binaries

#pragma once

#include "finding/findings.h"
#include "inspect/rules/coverage.h"

namespace cuda_doctor::binaries {

// Says of a GPU or a driver that it is newer than this program's tables.
void note_beyond_tables(const Question& question, Findings& findings);

// These list a file as not checked, and return true, if a verdict on it would be a guess.
bool lies_beyond_tables(const Binary& binary, const std::vector<KernelFate>& fates, int sm,
                        std::optional<Release> driver, Findings& findings);
bool has_ptx_beyond_tables(const Binary& binary, Release driver, Findings& findings);

}  // namespace cuda_doctor::binaries

#pragma once

#include <string>

#include "finding/finding.h"

namespace cuda_doctor {

// Stored baselines hold these, so the recipe can never change. It leaves out what differs between
// two checkouts (folders), what an unrelated edit moves (lines), and what gets rotated (secrets).
std::string fingerprint_of(const Finding& finding, bool with_file);

std::string without_folders(std::string text);

}  // namespace cuda_doctor

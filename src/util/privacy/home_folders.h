#pragma once

#include "util/privacy/private_span.h"

namespace cuda_doctor {

// The NAME in /home/NAME, C:\Users\NAME, and a cluster's /gpfs/users/NAME or /scratch/NAME.
std::vector<PrivateSpan> find_home_owners(std::string_view text);

}  // namespace cuda_doctor

#pragma once

#include <set>
#include <string>

#include "compile/unit_scan.h"

namespace cuda_doctor {

// Keeps a large project's facts small: of a type that agrees, only that it does matters.
void drop_agreeing_layouts(UnitScan& scan);

// Keeps the classes named in `shared`, and those through which a signature may lead to them.
void keep_shared_records(HostFacts& facts, const std::set<std::string>& shared);

}  // namespace cuda_doctor

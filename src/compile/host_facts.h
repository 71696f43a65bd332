#pragma once

#include "binary/object_symbols.h"
#include "compile/ownership.h"
#include "compile/unit_scan.h"

namespace cuda_doctor {

struct HostObject {
  HostTypes types;
  ObjectSymbols symbols;
};

// Goes at the end of the host code, to show whether the compiler described any types.
std::string_view debug_information_witness();

// Throws Error for an object without the witness, which would seem to agree with everything.
HostObject read_host_object(const fs::path& object, SourcePaths& paths);

// The classes and functions of a host object that another file could share.
HostFacts host_facts_of(const HostObject& object, SourcePaths& paths);

}  // namespace cuda_doctor

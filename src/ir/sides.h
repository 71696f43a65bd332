#pragma once

#include "binary/object_symbols.h"
#include "ir/debug_types.h"
#include "layout/host_questions.h"

namespace cuda_doctor::ir {

// The kernels, variables and types of clang's device pass. `source` is its preprocessed text.
DeviceSide device_side_of(const Module& module, std::string_view source);

// The device's names of the kernels and variables that the host pass registers, by the host's.
std::map<std::string_view, std::string_view> registered_names(const Module& module);

// With a root for all that is registered, and for each variable of HostQuestions.
HostTypes host_types_of(const Module& module, const DebugTypes& types);

ObjectSymbols symbols_of(const Module& module);

}  // namespace cuda_doctor::ir

#pragma once

#include "logs/gather/wrapping.h"
#include "logs/signatures.h"

// Programs report optional parts and failed trials in the very words of a fatal error.
namespace cuda_doctor::logs {

// The signature's strength, or less where the passage shows that the program carried on.
Strength strength_in(const Passage& passage, LineKind kind, const Signature& signature);

// Whether a compiler's or linker's error is in a program that a configure step built as a test.
bool is_probe(const Passage& passage);

}  // namespace cuda_doctor::logs

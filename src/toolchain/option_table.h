#pragma once

#include <span>
#include <string_view>

namespace cuda_doctor {

enum class Dialect {
  nvcc,
  host,  // gcc's and clang's
};

enum class Takes {
  nothing,
  value,        // in the next word, or after `=`
  glued_value,  // or straight after the name: `-DA`
  suffix,       // the name is how a family of options begins: `-fdump-`
};

// Bits that say what an option bears on.
enum Trait : unsigned {
  kNotForScan = 1U << 0,  // picks the phase, writes a file, or changes only messages or code
  kNoLink = 1U << 1,      // stops before the link
  kLinker = 1U << 2,
  kArchitecture = 1U << 3,
  kForHost = 1U << 4,       // nvcc hands it, or its value, to the host compiler
  kLayout = 1U << 5,        // known to move members
  kPreprocessor = 1U << 6,  // has had its effect once the source is preprocessed
  kHeaderFolder = 1U << 7,
  kReadsFile = 1U << 8,     // its value names a file that shapes the result
  kHiddenInputs = 1U << 9,  // makes the compiler read files that it does not name
  kOtherCuda = 1U << 10,    // a compiler other than nvcc is asked for device code
  kForcedFile = 1U << 11,   // read with every source, which need not name it
  kToolchain = 1U << 12,    // chooses the toolchain, so the probes take it over from a project
};

struct OptionSpec {
  std::string_view name;
  std::string_view long_name;
  Takes takes = Takes::nothing;
  unsigned traits = 0;
};

// All of nvcc's options; of the host compilers', those that take a value or have a trait.
std::span<const OptionSpec> option_table(Dialect dialect);

}  // namespace cuda_doctor

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "finding/quoted_line.h"

namespace cuda_doctor {

// 52 bits, so that every reader of JSON keeps it. 0 stands for "not known".
using Digest = std::uint64_t;

// What one linker name stands for in one file.
struct SharedBody {
  Digest symbol = 0;
  Digest text = 0;  // of the source, with the constants and aliases that it names
  Digest code = 0;  // of what was compiled; odd for clang's
};

// A function of the project's that a file uses and that the linker may take from another.
struct SharedFunction {
  std::string name;
  Location location;
  std::string arch;       // empty on the host
  bool is_vague = false;  // inline or a template
  std::vector<SharedBody> instances;
};

// A function with C linkage, whose symbol says nothing of its parameters.
struct CSignature {
  std::string name;
  Location location;
  std::vector<std::string> parameters;  // "double*", "int32"; empty for one that is not arithmetic
  bool is_defined = false;
};

// Code that runs only on the host, and that the device's pass compiles differently.
struct ArchRead {
  enum class Kind : std::uint8_t { launch, statement, value };

  Kind kind = Kind::launch;
  std::string subject;  // the kernel, the function or the constant
  std::string function;
  std::string arch;
  QuotedLine use;
  QuotedLine conditional;
  std::string host_value;
  std::string device_value;
  bool sizes_a_launch = false;  // the function launches, and device code reads the value too
};

struct DefinitionFacts {
  bool was_read = false;
  std::vector<SharedFunction> functions;
  std::vector<CSignature> signatures;
  std::vector<ArchRead> arch_reads;
  // Of all definitions, used or not. It tells which host files are worth compiling: see survey.h.
  std::vector<Digest> survey;
  bool has_main = false;
  std::vector<SharedBody> compiled;  // every function's code, where a scan asked for just that
};

void to_json(Json& json, const SharedFunction& function);
void from_json(const Json& json, SharedFunction& function);
void to_json(Json& json, const DefinitionFacts& facts);
void from_json(const Json& json, DefinitionFacts& facts);

}  // namespace cuda_doctor

#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace cuda_doctor::binaries {

enum class FileKind {
  elf,
  pe,
  static_library,
  zip,
  tar,
  compressed,
  fatbin,
  cubin,
  ptx,
  other_platform,
  unknown
};

struct FileIdentity {
  FileKind kind = FileKind::unknown;
  std::string description;     // of a file that cannot be inspected: "a 32-bit ELF file"
  bool is_plain_text = false;  // or empty: it neither holds code nor stands for any
  bool is_linker_script = false;
};

inline constexpr std::size_t kIdentifyingBytes = 1024;

// Tells a file's kind from its first bytes.
FileIdentity identify_file(std::string_view start);

// Whether a file of this name is meant to hold native code: "libops.so.1", "ops.whl".
bool is_named_like_native_code(const std::string& name);

}  // namespace cuda_doctor::binaries

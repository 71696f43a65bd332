#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace cuda_doctor::binaries {

enum class FileKind { elf, static_library, zip, fatbin, cubin, ptx, other_platform, unknown };

struct FileIdentity {
  FileKind kind = FileKind::unknown;
  std::string description;     // of a file that cannot be inspected: "a Windows program or DLL"
  bool is_plain_text = false;  // or empty: it neither holds code nor stands for any
};

inline constexpr std::size_t kIdentifyingBytes = 1024;

// Tells a file's kind from its first bytes.
FileIdentity identify_file(std::string_view start);

}  // namespace cuda_doctor::binaries

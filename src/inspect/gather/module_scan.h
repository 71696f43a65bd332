#pragma once

#include "binary/byte_source.h"
#include "binary/file_kind.h"
#include "inspect/gather/device_code.h"
#include "inspect/inventory.h"

namespace cuda_doctor::binaries {

// A file on disk, without its modules.
Binary binary_on_disk(const fs::path& path, const ByteSource& source);

// Whether the name or the place of a file says that it is one of NVIDIA's libraries.
bool is_nvidia_file(const Binary& binary);

// All of these throw Error.

// An ELF file. Sets `owner.nvidia` if the SONAME says so. Of a file that is not given, only what
// bears on those that load it is read.
Module scan_elf(const ByteSource& source, Binary& owner, Depth depth);

// A Windows program or DLL: its device code, and the DLLs that it needs.
Module scan_pe(const ByteSource& source, Depth depth);

// A .fatbin, .cubin or .ptx file.
Module scan_device_file(const ByteSource& source, FileKind kind, Depth depth);

}  // namespace cuda_doctor::binaries

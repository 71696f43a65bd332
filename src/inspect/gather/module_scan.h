#pragma once

#include "binary/byte_source.h"
#include "binary/file_kind.h"
#include "inspect/inventory.h"

namespace cuda_doctor::binaries {

// All of these throw Error.

// What the loader sees of an ELF file, and no more.
Module scan_linkage(const ByteSource& source);

// An ELF file with its device code and its calls. Sets `owner.nvidia` if the SONAME says so.
Module scan_elf(const ByteSource& source, Binary& owner, bool thorough);

// A .fatbin, .cubin or .ptx file.
Module scan_device_file(const ByteSource& source, FileKind kind, bool thorough);

}  // namespace cuda_doctor::binaries

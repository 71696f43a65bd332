#include "binary/ar_archive.h"
#include "binary/file_kind.h"
#include "binary/loader_cache.h"
#include "binary/packed_archive.h"
#include "binary/pe_file.h"
#include "fuzz_target.h"

void cuda_doctor::binaries::fuzz(std::string_view bytes) {
  const FileKind kind = identify_file(bytes.substr(0, kIdentifyingBytes)).kind;
  if (kind == FileKind::static_library) {
    for (const ArchiveMember& member : read_static_library(ByteSource(bytes))) {
      if (member.content) member.content->read_all("a member");
    }
  } else if (kind == FileKind::zip || kind == FileKind::tar) {
    ArchiveReader archive(ByteSource(bytes), kind);
    while (archive.next_file()) archive.read(4096);
  } else if (kind == FileKind::pe) {
    read_pe_file(ByteSource(bytes));
  } else {
    read_loader_cache(bytes);
  }
}

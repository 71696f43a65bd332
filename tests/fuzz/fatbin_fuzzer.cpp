#include "binary/container_reader.h"
#include "binary/cubin.h"
#include "fuzz_target.h"

void cuda_doctor::binaries::fuzz(std::string_view bytes) {
  static ImageReader reader;
  for (const FatbinContainer& container : read_fatbin_headers(ByteSource(bytes))) {
    // Inputs are too small for read_container() to skim them.
    for (const FatbinEntry& entry : container) {
      reader.open(entry);
      skim_cubin(reader);
    }
    read_container(container, reader, false);
  }
}

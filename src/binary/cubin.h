#pragma once

#include "binary/image_reader.h"
#include "ptx/image_content.h"

namespace cuda_doctor::binaries {

// From the symbol table. Throws Error.
ImageContent read_cubin(const ByteSource& source);

// The kernels alone, from the start of the image. The symbol table can only be found through the
// section headers, which come last; but ptxas puts the sections' names first, and every kernel has
// a section for its parameters. Gives nothing for an image that is laid out otherwise.
std::optional<ImageContent> skim_cubin(ImageReader& reader);

}  // namespace cuda_doctor::binaries

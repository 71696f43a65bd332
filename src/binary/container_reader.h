#pragma once

#include "binary/image_reader.h"
#include "binary/module.h"

namespace cuda_doctor::binaries {

struct ContainerContent {
  Container container;
  std::optional<Release> toolkit;
};

// Finds the kernels of each image. Small images are always unpacked whole. Unless `thorough`, a
// large cubin is only skimmed, and large PTX is taken to hold what the cubin made from it holds.
ContainerContent read_container(const FatbinContainer& entries, ImageReader& reader, bool thorough);

// The images, from their headers. One kernel without a name stands for all that they hold.
ContainerContent outline_container(const FatbinContainer& entries, ImageReader& reader);

// A .cubin or .ptx file, as a container of one image.
ContainerContent read_bare_image(const ByteSource& source, ImageKind kind);

}  // namespace cuda_doctor::binaries

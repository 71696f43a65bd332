#pragma once

#include <optional>
#include <vector>

#include "inspect/inventory.h"

namespace cuda_doctor::binaries {

// What becomes of a kernel on one GPU. From `ptx_too_new` on, it does not run.
enum class Fate {
  native,
  jit,
  link_time,  // LTO-IR: the user's link makes the cubin
  ptx_too_new,
  not_in_image,  // the image that the driver picks lacks it
  no_image,
};

inline bool runs(Fate fate) {
  return fate < Fate::ptx_too_new;
}

bool awaits_device_link(const Module& module);

// LTO-IR cannot be read, and is taken to hold every kernel of its container.
bool image_holds(const DeviceImage& image, std::size_t kernel);

struct ImageChoice {
  Fate fate = Fate::no_image;
  const DeviceImage* image = nullptr;
};

// The driver takes the closest cubin and otherwise the closest PTX, whatever kernels they hold.
ImageChoice choose_image(const Container& container, int sm, std::optional<Release> driver,
                         bool can_still_link);

struct KernelFate {
  const Module* module;
  const Container* container;
  const Kernel* kernel;
  Fate fate;
  const DeviceImage* image;
};

// Every kernel that host code can launch, in the file's order.
std::vector<KernelFate> assess_kernels(const Binary& binary, int sm, std::optional<Release> driver);

}  // namespace cuda_doctor::binaries

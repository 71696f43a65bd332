#pragma once

#include <functional>
#include <string_view>

#include "kernels/launch/gimple.h"
#include "kernels/launch/host_launch.h"

namespace cuda_doctor {

// Finds the launches in gcc's dump of host code that has markers: `asm` statements with these texts
// and inputs.
//
//   @launch    site, the grid's x y z, the block's x y z, shared bytes
//   @scalar    parameter, value
//   @bytes     parameter, offset, a word of a class as a pointer, then maybe each of its bytes
//   @kernel S  ends a launch of the kernel with the device's symbol S
//   @target    the kernel's address; also ends a launch
//   @end       comes after the call of a kernel, inlined or not
//   @variable  the address of a device variable's stand-in
//
// Takes any text, and leaves `sites` empty.
HostLaunches read_launch_dump(std::string_view dump);

namespace gimple {

using BodyReader = std::function<Function(std::string_view body)>;

// The same for any compiler's code in which a marker's text stands in quotes.
HostLaunches find_launches(const Symbols& symbols, const BodyReader& read_body);

}  // namespace gimple

}  // namespace cuda_doctor

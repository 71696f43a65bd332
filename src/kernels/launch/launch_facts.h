#pragma once

#include <string>
#include <vector>

#include "finding/quoted_line.h"
#include "kernels/launch/host_launch.h"

namespace cuda_doctor {

// What one launch, or one kernel, does wrong for one architecture. The rest of the program may
// still excuse it.
struct LaunchFault {
  enum class Kind : std::uint8_t {
    size,  // `part` is 0, or over `limit`
    threads,
    launch_bounds,
    registers,
    static_shared,
    shared_over_gpu,
    shared_without_opt_in,
    host_pointer,
  };

  Kind kind = Kind::size;
  std::string symbol;
  std::string kernel;  // for people
  QuotedLine launch;
  std::string function;  // that holds the launch once wrappers are inlined
  QuotedLine in_kernel;
  std::string arch;             // empty if it makes no difference
  bool fits_other_gpu = false;  // so a program that asks which it has may avoid the fault

  std::string part;  // "grid.y"
  std::int64_t amount = 0;
  std::int64_t limit = 0;
  ptx::Dim3 block;
  std::int64_t static_bytes = 0;  // of `amount`

  bool limit_was_tried = false;  // -maxrregcount brought the registers down to `limit`
  bool is_addressed = false;     // its file takes the kernel's address
  bool is_public = false;        // other files can name the kernel
  HostPointer pointer;
  bool writes = false;
};

struct BarrierFault {
  std::string kernel;  // for people
  QuotedLine launch;
  SyncFault fault;
};

// What a file's own code does that bears on the launches of every file.
struct HostHabits {
  bool opts_in = false;  // to more shared memory, for kernels that are not known
  bool registers_memory = false;
  bool replaces_new = false;
  bool asks_device = false;  // it may ask which GPU there is
};

struct LaunchFacts {
  HostHabits habits;
  bool stands_alone = false;         // the file is a whole program
  std::vector<SharedOptIn> opt_ins;  // for kernels that other files can name
  std::vector<LaunchFault> faults;
  std::vector<BarrierFault> barrier_faults;
  SyncTally launches;  // decided: the kernel and the size of the block are known
  SyncTally barriers;  // with the operations of a warp
};

// Calls `edit` on each place that a fault names.
template <class Edit>
void edit_places(SyncFault& fault, const Edit& edit) {
  for (auto* place : {&fault.place, &fault.condition, &fault.other_place}) {
    if (*place) edit(**place);
  }
  for (Location& place : fault.calls) edit(place);
  for (Location& place : fault.premises.conditions) edit(place);
}

}  // namespace cuda_doctor

#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string_view>

#include "finding/finding.h"
#include "kernels/sync/decoder.h"
#include "kernels/sync/routine.h"

namespace cuda_doctor::lockstep {

// The routines of a module, each made when a kernel first reaches it.
class Program {
 public:
  Program(const ptx::Module& module, const std::function<bool(std::string_view)>& is_toolkit_file);

  Routine& routine_of(const ptx::Function& function);

  // Where the operation is in the user's files, then the calls that it was inlined for.
  std::vector<Location> users_places(const Routine& routine, int place) const;

  const ptx::Module& module() const { return module_; }

 private:
  Routine& enlist(const ptx::Function& function);
  void read(Routine& routine);
  void link_calls(Routine& routine, const ptx::Body& body);
  Effects pointer_effects();

  const ptx::Module& module_;
  Decoder decoder_;
  std::map<int, std::string> users_files_;
  std::map<const ptx::Function*, Routine> routines_;
  std::vector<Routine*> fresh_;  // whose effects are not known yet
  std::optional<Effects> pointer_effects_;
};

// The routine, and all that it may call by name.
std::vector<const Routine*> routines_reached(const Routine& start);

}  // namespace cuda_doctor::lockstep

#pragma once

#include <map>
#include <set>

#include "kernels/launch/gimple.h"
#include "kernels/launch/host_launch.h"

namespace cuda_doctor::gimple {

// Stands around the elements of a std::vector that has the standard allocator.
inline constexpr std::string_view kVectorMarker = "__cuda_doctor_vector";
inline constexpr std::string_view kKernelMarker = "@kernel ";

// The device's symbol if this is the body of the host's function for a kernel, or else nothing.
std::string_view kernel_marked_in(std::string_view body);

// Where the values of one function come from and where they go.
class DataFlow {
 public:
  // Both must outlive this.
  DataFlow(const Function& function, const Symbols& symbols);

  // Nothing for a parameter, a constant, or a variable in memory.
  const Statement* definition_of(std::string_view operand) const;

  // The operand that this one is a copy or a cast of.
  std::string_view original_of(std::string_view operand) const;

  // Nothing unless every way leads to host memory or to a null pointer.
  std::optional<HostPointer> host_pointer(std::string_view operand) const;

  // `names`, and all that are computed from them or that they are stored in.
  std::set<std::string_view> spread(std::set<std::string_view> names) const;

 private:
  // `holder` is the name under which the memory first shows.
  struct Origin {
    HostMemory memory;
    Base holder;
  };

  bool trace(std::string_view operand, std::set<std::string_view>& seen,
             std::vector<Origin>& origins) const;
  void trace_vector(std::string_view elements, std::vector<Origin>& origins) const;
  bool trace_call(const Statement& call, std::vector<Origin>& origins) const;
  bool escapes(const Origin& origin) const;

  const Function& function_;
  const Symbols& symbols_;
  std::map<std::string_view, const Statement*> definitions_;
  std::multimap<std::string_view, std::string_view> flows_;
};

}  // namespace cuda_doctor::gimple

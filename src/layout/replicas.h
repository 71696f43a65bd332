#pragma once

#include <map>
#include <optional>
#include <string>

#include "layout/lowered.h"
#include "layout/measurement.h"
#include "layout/members.h"

namespace cuda_doctor {

// Nothing can name a closure, or a template instantiated with one. A struct that is lowered to the
// same C has the same layout in generated code, and is measured in its place.
class Replicas {
 public:
  Replicas(const LoweredSource& source, Measurement& measurement)
      : source_(source), measurement_(measurement) {}

  // Empty for a class with a virtual base, or with a part whose tail padding is reused.
  const std::string& alias_of(int record);

  // Such as `base3.member1`, for a member of a class that has an alias.
  std::string path_to(const FlatMember& member) const;

 private:
  std::optional<std::string> definition_of(int record);
  std::string type_of(const TypeUse& type, bool is_base);

  const LoweredSource& source_;
  Measurement& measurement_;
  std::map<int, std::string> aliases_;
  std::map<const Field*, std::string> member_names_;
};

}  // namespace cuda_doctor

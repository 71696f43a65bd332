#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "layout/lowered.h"
#include "layout/stub.h"

namespace cuda_doctor {

// What one architecture's front end made of a file.
struct DeviceSide {
  LoweredSource lowered;
  Stub stub;
};

// Declarations that stand in for nvcc's stub at the end of the host code. Each gives a name to the
// host's type of one kernel, variable or cast, so that the debug information can be entered there.
class HostQuestions {
 public:
  static constexpr std::string_view kPrefix = "__cuda_doctor_";
  // Where a compiler places the lines that may be given up.
  static constexpr std::string_view kOptionalFile = "cuda-doctor-optional";

  // `with_constants` also asks for alignments, and for offsets within virtual bases.
  void add(const DeviceSide& device, bool with_constants);

  std::string source() const;

  // Gives up the optional lines that the errors point at. False if they point at none.
  bool drop_rejected_lines(std::string_view compiler_output);
  void drop_optional_lines();

  static std::string root_name(std::string_view device_name);
  static std::string cast_name(std::string_view tag);
  static std::string alignment_name(std::string_view tag);
  static std::string offset_name(std::string_view tag, std::string_view member);

 private:
  using Visits = std::set<std::pair<int, bool>>;

  void add_roots(const Stub& stub);
  void add_use(const LoweredSource& source, int record, bool by_own_code);
  void instantiate_targets(const LoweredSource& source, const TypeUse& type, bool by_own_code,
                           Visits& seen);
  void add_constants(const LoweredSource& source, int record);

  std::vector<std::string> typedefs_;
  std::map<std::string, std::size_t> typedef_index_;
  std::map<std::string, std::string> required_;
  std::map<std::string, std::string> optional_;
};

}  // namespace cuda_doctor

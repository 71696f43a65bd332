#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "layout/layout.h"
#include "layout/measurement.h"
#include "layout/pairing.h"

namespace cuda_doctor {

enum class Thoroughness {
  doubtful_types,  // a plain type that comes out like the host's is not measured
  every_type,
  every_type_in_full,  // with alignments and virtual bases
};

// Where the host's graph has a crossing type.
struct HostClass {
  std::size_t type = 0;  // index into Comparison::types
  int record = kNoRecord;
  std::vector<Field> captures;  // of a closure: its wrapper's members, under their own names
};

struct Comparison {
  std::vector<CrossingType> types;
  std::vector<std::string> kernels;
  std::vector<std::string> host_only_kernels;
  std::vector<NotChecked> gaps;
  std::vector<HostClass> classes;
};

// Compiles the measuring code after the file's own and returns the PTX; or nothing, and why.
using MeasuringCompiler = std::function<std::optional<std::string>(Measurement&, std::string& why)>;

// Only the kernels.
Comparison list_kernels(const HostTypes& host, DeviceSide& device,
                        const std::vector<LambdaSite>& sites);

// Compares every type that crosses between the host and one architecture.
Comparison compare_sides(const HostTypes& host, DeviceSide& device,
                         const std::vector<LambdaSite>& sites, Thoroughness thoroughness,
                         const MeasuringCompiler& compile);

}  // namespace cuda_doctor

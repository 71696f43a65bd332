#pragma once

#include <vector>

#include "project/project.h"

namespace cuda_doctor {

// Two definitions of one function, in files that are linked together, whose texts differ.
struct BodyDifference {
  enum class Code { not_compared, same, different };

  const ProjectUnit* unit = nullptr;
  const SharedFunction* function = nullptr;
  const ProjectUnit* other_unit = nullptr;  // not a CUDA file, if only one is
  const SharedFunction* other_function = nullptr;
  Code code = Code::not_compared;
};

// One for each pair of texts. They keep to as few files as they can.
std::vector<BodyDifference> body_differences(const Project& project);

// A C function that one file defines, and another declares with other parameters.
struct SignatureDifference {
  const ProjectUnit* unit = nullptr;
  const CSignature* signature = nullptr;
  const ProjectUnit* other_unit = nullptr;
  const CSignature* other_signature = nullptr;
  std::size_t parameter = 0;
};

std::vector<SignatureDifference> signature_differences(const Project& project);

}  // namespace cuda_doctor

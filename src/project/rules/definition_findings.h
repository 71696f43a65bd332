#pragma once

#include <functional>

#include "finding/findings.h"
#include "project/rules/body_differences.h"
#include "project/rules/cause_words.h"

namespace cuda_doctor {

// What further compiles show. A merge of shards has no compilers, and leaves these empty.
struct DefinitionCauses {
  std::function<LayoutCause(const BodyDifference&)> of_body;
  std::function<LayoutCause(const SignatureDifference&)> of_signature;
};

void judge_definitions(const Project& project, const DefinitionCauses& causes, Findings& findings);

}  // namespace cuda_doctor

#pragma once

#include <set>
#include <vector>

#include "definitions/text_digests.h"

namespace cuda_doctor {

// One entry for each class, inline function and C function that the file could share, whether it
// uses them or not. It takes no compile.
std::vector<Digest> survey_of(const Outline& outline, TextDigests& digests, bool is_c);

struct SurveyedFile {
  const std::vector<Digest>* survey = nullptr;
  Digest layout_flags = 0;  // equal for files that lay out one text alike
};

// The indexes of the files that give some name another meaning than another of them does.
std::set<std::size_t> files_in_dispute(const std::vector<SurveyedFile>& files);

std::vector<CSignature> c_signatures_of(const Outline& outline, bool is_c);

}  // namespace cuda_doctor

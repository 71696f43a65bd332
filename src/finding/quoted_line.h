#pragma once

#include <string>
#include <string_view>

#include "finding/finding.h"

namespace cuda_doctor {

struct QuotedLine {
  Location place;  // without a file if it is not known
  std::string text;
};

// For a finding's details: the label, the file's name, the line's number and its text.
std::string quoted(std::string_view label, const QuotedLine& line);

void to_json(Json& json, const QuotedLine& line);
void from_json(const Json& json, QuotedLine& line);

}  // namespace cuda_doctor

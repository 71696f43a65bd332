#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "layout/layout.h"

namespace cuda_doctor {

// The type's name, or `lambda at FILE:LINE`.
std::string subject_of(const CrossingType& type);

// An error with both layouts as evidence. It has no cause or fix yet.
Finding layout_mismatch_finding(const CrossingType& type);

// {"size", "offsets"}; a bit-field is under "bit_offsets" instead.
Json layout_evidence(const Layout& layout);

std::vector<std::string> side_by_side(std::string_view left_title, const Layout& left,
                                      std::string_view right_title, const Layout& right,
                                      std::string_view marked_member);

// "is 8 bytes on the host and 24 on the device", given "on the host" and "on the device".
std::string describe_difference(const Layout& left, std::string_view left_place,
                                const Layout& right, std::string_view right_place,
                                const std::string& member);

}  // namespace cuda_doctor

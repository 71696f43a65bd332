#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "layout/layout.h"

namespace cuda_doctor {

// The rules that clang is asked to lay classes out by.
enum class Abi {
  this_machine,
  msvc,
  windows_device,  // MinGW's: Itanium's rules, with Windows' scalars and bit-fields
};

// What makes clang compile for `abi` on Windows of so many bits.
std::vector<std::string> target_flags(Abi abi, int bits);

// Prints the layout of each class whose size the source needs.
std::vector<std::string> record_dump_command(const std::string& clang, Abi abi, int bits,
                                             const std::vector<std::string>& arguments);

// What that printed, in order. It does not give the members' sizes.
std::vector<std::pair<std::string, Layout>> read_record_layouts(std::string_view dump);

}  // namespace cuda_doctor

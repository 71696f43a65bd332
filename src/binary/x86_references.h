#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace cuda_doctor::binaries {

// An x86-64 instruction that names an address by its distance from the next instruction.
struct CodeReference {
  std::size_t start = 0;  // of its opcode
  bool is_call = false;   // or a jump; otherwise it takes the address, or loads from it
};

// The instruction whose distance is the four bytes at `distance_at`, if they are one.
std::optional<CodeReference> reference_at(std::string_view code, std::size_t distance_at);

// Where the PLT stub starts that ends in such a jump. Linkers put different instructions before it.
std::size_t plt_stub_start(std::string_view code, const CodeReference& jump);

}  // namespace cuda_doctor::binaries

#pragma once

#include <capstone/capstone.h>

#include <string_view>
#include <vector>

namespace cuda_doctor::binaries {

// Capstone, for x86-64. It is far slower than a search for bytes, so filter before asking.
class X86Decoder {
 public:
  // Making one costs as much as decoding a call's arguments.
  static X86Decoder& of_this_thread();

  ~X86Decoder();
  X86Decoder(const X86Decoder&) = delete;
  X86Decoder& operator=(const X86Decoder&) = delete;

  // The instruction at `offset`, which is its address too; valid until the next call. Null if the
  // bytes are none, or if it would pass the end of `code`.
  const cs_insn* decode(std::string_view code, std::size_t offset);

  // These are about the instruction that was decoded last.
  bool is_in(cs_group_type group) const;
  std::vector<x86_reg> written_registers() const;

 private:
  X86Decoder();

  csh handle_ = 0;
  cs_insn* instruction_ = nullptr;
};

}  // namespace cuda_doctor::binaries

#include "binary/x86_decoder.h"

#include <span>

#include "util/error.h"

namespace cuda_doctor::binaries {

X86Decoder& X86Decoder::of_this_thread() {
  thread_local X86Decoder decoder;
  return decoder;
}

X86Decoder::X86Decoder() {
  if (const cs_err status = cs_open(CS_ARCH_X86, CS_MODE_64, &handle_); status != CS_ERR_OK) {
    throw Error("Capstone cannot decode x86-64 code: {}", cs_strerror(status));
  }
  cs_option(handle_, CS_OPT_DETAIL, CS_OPT_ON);
  instruction_ = cs_malloc(handle_);
}

X86Decoder::~X86Decoder() {
  cs_free(instruction_, 1);
  cs_close(&handle_);
}

const cs_insn* X86Decoder::decode(std::string_view code, std::size_t offset) {
  code.remove_prefix(offset);
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(code.data());
  std::size_t size = code.size();
  std::uint64_t address = offset;
  return cs_disasm_iter(handle_, &bytes, &size, &address, instruction_) ? instruction_ : nullptr;
}

bool X86Decoder::is_in(cs_group_type group) const {
  return cs_insn_group(handle_, instruction_, group);
}

std::vector<x86_reg> X86Decoder::written_registers() const {
  cs_regs read;
  cs_regs written;
  std::uint8_t read_count = 0;
  std::uint8_t written_count = 0;
  cs_regs_access(handle_, instruction_, read, &read_count, written, &written_count);
  std::vector<x86_reg> registers;
  for (const auto id : std::span(written, written_count)) registers.push_back(x86_reg(id));
  return registers;
}

}  // namespace cuda_doctor::binaries

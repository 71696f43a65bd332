#include <doctest/doctest.h>
#include <rapidcheck.h>

#include "binary/builders.h"
#include "binary/x86_arguments.h"
#include "binary/x86_references.h"

namespace cuda_doctor::binaries::x86_tests {

using namespace std::string_literals;

// Adds one instruction to `code`, and does to `arguments` what it does.
void add_instruction(std::string& code, CallArguments& arguments) {
  constexpr int kRegisters[] = {7, 6, 2, 1, 8, 9};
  const int index = *rc::gen::inRange(0, 6);
  const bool high = kRegisters[index] >= 8;
  const int low = kRegisters[index] & 7;
  const auto value = *rc::gen::oneOf(rc::gen::just(0), rc::gen::arbitrary<std::int32_t>());
  const std::string rex = high ? "A" : "";
  const std::string wide = high ? "I" : "H";
  const std::string constant = builders::bytes_of(value);
  const std::optional<std::int64_t> unknown;
  const std::vector<std::pair<std::string, std::optional<std::int64_t>>> choices = {
      {rex + char(0xb8 + low) + constant, value},                                    // mov
      {wide + '\xc7' + char(0xc0 + low) + constant, value},                          // mov
      {wide + char(0xb8 + low) + builders::bytes_of(std::int64_t{value}), value},    // movabs
      {(high ? "E\x31"s : "\x31"s) + char(0xc0 + 9 * low), 0},                       // xor
      {'\x66' + rex + char(0xb8 + low) + constant.substr(0, 2), unknown},            // 16 bits
      {wide + '\x89' + char(0xd8 + low), unknown},                                   // from rbx
      {wide + '\xff' + char(0xc0 + low), unknown},                                   // inc
      {wide + char(0x90 + low), unknown},                                            // xchg
      {rex + char(0x58 + low), unknown},                                             // pop
      {(high ? "\xc4\xc1\x79\x7e"s : "\xc5\xf9\x7e"s) + char(0xc0 + low), unknown},  // vmovd
      {rex + char(0x50 + low), arguments[index]},                                    // push
      {wide + '\x81' + char(0xf8 + low) + constant, arguments[index]},               // cmp
      {"\xc5\xfc\x11\x44\x24\x20", arguments[index]}};                               // vmovups
  const auto choice = *rc::gen::elementOf(choices);
  code += choice.first;
  arguments[index] = choice.second;
}

TEST_CASE("each argument has the constant that straight-line code gave it last") {
  CHECK(rc::check([] {
    std::string code;
    CallArguments expected;
    for (int count = *rc::gen::inRange(0, 10); count > 0; --count) add_instruction(code, expected);
    RC_ASSERT(constant_arguments(code) == expected);
    if (expected[5] == 0) RC_ASSERT(may_zero_sixth_argument(code));
  }));
}

TEST_CASE("an argument is a constant only if nothing can change it before the call") {
  const std::string set_edi = "\xbf\x0b\0\0\0"s;
  CHECK(constant_arguments(set_edi + "\x48\x8d\x74\x24\x10")[0] == 11);  // lea rsi
  CHECK_FALSE(constant_arguments(set_edi + "\xe8\x10\x20\0\0"s)[0]);     // another call
  CHECK_FALSE(constant_arguments(set_edi + "\xeb\x40")[0]);              // a jump away
  CHECK_FALSE(constant_arguments(set_edi + "\xf3\x48\xab")[0]);          // rep stos
  CHECK_FALSE(constant_arguments(set_edi + "\xf0\x0f\xc1\x38")[0]);      // lock xadd
  CHECK_FALSE(constant_arguments("\x74\x05" + set_edi)[0]);              // a jump past it
  CHECK_FALSE(constant_arguments("\x31\xd2\x48\xf7\xe3")[2]);            // mul writes rdx
  CHECK_FALSE(constant_arguments("\x31\xd2\x48\x99")[2]);                // and so does cqo
  CHECK_FALSE(constant_arguments("\x31\xc9\x0f\x05")[3]);                // syscall writes rcx
}

TEST_CASE("a distance is a call, an address or neither") {
  const auto use_after = [](const std::string& opcode) {
    return reference_at("\x90\x90" + opcode + "\1\2\3\4", 2 + opcode.size());
  };
  for (const std::string opcode : {"\xe8", "\xe9", "\xff\x15", "\xff\x25", "\x0f\x85"}) {
    const CodeReference call = use_after(opcode).value_or(CodeReference());
    CHECK((call.start == 2 && call.is_call));
  }
  for (const std::string opcode : {"\x8d\x3d", "\x8b\x05"}) {
    const CodeReference load = use_after(opcode).value_or(CodeReference());
    CHECK((load.start == 2 && !load.is_call));
  }
  for (const std::string opcode : {"\xb8", "\x89\x05", "\xff\x90"}) CHECK_FALSE(use_after(opcode));
}

TEST_CASE("a PLT stub starts at what each linker puts before its jump") {
  const std::string endbr = "\xf3\x0f\x1e\xfa";
  for (const std::string& opening :
       {""s, "\xf2"s, endbr, endbr + "\xf2", endbr + "\x41\xbb\7\0\0\0"s}) {
    for (const std::string& earlier :
         {"\x68\1\0\0\0\xe9\xd0\xff\xff\xff"s, "\x66\x0f\x1f\x44\0\0"s, "\x66\x90"s}) {
      const std::string code = earlier + opening + "\xff\x25\1\2\3\4";
      CHECK(plt_stub_start(code, {earlier.size() + opening.size()}) == earlier.size());
    }
  }
}

}  // namespace cuda_doctor::binaries::x86_tests

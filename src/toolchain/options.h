#pragma once

#include <string>
#include <vector>

#include "toolchain/compile_command.h"
#include "toolchain/option_table.h"

namespace cuda_doctor {

struct Option {
  std::string name;  // as the table has it, or the whole of an unknown one; empty for an input
  std::string value;
  Words words;  // as written
  unsigned traits = 0;

  bool is(unsigned any_trait) const { return (traits & any_trait) != 0; }
  bool is_input() const { return name.empty(); }
};

// Every word ends up in one option, in order. No file is read.
std::vector<Option> parse_options(Dialect dialect, const Words& words);

Words words_of(const std::vector<Option>& options);

// The parts of nvcc's list values: commas part them, except after a backslash or in double quotes.
Words list_items(const std::string& value);

// What one of nvcc's options hands to the host compiler.
Words host_words_of(const Option& option);

// The option by which nvcc hands on one word as it is.
std::string for_host_compiler(const std::string& word);

}  // namespace cuda_doctor

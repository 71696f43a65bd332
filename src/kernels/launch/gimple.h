#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "ptx/control_flow.h"

// Reads what gcc writes for -fdump-ipa-remove_symbols-asmname-blocks: a symbol table, then the
// functions that outlive the early optimiser. Every view points into that text.
namespace cuda_doctor::gimple {

using Names = std::vector<std::string_view>;

struct Symbol {
  bool is_function = false;
  bool is_defined = false;
  bool is_public = false;
  bool is_address_taken = false;
  Names callees;
  std::string_view body;  // for read_function()
};

// By the linker's names.
using Symbols = std::map<std::string_view, Symbol>;

// Takes any text. Nothing if it has no symbol table, or its bodies do not match that.
std::optional<Symbols> read_symbols(std::string_view dump);

struct Statement {
  enum class Kind : std::uint8_t {
    assignment,  // result = text
    phi,         // result = one of operands
    call,        // result, if any, = text(operands)
    assembly,    // `text` is its template and `operands` are its inputs
    condition,   // an `if` compares two operands; a `switch` has its value, then its labels
    returns,     // text
  };

  Kind kind = Kind::assignment;
  std::string_view result;
  std::string_view text;
  Names operands;
};

struct Function {
  std::vector<std::vector<Statement>> blocks;
  ptx::Graph successors;
  std::vector<int> returning;  // blocks; the others without successors throw or end the program
  Names variables;             // as declared at its top
};

// Takes any text. Statements of other kinds are left out.
Function read_function(std::string_view body);

// Of "-5", "18446744073709551615" or the address "8B".
std::optional<std::int64_t> number_of(std::string_view operand);

// What a place in memory lies in, or is reached through.
struct Base {
  std::string_view name;
  bool is_pointer = false;
};

// "s" of "s.a[2]" or "MEM[(int *)&s + 4B]"; the pointer "p_1" of "*p_1" or "p_1->a".
Base base_of(std::string_view place);

// The variables and temporaries that an expression names, and maybe some of its types.
Names names_in(std::string_view expression);

}  // namespace cuda_doctor::gimple

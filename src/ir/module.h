#pragma once

#include <map>
#include <string>
#include <unordered_map>

#include "finding/finding.h"
#include "ir/syntax.h"

// Reads LLVM IR in the text form of clang 14 and later.
namespace cuda_doctor::ir {

struct Instruction {
  std::string_view text;
  std::string_view result;  // "%5"
  std::string_view opcode;
  std::string_view callee;  // "@f", "%5" or "asm"
  std::string_view call;    // from the callee to the end of its arguments
  Pieces operands;          // with their types; of a call, the arguments
  std::string_view place;   // "!12"

  // Empty unless it calls a function by its name.
  std::string_view function() const { return callee.starts_with('@') ? name_at_start(callee) : ""; }
  // Empty if there is no such operand.
  std::string_view value(std::size_t index) const;
};

struct Block {
  std::string_view label;
  std::vector<Instruction> instructions;
};

// A debug record comes as a call of `@llvm.dbg.declare`, as older versions write it.
std::vector<Block> read_blocks(std::string_view body);

// A function or a variable.
struct Global {
  std::string_view head;  // its first line
  std::string_view body;
  std::string_view debug;  // "!12"
  bool is_function = false;
  bool is_defined = false;
  bool is_internal = false;
  bool is_strong = false;  // defined for other files, and not inline or a template
};

// One piece of metadata: `!DIFile(filename: "a.cu")`, or the list `!{!1, !2}`.
struct Node {
  std::string_view kind;  // "DIFile"
  Pieces items;

  // Empty if it has no such field.
  std::string_view operator[](std::string_view field) const;
  std::int64_t number(std::string_view field) const {
    return integer_of((*this)[field]).value_or(0);
  }
  std::string text(std::string_view field) const;
};

struct Module {
  std::string_view text;
  std::map<std::string_view, Global> globals;
  std::unordered_map<std::string_view, Node> nodes;  // by "!12"
  Pieces node_order;

  // An empty one for an unknown id.
  const Node& node(std::string_view id) const;
  // Of a node with a line, and with a file of its own or in its scope.
  Location place_of(std::string_view id) const;
};

// Takes any text, into which every view points.
Module read_module(std::string_view text);

}  // namespace cuda_doctor::ir

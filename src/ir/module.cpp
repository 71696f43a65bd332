#include "ir/module.h"

#include <algorithm>
#include <charconv>

#include "util/files.h"
#include "util/text.h"

namespace cuda_doctor::ir {
namespace {

constexpr std::size_t kAbsent = std::string_view::npos;

std::string_view take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find(' '));
  text.remove_prefix(std::min(text.size(), word.size() + 1));
  return word;
}

std::string_view debug_attachment(std::string_view line) {
  const std::size_t at = line.rfind(" !dbg ");
  return at == kAbsent ? "" : name_at_start(line.substr(at + 6));
}

// The arguments are the first parentheses that touch a value, or the constraints of an `asm`.
void read_call(std::string_view text, Instruction& call) {
  for (std::size_t open = 0; (open = text.find_first_of("(\"", open)) != kAbsent; ++open) {
    if (text[open] == '"') {
      open = std::min(text.find('"', open + 1), text.size());
      continue;
    }
    const std::string_view callee = value_of(text.substr(0, open));
    const std::size_t close = end_of_brackets(text, open);
    if (!callee.empty() && contains("@%\"", callee.substr(0, 1))) {
      call.callee = callee[0] == '"' ? "asm" : callee;
      call.call = text.substr(open - callee.size(), close + 1 - open + callee.size());
      call.operands = split_list(text.substr(open + 1, close - open - 1));
      return;
    }
    open = close;
  }
}

Instruction read_instruction(std::string_view text) {
  Instruction instruction{.text = text, .place = debug_attachment(text)};
  text = trim(text);
  if (const std::size_t equals = text.find(" = "); text.starts_with('%') && equals != kAbsent) {
    instruction.result = text.substr(0, equals);
    text.remove_prefix(equals + 3);
  }
  if (text.starts_with("#dbg_declare(")) {
    instruction.opcode = "call";
    instruction.callee = "@llvm.dbg.declare";
    instruction.operands = split_list(text.substr(text.find('(') + 1));
    return instruction;
  }
  instruction.opcode = take_word(text);
  if (instruction.opcode.ends_with("tail")) instruction.opcode = take_word(text);
  if (instruction.opcode == "call" || instruction.opcode == "invoke") {
    read_call(text, instruction);
  } else {
    instruction.operands = split_list(text);
    std::erase_if(instruction.operands, [](std::string_view operand) {
      return operand.empty() || operand.starts_with('!') || operand.starts_with("align ");
    });
  }
  return instruction;
}

Global global_of(std::string_view line, bool is_function) {
  const std::string_view linkage = line.substr(0, is_function ? line.find('@') : line.find(','));
  const auto has = [&](std::string_view word) { return contains(linkage, word); };
  Global global{.head = line, .debug = debug_attachment(line), .is_function = is_function};
  global.is_defined = !line.starts_with("declare ") && !has(" external ") && !has(" extern_weak ");
  global.is_internal = has(" internal ") || has(" private ");
  global.is_strong = global.is_defined && !global.is_internal && !has(" linkonce") &&
                     !has(" weak") && !has(" available_externally ");
  return global;
}

Node node_of(std::string_view text) {
  if (text.starts_with("distinct ")) take_word(text);
  const std::size_t open = text.find_first_of("({");
  if (open == kAbsent || open == 0) return {};
  return {text.substr(1, open - 1), split_list(text.substr(open + 1, text.size() - open - 2))};
}

}  // namespace

std::string_view Instruction::value(std::size_t index) const {
  if (index >= operands.size()) return "";
  std::string_view operand = operands[index];
  // A cast ends in its new type.
  if (const std::size_t to = operand.rfind(" to ");
      to != kAbsent && !operand.ends_with(')') && callee.empty())
    operand = operand.substr(0, to);
  return value_of(operand);
}

std::vector<Block> read_blocks(std::string_view body) {
  std::vector<Block> blocks;
  const Pieces lines = split_lines(body);
  const auto continues = [](std::string_view line) {
    return line.starts_with("  ]") || (line.starts_with("    ") && !line.starts_with("    #"));
  };
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const std::string_view line = lines[index];
    if (line.empty()) continue;
    if (!line.starts_with(' ')) {
      blocks.push_back({name_at_start(line)});
      continue;
    }
    while (index + 1 < lines.size() && continues(lines[index + 1])) ++index;
    if (blocks.empty()) blocks.emplace_back();
    blocks.back().instructions.push_back(read_instruction({line.begin(), lines[index].end()}));
  }
  return blocks;
}

std::string_view Node::operator[](std::string_view field) const {
  for (const std::string_view item : items) {
    if (item.starts_with(field) && item.substr(field.size()).starts_with(": "))
      return item.substr(field.size() + 2);
  }
  return "";
}

std::string Node::text(std::string_view field) const {
  const std::string_view escaped = quoted_in((*this)[field]);
  std::string plain;
  for (std::size_t at = 0; at < escaped.size(); ++at) {
    auto letter = static_cast<unsigned char>(escaped[at]);
    if (letter == '\\') {
      const std::string_view code = escaped.substr(at + 1, 2);
      at += std::from_chars(code.data(), code.data() + code.size(), letter, 16).ec == std::errc()
                ? 2
                : 1;
    }
    plain += static_cast<char>(letter);
  }
  return plain;
}

const Node& Module::node(std::string_view id) const {
  static const Node kNothing;
  const auto found = nodes.find(id);
  return found == nodes.end() ? kNothing : found->second;
}

Location Module::place_of(std::string_view id) const {
  const Node& placed = node(id);
  const Node& file = node((placed["file"].empty() ? node(placed["scope"]) : placed)["file"]);
  return {fs::path(file.text("directory")) / file.text("filename"),
          static_cast<int>(placed.number("line"))};
}

Module read_module(std::string_view text) {
  Module module{text};
  Global* open = nullptr;
  for (const std::string_view line : split_lines(text)) {
    const std::size_t equals = open == nullptr ? line.find(" = ") : kAbsent;
    if (open != nullptr) {
      if (line != "}") continue;
      open->body = {open->head.end(), line.begin()};
      open = nullptr;
    } else if ((line.starts_with("define ") || line.starts_with("declare ")) &&
               contains(line, "@")) {
      Global& function = module.globals[name_at_start(line.substr(line.find('@')))] =
          global_of(line, true);
      if (function.is_defined) open = &function;
    } else if (line.starts_with('@')) {
      module.globals[name_at_start(line)] = global_of(line, false);
    } else if (line.starts_with('!') && equals != kAbsent) {
      module.nodes[module.node_order.emplace_back(line.substr(0, equals))] =
          node_of(line.substr(equals + 3));
    }
  }
  return module;
}

}  // namespace cuda_doctor::ir

#include "ir/ptx_input.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "ir/edits.h"
#include "util/text.h"

namespace cuda_doctor::ir {
namespace {

// LLVM calls a class packed if its tail padding can be reused, as a closure's can, and copies such
// a parameter byte by byte. That would hide the pointers in it.
std::string with_aligned_parameters(std::string_view code) {
  static const RE2 kPadded(R"((?m)^(%.*) = type <(\{ .*, \[[1-7] x i8\] \})>$)", RE2::Latin1);
  std::string aligned(code);
  re2::StringPiece rest(code.data(), std::min(code.find("\ndefine "), code.size()));
  for (std::string name, members; RE2::FindAndConsume(&rest, kPadded, &name, &members);) {
    aligned = replace_all(aligned, fmt::format("ptr noundef byval({}) align 8", name),
                          fmt::format("ptr noundef byval({}) align 8", members));
  }
  return aligned;
}

void drop_place(std::string_view text, std::string_view attachment, Edits& edits) {
  const std::size_t at = text.rfind(attachment);
  if (at == std::string_view::npos) return;
  edits.replace(text.substr(at, attachment.size() +
                                    name_at_start(text.substr(at + attachment.size())).size()),
                "");
}

// clang's PTX does not say where a line was inlined, but code without lines takes its caller's.
void drop_lines(const Global& function, Edits& edits) {
  drop_place(function.head, " !dbg ", edits);
  for (const std::string_view line : split_lines(function.body)) {
    if (contains(line, " #dbg_") || contains(line, "@llvm.dbg.")) {
      edits.replace(line, "");
    } else {
      drop_place(line, ", !dbg ", edits);
    }
  }
}

void mark_head(const Global& function, int line, Edits& edits) {
  const std::size_t first = function.body.find("\n  ");
  if (first == std::string_view::npos) return;
  edits.insert_before(
      function.body.substr(first),
      fmt::format(
          "\n  call void asm sideeffect \"\", \"\"(), !dbg !DILocation(line: {}, scope: {})", line,
          function.debug));
}

}  // namespace

std::string ready_for_ptx(const Module& module,
                          const std::function<bool(const std::string&)>& is_own_file) {
  Edits edits;
  for (const auto& [name, global] : module.globals) {
    if (global.body.empty() || global.debug.empty()) continue;
    const Location head = module.place_of(global.debug);
    is_own_file(head.file) ? mark_head(global, head.line, edits) : drop_lines(global, edits);
  }

  std::string ready = replace_all(with_aligned_parameters(edits.applied_to(module.text)),
                                  "emissionKind: FullDebug", "emissionKind: DebugDirectivesOnly");
  // With this, a label lands in the middle of each call.
  ready = replace_all(ready, "DIFlagAllCallsDescribed", "DIFlagPrototyped");
  // threadIdx and its like are empty objects that nothing defines.
  static const RE2 kBuiltin(R"(= extern_weak .*(addrspace\(1\) global %struct.__cuda_builtin_\w+))",
                            RE2::Latin1);
  RE2::GlobalReplace(&ready, kBuiltin, R"(= internal \1 undef)");
  return ready;
}

}  // namespace cuda_doctor::ir

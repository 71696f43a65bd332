#include "definitions/device_bodies.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <map>
#include <set>

#include "ptx/body.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

class DeviceBodies {
 public:
  DeviceBodies(const ptx::Module& module, bool is_relocatable, const Outline& outline,
               TextDigests& digests, const Outline::OwnFile& own_file)
      : module_(module), is_relocatable_(is_relocatable), outline_(outline), digests_(digests) {
    for (const auto& [number, spelled] : module.files) {
      if (std::optional<std::string> path = own_file(spelled))
        own_files_[number] = *std::move(path);
    }
  }

  const Definition* definition_of(const ptx::Function& function) {
    return summary_of(function).definition;
  }

  // With all that it calls and that no other file can replace.
  SharedBody body_of(const ptx::Function& root) {
    std::set<const ptx::Function*> seen = {&root};
    std::set<Digest> texts;
    Digest code = 0;
    for (std::vector<const ptx::Function*> open = {&root}; !open.empty();) {
      const Summary& summary = summary_of(*open.back());
      open.pop_back();
      code += summary.code;
      texts.insert(summary.texts.begin(), summary.texts.end());
      for (const ptx::Function* callee : summary.callees) {
        const bool is_fixed = !is_relocatable_ || callee->linkage == ptx::Linkage::internal;
        if (is_fixed && seen.insert(callee).second) open.push_back(callee);
      }
    }
    std::string text;
    for (const Digest each : texts) text += fmt::format("{} ", each);
    return {digest_of_symbol(root.name), digest_of(text),
            digest_of(std::to_string(code)) & ~Digest{1}};
  }

 private:
  struct Summary {
    const Definition* definition = nullptr;
    std::set<Digest> texts;  // of the definitions that its code comes from
    Digest code = 0;
    std::set<const ptx::Function*> callees;
  };

  void append(const ptx::Operand& operand, Summary& summary, std::string& code) const {
    // These names hold a number or a hash of the file's own.
    static const RE2 kFileOwn(R"(^\$|^__|_INTERNAL_|_GLOBAL__N_)", RE2::Latin1);
    code += fmt::format("{}{}{}:{}+{} ", static_cast<int>(operand.kind), operand.is_address,
                        operand.is_negated, operand.index, operand.value);
    if (operand.kind == ptx::Operand::Kind::symbol) {
      if (const ptx::Function* callee = module_.function_named(operand.name))
        summary.callees.insert(callee);
      if (!RE2::PartialMatch({operand.name.data(), operand.name.size()}, kFileOwn))
        code += operand.name;
    }
    for (const ptx::Operand& element : operand.elements) append(element, summary, code);
  }

  const Summary& summary_of(const ptx::Function& function) {
    const auto [known, is_new] = summaries_.try_emplace(&function);
    Summary& summary = known->second;
    if (!is_new) return summary;
    const ptx::Body body = ptx::read_body(function);
    for (const ptx::Place& place : body.places) {
      const auto file = own_files_.find(place.file);
      if (file == own_files_.end()) continue;
      for (const Definition* definition : outline_.functions_at({file->second, place.line})) {
        summary.texts.insert(digests_.of(*definition));
        if (&place == body.places.data() &&
            (summary.definition == nullptr || contains(function.name, definition->name)))
          summary.definition = definition;
      }
    }
    std::string code;
    for (const ptx::Instruction& instruction : body.instructions) {
      code += fmt::format("\n{} {}{} ", instruction.opcode, instruction.guard,
                          instruction.is_guard_negated);
      for (const ptx::Operand& operand : instruction.operands) append(operand, summary, code);
    }
    summary.code = digest_of(code);
    return summary;
  }

  const ptx::Module& module_;
  bool is_relocatable_;
  const Outline& outline_;
  TextDigests& digests_;
  std::map<int, std::string> own_files_;
  std::map<const ptx::Function*, Summary> summaries_;
};

}  // namespace

std::vector<SharedFunction> shared_device_functions(const ptx::Module& module,
                                                    const std::string& arch, bool is_relocatable,
                                                    const Outline& outline, TextDigests& digests,
                                                    const Outline::OwnFile& own_file) {
  DeviceBodies bodies(module, is_relocatable, outline, digests, own_file);
  std::map<const Definition*, SharedFunction> functions;
  for (const ptx::Function& function : module.functions) {
    if (function.body.empty() || function.linkage == ptx::Linkage::internal ||
        !(is_relocatable || function.is_kernel))
      continue;
    const Definition* definition = bodies.definition_of(function);
    if (definition == nullptr || definition->is_internal) continue;
    const SharedFunction blank{definition->full_name(), outline.place_of(*definition->anchor), arch,
                               definition->is_vague};
    functions.try_emplace(definition, blank)
        .first->second.instances.push_back(bodies.body_of(function));
  }
  std::vector<SharedFunction> found;
  found.reserve(functions.size());
  for (auto& [definition, function] : functions) found.push_back(std::move(function));
  return found;
}

}  // namespace cuda_doctor

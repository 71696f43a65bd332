#include "project/rules/body_differences.h"

#include <algorithm>
#include <map>
#include <set>

#include "project/rules/programs.h"

namespace cuda_doctor {
namespace {

using BodyCode = BodyDifference::Code;

struct BodyUse {
  const ProjectUnit* unit;
  const SharedFunction* function;
  Digest code;
};

using BodyUses = std::vector<BodyUse>;

// Any file's code for a text will do, as long as one kind of compiler made both.
BodyCode compare_code(const BodyUses& left, const BodyUses& right) {
  BodyCode verdict = BodyCode::not_compared;
  for (const BodyUse& first : left) {
    for (const BodyUse& second : first.code == 0 ? BodyUses() : right) {
      if (second.code == first.code) return BodyCode::same;
      if (second.code != 0 && second.code % 2 == first.code % 2) verdict = BodyCode::different;
    }
  }
  return verdict;
}

class BodyComparison {
 public:
  explicit BodyComparison(const Project& project) : programs_(project) {}

  void add(const BodyUses& left, const BodyUses& right, std::pair<Digest, Digest> texts) {
    const BodyCode code = compare_code(left, right);
    const auto known = index_.find({left[0].function->name, texts});
    // Instances differ or not by their arguments, and one that does is enough.
    if (known != index_.end() && code <= found_[known->second].code) return;
    std::optional<BodyDifference> difference = linked_pair(left, right);
    if (!difference) return;
    difference->code = code;
    chosen_.insert({difference->unit, difference->other_unit});
    if (known != index_.end()) {
      found_[known->second] = *difference;
    } else {
      index_[{left[0].function->name, texts}] = found_.size();
      found_.push_back(*difference);
    }
  }

  const std::vector<BodyDifference>& found() const { return found_; }

 private:
  // Where a file is built several ways for no known target, each way has its partner.
  static bool has_agreeing_twin(const BodyUse& varied, const BodyUses& others) {
    return varied.unit->target.empty() && std::ranges::any_of(others, [&](const BodyUse& other) {
             return other.unit->command.file == varied.unit->command.file;
           });
  }

  bool are_merged(const BodyUse& first, const BodyUse& second) const {
    // Two that are both not inline belong to two programs, or stop the link.
    if (!first.function->is_vague && !second.function->is_vague) return false;
    // Each library may have a device link of its own.
    if (!first.function->arch.empty() && first.unit->target != second.unit->target) return false;
    return programs_.links_together(*first.unit, *second.unit);
  }

  std::optional<BodyDifference> linked_pair(BodyUses left, BodyUses right) const {
    for (BodyUses* uses : {&left, &right})
      std::stable_partition(uses->begin(), uses->end(), [&](const BodyUse& use) {
        return use.code != 0 || chosen_.contains(use.unit);
      });
    for (const BodyUse& first : left) {
      if (has_agreeing_twin(first, right)) continue;
      for (const BodyUse& second : right) {
        if (!are_merged(first, second) || has_agreeing_twin(second, left)) continue;
        const bool swaps = std::pair(!second.unit->is_cuda, second.unit) <
                           std::pair(!first.unit->is_cuda, first.unit);
        const BodyUse& one = swaps ? second : first;
        const BodyUse& other = swaps ? first : second;
        return BodyDifference{one.unit, one.function, other.unit, other.function};
      }
    }
    return std::nullopt;
  }

  Programs programs_;
  std::map<std::pair<std::string, std::pair<Digest, Digest>>, std::size_t> index_;
  std::set<const ProjectUnit*> chosen_;
  std::vector<BodyDifference> found_;
};

std::optional<std::size_t> differing_parameter(const CSignature& left, const CSignature& right) {
  for (std::size_t at = 0; at < std::min(left.parameters.size(), right.parameters.size()); ++at) {
    const std::string& first = left.parameters[at];
    const std::string& second = right.parameters[at];
    if (!first.empty() && !second.empty() && first != second) return at;
  }
  return std::nullopt;
}

}  // namespace

std::vector<BodyDifference> body_differences(const Project& project) {
  std::map<std::pair<std::string_view, Digest>, std::map<Digest, BodyUses>> uses;
  for (const ProjectUnit& unit : project) {
    for (const SharedFunction& function : unit.scan.definitions.functions) {
      for (const SharedBody& body : function.instances)
        uses[{function.arch, body.symbol}][body.text].push_back({&unit, &function, body.code});
    }
  }
  BodyComparison comparison(project);
  for (const auto& [symbol, by_text] : uses) {
    for (auto left = by_text.begin(); left != by_text.end(); ++left) {
      for (auto right = std::next(left); right != by_text.end(); ++right)
        comparison.add(left->second, right->second, {left->first, right->first});
    }
  }
  return comparison.found();
}

std::vector<SignatureDifference> signature_differences(const Project& project) {
  using Signed = std::pair<const ProjectUnit*, const CSignature*>;
  std::map<std::string_view, std::vector<Signed>> definitions;
  for (const ProjectUnit& unit : project) {
    for (const CSignature& signature : unit.scan.definitions.signatures) {
      if (signature.is_defined) definitions[signature.name].emplace_back(&unit, &signature);
    }
  }
  const Programs programs(project);
  std::vector<SignatureDifference> differences;
  std::set<std::string_view> reported;
  for (const ProjectUnit& caller : project) {
    for (const CSignature& declared : caller.scan.definitions.signatures) {
      std::vector<Signed> called =
          declared.is_defined ? std::vector<Signed>() : definitions[declared.name];
      std::erase_if(called, [&](const Signed& each) {
        return !programs.calls(caller, *each.first, declared.name);
      });
      const auto agrees = [&](const Signed& each) {
        return !differing_parameter(declared, *each.second);
      };
      if (called.empty() || std::ranges::any_of(called, agrees) ||
          !reported.insert(declared.name).second)
        continue;
      const auto& [callee, defined] = called[0];
      differences.push_back({callee, defined, &caller, &declared,
                             differing_parameter(declared, *defined).value_or(0)});
    }
  }
  return differences;
}

}  // namespace cuda_doctor
